package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestTheListenersInNetstatsTable(t *testing.T) {
	const table = `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  192.0.2.7.50112        192.0.2.9.443          ESTABLISHED
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
`
	if ports := portsInNetstat(table); !slices.Equal(ports, []int{3000, 5432}) {
		t.Errorf("got %v", ports)
	}
}

func TestAProfileHoldsNoPathAndPutsDeeperRulesLater(t *testing.T) {
	rules := Rules{Writable: []string{`/x/state/copy") (allow default`, "/x/c"}, Hidden: []string{"/x/state", "/x/c/tool/token"}}
	args := Seatbelt("/sandbox").Wrap(rules, Network{Closed: []int{5432}}, []string{"true"})
	want := []string{
		"-DPATH0=/x/c", "-DPATH1=/x/state", "-DPATH2=/x/c/tool/token", "-DPATH3=" + rules.Writable[0],
		"-DPATH4=/x/c", "-DPATH5=/x/c/tool", "--", "true",
	}
	if !slices.Equal(args[3:], want) || strings.Contains(args[2], "/x/") {
		t.Errorf("got %q", args)
	}
	for _, rule := range []string{
		"(deny default)", `(deny file-write-unlink (literal (param "PATH5")))`, `(deny network-outbound (remote ip "localhost:5432"))`,
	} {
		if !strings.Contains(args[2], rule) {
			t.Errorf("no %s in\n%s", rule, args[2])
		}
	}
}
