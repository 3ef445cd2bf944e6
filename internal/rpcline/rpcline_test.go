package rpcline

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	limit = 1 << 20
	ping  = `{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n"
	pong  = `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n"
)

func serve(t *testing.T, input string, limit int) (passed, answered string) {
	var answers bytes.Buffer
	in, _ := Serve(strings.NewReader(input), &answers, limit)
	all, err := io.ReadAll(in)
	if err != nil {
		t.Fatal(err)
	}
	return string(all), answers.String()
}

func TestABadLineIsAnsweredAndCostsOnlyItself(t *testing.T) {
	long := `"` + strings.Repeat("x", 2*limit) + `"`
	for line, want := range map[string][2]string{
		"hello":                                                    {"not valid JSON", `"id":null`},
		`{"jsonrpc":"2.0","id":5,"method":"a"`:                     {"not valid JSON", `"id":5`},
		`[` + strings.TrimSpace(ping) + `]`:                        {"no batches", `"id":null`},
		`{"id":"a","method":"a"}`:                                  {"JSON-RPC 2.0", `"id":"a"`},
		`{"jsonrpc":"2.0","id":6,"params":` + long + `}`:           {"over 1 MiB", `"id":6`},
		`{"method":"a","params":` + long + `,"id":7}`:              {"over 1 MiB", `"id":7`},
		`{"jsonrpc":"2.0","id":null,"error":{"code":1}}` + "\r\n ": {},
	} {
		passed, answered := serve(t, line+"\n"+strings.TrimSpace(ping), limit)
		if passed != ping || !strings.Contains(answered, want[0]) || !strings.Contains(answered, want[1]) ||
			strings.Count(answered, "\n") != min(1, len(want[0])) {
			t.Errorf("%.60s passes %.200q and answers %q", line, passed, answered)
		}
	}
}

func TestAServersOutputGivesItsResponsesAndLittleElse(t *testing.T) {
	long := `{"result":"` + strings.Repeat("x", limit) + `","jsonrpc":"2.0","id":9}` + "\n"
	output := "Listening\n" + `{"jsonrpc":"2.0","level":"info"}` + "\n" + long + strings.Repeat(ping, 1000) + pong
	all, err := io.ReadAll(FromServer(strings.NewReader(output+strings.Repeat("log\n", 2*limit)), limit))
	first, rest, _ := strings.Cut(string(all), "\n")
	if !strings.Contains(first, "Ask for less") || !strings.Contains(first, `"id":9`) ||
		strings.ReplaceAll(rest, ping, "") != pong || strings.Count(rest, ping) > 100 {
		t.Errorf("it passes %.500s", all)
	}
	if err == nil || !strings.Contains(err.Error(), "over 4 MiB") {
		t.Errorf("endless logs end with %v", err)
	}
}

func FuzzOnlyMessagesPass(f *testing.F) {
	f.Add(ping + `{"id":01,"result":` + "\n" + pong)
	f.Add(`{"result":"` + strings.Repeat("x", 300) + `","id":2}`)
	f.Fuzz(func(t *testing.T, input string) {
		passed, _ := serve(t, input+"\n"+ping, 256)
		for line := range strings.Lines(passed) {
			if _, err := jsonrpc.DecodeMessage([]byte(line)); err != nil {
				t.Errorf("%q passes: %v", line, err)
			}
		}
		if !strings.HasSuffix(passed, ping) {
			t.Errorf("the message after it is lost: %q", passed)
		}
	})
}
