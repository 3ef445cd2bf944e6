// Package blocked tells a run that failed for want of something that the shadow keeps from it
// (the network, a port, a private file) from one that failed because the code is wrong.
package blocked

import (
	"fmt"
	"regexp"
	"strings"

	"tenon/internal/approval"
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
}

// Finding is what a run lacked. The zero value means nothing.
type Finding struct {
	// Notes go in the result, and name each grant.
	Notes []string
	// Lacked is set when the evidence is strong enough that the run should not count as a failed test.
	Lacked string
	// Grants are worth offering to the person.
	Grants []approval.Grant
}

// Explain reads a failed run's output for signs of a blocked resource.
func Explain(run Run) Finding {
	var finding Finding
	finding.findFiles(run)
	finding.findSocket(run)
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

func (f *Finding) lack(what, remedy string) {
	f.Notes = append(f.Notes, fmt.Sprintf("Blocked, not a failed test: the shadow keeps %s from commands. Don't change the code for this. %s", what, remedy))
	f.Lacked = strings.TrimPrefix(f.Lacked+" and "+what, " and ")
}

// noNetwork matches how resolvers, kernels and package managers say that there is no network.
var noNetwork = regexp.MustCompile(`(?i)temporary failure in name resolution|name or service not known|network is unreachable|` +
	`could(?:n't| not) resolve (?:host|proxy)|failed to lookup address|EAI_AGAIN|ENETUNREACH|getaddrinfo ENOTFOUND|` +
	`UnknownHostException|unknown host |dial (?:tcp|udp):? lookup |proxyconnect tcp|cannot connect to proxy|` +
	`(?:unable|failed) to connect to proxy|could not translate host name`)

func (f *Finding) findNetwork(run Run) {
	if noNetwork.MatchString(run.Output) {
		f.lack("the network", "Run the command again with network: true.")
	}
}

var serviceSocket = regexp.MustCompile(`(?:/var)?/(?:run|tmp)/[\w./-]*(?:\.s\.PGSQL\.\d+|(?:mysqld?|docker|redis[\w-]*)\.sock)`)

func (f *Finding) findSocket(run Run) {
	if socket := serviceSocket.FindString(run.Output); socket != "" && isSocket(socket) {
		f.lack("the Unix socket "+socket, "Connect to 127.0.0.1 instead, with the port in shell.exposePorts, or run the command with live: true.")
	}
}
