package blocked

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"tenon/internal/approval"
	"tenon/internal/lazy"
)

var (
	refused = lazy.Regexp(`(?i)connection ?refused|ECONNREFUSED|` +
		`(?:failed to|couldn't|could not|can't|cannot) connect to`)
	// port matches "127.0.0.1:80", "('localhost', 80)", "port 80" and "PORT=80".
	port = lazy.Regexp(`(?i)(?:(?:localhost|127\.0\.0\.1|::1\]?|0\.0\.0\.0)(?::|['"]?,? +)|` +
		`port['"]?\s*[=: ]\s*['"]?)(\d{2,5})\b`)
	fileName = lazy.Regexp(`[\w./-]+\.(?:py|[cm]?[jt]s|go|rs|rb|java|sh)\b`)
)

// usualPorts are those that clients of these services take when none is given.
var usualPorts = map[string]int{"postgres": 5432, "psycopg": 5432, "mysql": 3306, "redis": 6379, "mongo": 27017}

// findPorts blames a port only if a server listens on it outside the shadow:
// a refusal from a port that is closed everywhere is the code's own failure.
func (f *Finding) findPorts(run Run) {
	if !refused().MatchString(run.Output) || f.Lacked == Network {
		return
	}
	listening := listeningPorts()
	ports := slices.DeleteFunc(dialled(run), func(port int) bool {
		return !listening[port] || slices.Contains(run.Ports, port)
	})
	for _, port := range ports {
		f.lack(fmt.Sprintf("port %d on this machine", port),
			fmt.Sprintf("Adding %d to shell.exposePorts grants it. What a command writes to a database there lasts.",
				port))
		f.Grants = append(f.Grants, approval.Grant{Port: port})
	}
	if len(ports) == 0 {
		f.Notes = append(f.Notes, "A connection was refused. The shadow has a loopback of its own: "+
			"to reach a server that runs on this machine, its port must be in shell.exposePorts.")
	}
}

// dialled guesses which ports a run tried, from the best evidence that names any.
func dialled(run Run) []int {
	if ports := portsIn(run.Output); len(ports) > 0 {
		return ports
	}
	clues := run.Command
	files := slices.Concat(run.Exposed, fileName().FindAllString(run.Command+"\n"+run.Output, 30))
	for _, file := range files {
		clues += "\n" + run.Read(file)
	}
	if ports := portsIn(clues); len(ports) > 0 {
		return ports
	}
	var ports []int
	for service, port := range usualPorts {
		if strings.Contains(strings.ToLower(run.Output), service) {
			ports = append(ports, port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

func portsIn(text string) []int {
	var ports []int
	for _, match := range port().FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(match[1])
		ports = append(ports, number)
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// listeningPorts reads the kernel's table, so that finding out disturbs no server.
// Only Linux has the table, and only there is a shadow ever offline.
func listeningPorts() map[int]bool {
	const listenState = "0A"
	ports := map[int]bool{}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) > 3 && fields[3] == listenState {
				_, hex, _ := strings.Cut(fields[1], ":")
				if number, err := strconv.ParseUint(hex, 16, 16); err == nil {
					ports[int(number)] = true
				}
			}
		}
	}
	return ports
}

func isSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeSocket != 0
}
