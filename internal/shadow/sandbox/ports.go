package sandbox

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"tenon/internal/runner"
)

// ListeningPorts lists, in order, the TCP ports that are being listened on.
func ListeningPorts(ctx context.Context) ([]int, error) {
	if table, err := os.ReadFile("/proc/net/tcp"); err == nil {
		more, _ := os.ReadFile("/proc/net/tcp6") // IPv6 may be off
		return portsIn(string(table)+string(more), 3, "0A", 1, 16), nil
	}
	var table strings.Builder
	netstat := runner.Command{Args: []string{"/usr/sbin/netstat", "-an", "-p", "tcp"}, Stdout: &table,
		Timeout: time.Minute}
	exit, err := runner.Run(ctx, netstat)
	if err != nil {
		return nil, fmt.Errorf("listing the open ports: %w", err)
	} else if exit.Code != 0 {
		return nil, fmt.Errorf("listing the open ports: netstat ended with status %d", exit.Code)
	}
	return portsInNetstat(table.String()), nil
}

func portsInNetstat(table string) []int { return portsIn(table, 5, "LISTEN", 3, 10) }

// portsIn reads the port that ends the address in each row that has the given state.
func portsIn(table string, stateColumn int, state string, addressColumn, base int) (ports []int) {
	for row := range strings.Lines(table) {
		fields := strings.Fields(row)
		if len(fields) <= stateColumn || fields[stateColumn] != state {
			continue
		}
		address := fields[addressColumn]
		if port, err := strconv.ParseUint(address[strings.LastIndexAny(address, ".:")+1:], base, 16); err == nil {
			ports = append(ports, int(port))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ports)))
}
