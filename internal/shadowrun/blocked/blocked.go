// Package blocked reads a failed run's output for signs that it lacked something, such as the network, a private
// file or a program, as opposed to failing because the code is wrong.
package blocked

import (
	"fmt"
	"strings"

	"tenon/internal/approval"
	"tenon/internal/lazy"
	"tenon/internal/policy"
)

// Run is a command that failed in a shadow.
type Run struct {
	Command string
	// Output is its standard output and error, before redaction.
	Output string
	// Offline says that it had no network but the shadow's own loopback, and Ports what it could reach from there.
	Offline bool
	Ports   []int
	// Hidden and Exposed are the private files that it could not and could read, relative to the root.
	Hidden, Exposed []string
	// Read returns a file of the project, private or not, or "". Only names and ports are taken from it.
	Read func(path string) string
	// Top is the folder that the shadow covers.
	Top string
	// Env is the environment that it had, and Outside the person's own.
	Env, Outside []string
	// Sockets and Revealed are the Unix sockets and the files outside the root that it was granted.
	Sockets, Revealed []string
}

// Finding is what a run lacked. The zero value means nothing.
type Finding struct {
	// Notes go in the result, and name each grant.
	Notes []string
	// Lacked is set when the evidence is strong enough that the run should not count as a failed test.
	Lacked string
	// Grants are worth offering to the person.
	Grants []approval.Grant
	// Causes lists all that it may have lacked. Beyond Lacked, one means something only if the run without the change
	// has it too: a mistyped import looks like a missing dependency.
	Causes []Cause
}

// Cause is one thing that a run may have lacked.
type Cause struct {
	// Name is the program, package, variable or path, and What says in a few words what is wrong with it.
	Name, What string
	// Remedy tells the person what to do, and Grant, if it isn't zero, is a way to offer that.
	Remedy string
	Grant  approval.Grant
}

// Explain reads a failed run's output for signs of a blocked resource.
func Explain(run Run) Finding {
	var finding Finding
	finding.findFiles(run)
	finding.findSocket(run)
	finding.findPaths(run)
	finding.findVariable(run)
	finding.findMissing(run)
	if run.Offline {
		finding.findNetwork(run)
		finding.findPorts(run)
	}
	// Looking at a secret is no reason to ask for it.
	if len(finding.Grants) > 0 && policy.Parse(run.Command).ReadOnly() {
		finding.Grants = nil
	}
	return finding
}

// Doubt is the line to record with the run's check, or "".
func (f Finding) Doubt() string {
	if f.Lacked == "" {
		return ""
	}
	return "blocked: the shadow kept " + f.Lacked + " from it"
}

// lack notes something that the shadow has surely kept from the run.
func (f *Finding) lack(what, remedy string) {
	f.Causes = append(f.Causes, Cause{What: "the shadow withholds " + what, Remedy: remedy})
	f.Notes = append(f.Notes, fmt.Sprintf("Blocked, not a failed test: the shadow keeps %s from commands. Don't "+
		"change the code for this. %s", what, remedy))
	f.Lacked = strings.TrimPrefix(f.Lacked+" and "+what, " and ")
}

// Network is the value of Finding.Lacked for a run that lacked nothing else.
const Network = "the network"

// noNetwork matches how resolvers, kernels and package managers say that there is no network.
var noNetwork = lazy.Regexp(`(?i)temporary failure in name resolution|name or service not known|` +
	`network is unreachable|could(?:n't| not) resolve (?:host|proxy)|failed to lookup address|EAI_AGAIN|ENETUNREACH|` +
	`getaddrinfo ENOTFOUND|UnknownHostException|unknown host |dial (?:tcp|udp):? lookup |proxyconnect tcp|` +
	`cannot connect to proxy|(?:unable|failed) to connect to proxy|could not translate host name`)

func (f *Finding) findNetwork(run Run) {
	if noNetwork().MatchString(run.Output) {
		f.lack(Network, "Run the command again with network: true.")
		f.Causes[len(f.Causes)-1].Remedy = "Run the check once with network: true, and Tenon will ask for it too."
	}
}
