package sandbox

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/paths"
)

//go:embed seatbelt.sb
var baseProfile string

// Seatbelt is the path of macOS's sandbox-exec, which confines a program by a profile.
type Seatbelt string

// FindSeatbelt returns "" where there is none. It never looks on the PATH. TENON_SEATBELT names a stand-in, or is
// "off".
func FindSeatbelt() Seatbelt {
	program := cmp.Or(os.Getenv("TENON_SEATBELT"), "/usr/bin/sandbox-exec")
	if _, err := os.Stat(program); err != nil || !filepath.IsAbs(program) {
		return ""
	}
	return Seatbelt(program)
}

// Network is what a command under Seatbelt may connect to. There is only the machine's own loopback, so a command
// without the network may use any port there but the Closed ones, which are those that other programs listen on.
type Network struct {
	Open   bool
	Closed []int
}

// Wrap returns the arguments that run a program within the rules. Paths travel as parameters, so none needs quoting.
func (s Seatbelt) Wrap(rules Rules, network Network, args []string) []string {
	p := &profile{}
	p.text.WriteString(baseProfile)
	p.addFiles(rules)
	p.addNetwork(network)
	return slices.Concat([]string{string(s), "-p", p.text.String()}, p.parameters, []string{"--"}, args)
}

// profile is written in the order of precedence: of the rules that match an operation, the last one holds.
type profile struct {
	text       strings.Builder
	parameters []string
}

func (p *profile) add(format string, args ...any) {
	fmt.Fprintf(&p.text, format+"\n", args...)
}

func (p *profile) parameter(path string) string {
	name := fmt.Sprint("PATH", len(p.parameters))
	p.parameters = append(p.parameters, "-D"+name+"="+path)
	return fmt.Sprintf("(param %q)", name)
}

func (p *profile) addFiles(rules Rules) {
	const sockets = "network-bind network-inbound network-outbound"
	type entry struct {
		path, allow, deny string
	}
	var entries []entry
	list := func(names []string, allow, deny string) {
		for _, name := range names {
			entries = append(entries, entry{paths.Real(name), allow, deny}) // Seatbelt compares real paths
		}
	}
	list(rules.Writable, "file-read-data file-write* "+sockets, "")
	list(rules.Frozen, "", "file-write*")
	list(rules.Hidden, "", "file-read-data file-write* "+sockets)
	list(rules.Readable, "file-read-data", "")
	// A deeper path comes later, as the copy does in the hidden state folder, and a token in a writable cache.
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(len(a.path), len(b.path)) })
	var holders []string
	for _, e := range entries {
		if e.allow != "" {
			p.add("(allow %s (subpath %s))", e.allow, p.parameter(e.path))
			continue
		}
		p.add("(deny %s (subpath %s))", e.deny, p.parameter(e.path))
		for dir := filepath.Dir(e.path); slices.ContainsFunc(entries, func(outer entry) bool {
			return strings.Contains(outer.allow, "file-write*") && paths.Contains(outer.path, dir)
		}) && dir != "/"; dir = filepath.Dir(dir) {
			holders = append(holders, dir)
		}
	}
	// Renaming a folder would take what is in it out from under its rule.
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(holders))) {
		p.add("(deny file-write-unlink (literal %s))", p.parameter(dir))
	}
}

func (p *profile) addNetwork(network Network) {
	if network.Open {
		p.add(`(allow network-bind network-inbound (local ip "*:*"))`)
		p.add(`(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))`)
		for _, service := range []string{"SystemConfiguration.configd", "SystemConfiguration.DNSConfiguration", "networkd",
			"ocspd"} {
			p.add(`(allow mach-lookup (global-name "com.apple.%s"))`, service)
		}
		return
	}
	p.add(`(allow network-bind network-inbound (local ip "localhost:*"))`)
	p.add(`(allow network-outbound (remote ip "localhost:*"))`)
	for _, port := range network.Closed {
		p.add(`(deny network-outbound (remote ip "localhost:%d"))`, port)
	}
}
