package shadow_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/landlock-lsm/go-landlock/landlock"

	"tenon/internal/policy"
	"tenon/internal/shadow"
	"tenon/internal/shadow/sandbox"
)

const standInName = "sandbox-exec-"

// init makes the test binary a stand-in for sandbox-exec when it is run by that name. The rest of the name is its fault.
func init() {
	if fault, isStandIn := strings.CutPrefix(filepath.Base(os.Args[0]), standInName); isStandIn {
		fmt.Fprintln(os.Stderr, "sandbox-exec:", standIn(fault, os.Args[1:]))
		os.Exit(65)
	}
}

var (
	pathRule = regexp.MustCompile(`(?m)^\((allow|deny) ([^(]+)\(subpath \(param "(\w+)"\)\)\)$`)
	portRule = regexp.MustCompile(`(?m)^\(deny network-outbound \(remote ip "localhost:(\d+)"\)\)$`)
)

// standIn enforces a profile's rules for paths and ports with Landlock. Landlock can only list the ports that are
// allowed, so it knows just those in STAND_IN_PORTS and the last argument.
func standIn(fault string, args []string) error {
	profile, parameters := args[1], map[string]string{}
	for args = args[2:]; args[0] != "--"; args = args[1:] {
		name, value, _ := strings.Cut(strings.TrimPrefix(args[0], "-D"), "=")
		parameters[name] = value
	}
	if fault == "refuses" || strings.Count(profile, "(") != strings.Count(profile, ")") || !strings.Contains(profile, "(deny default)") {
		return fmt.Errorf("the profile can't be compiled")
	}
	var rules sandbox.Rules
	for _, rule := range pathRule.FindAllStringSubmatch(profile, -1) {
		list := map[string]*[]string{
			"allow true true": &rules.Writable, "allow true false": &rules.Readable,
			"deny true true": &rules.Hidden, "deny false true": &rules.Frozen,
		}[fmt.Sprint(rule[1], " ", strings.Contains(rule[2], "file-read-data"), strings.Contains(rule[2], "file-write*"))]
		*list = append(*list, parameters[rule[3]])
	}
	var ports []landlock.Rule
	for _, word := range append(strings.Fields(os.Getenv("STAND_IN_PORTS")), args[len(args)-1]) {
		var port uint16
		closed := fault == "offline"
		for _, rule := range portRule.FindAllStringSubmatch(profile, -1) {
			closed = closed || rule[1] == word
		}
		if _, err := fmt.Sscan(word, &port); err == nil && !closed {
			ports = append(ports, landlock.ConnectTCP(port), landlock.BindTCP(port))
		}
	}
	if fault != "connects" {
		if err := landlock.V4.RestrictNet(ports...); err != nil {
			return err
		}
	}
	switch runtime.LockOSThread(); fault {
	case "writes":
		rules.Writable = []string{filepath.Dir(rules.Writable[0])}
		rules.Hidden = nil
	case "reads":
		rules.Hidden = nil
	}
	if err := rules.Enter(); err != nil {
		return err
	}
	return syscall.Exec(args[1], args[1:], os.Environ())
}

func underStandIn(t *testing.T, fault string) *fixture {
	program := filepath.Join(t.TempDir(), standInName+fault)
	self, err := os.Executable()
	must(t, err)
	must(t, os.Symlink(self, program))
	t.Setenv("TENON_SEATBELT", program)
	t.Setenv("TENON_LANDLOCK", "off")
	return newFixture(t, "copy", ".", project)
}

func TestSeatbeltIsTrustedOnlyAfterItsSelfTest(t *testing.T) {
	for fault, want := range map[string]string{
		"none": "passed its self-test", "refuses": "a plain command didn't work", "writes": "could write outside",
		"reads": "could read a private file", "connects": "could connect", "offline": "that its profile allows",
	} {
		f := underStandIn(t, fault)
		choice := f.ChooseFor(t.Context(), shadow.Preference{Kind: "copy"})
		if !strings.Contains(choice.Reason, want) || (choice.Where() == policy.UnconfinedCopy) == (fault == "none") {
			t.Errorf("with the fault %q it is of kind %d: %s", fault, choice.Where(), choice.Reason)
		}
		f.wantPrinted(f.bash("cat a"), "1")
	}
}

func TestSeatbeltConfinesTheCopy(t *testing.T) {
	f := underStandIn(t, "none")
	f.write(files{"../home/.ssh/id": "key\n"})
	listen := func() (net.Listener, int) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		return listener, listener.Addr().(*net.TCPAddr).Port
	}
	database, theirs := listen()
	defer database.Close()
	unused, ours := listen()
	must(t, unused.Close())
	f.more = []string{fmt.Sprint("STAND_IN_PORTS=", theirs, " ", ours)}
	connect := func(port int) string { return fmt.Sprintf("(: <>/dev/tcp/127.0.0.1/%d)", port) }

	refused := f.bash(`echo 2 > a && touch "$TMPDIR/x" && ! touch ~/x && ! cat ~/.ssh/id && ! cat ~/../project/a && ! ` + connect(theirs))
	if f.wantStaged("a"); !refused.Offline {
		t.Error("the run doesn't count as offline")
	}
	f.run(call{line: connect(theirs), RunInputs: shadow.RunInputs{Ports: []int{theirs}}})
	f.run(call{line: connect(theirs), RunInputs: shadow.RunInputs{Network: true}})

	defer f.job(fmt.Sprintf("python3 -m http.server -b 127.0.0.1 %d", ours))()
	f.bash("until " + connect(ours) + "; do sleep 0.02; done")
	f.bash(connect(ours))
	if clean := f.check("! " + connect(ours)); clean.Doubt != "" {
		t.Errorf("a clean run that can't reach the job has the doubt %q", clean.Doubt)
	}
}
