package blocked

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"tenon/internal/approval"
)

func TestExplain(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	open := listener.Addr().(*net.TCPAddr).Port
	files := map[string]string{
		".env": "export DATABASE_URL=x\n", ".env.production": "DATABASE_URL=y\n", "api/.env": "API_KEY=z\n",
		"dial.py": fmt.Sprintf("connect(('127.0.0.1', %d))", open),
	}
	port, env := []approval.Grant{{Port: open}}, []approval.Grant{{File: ".env"}}
	for _, test := range []struct {
		output, names string
		isBlocked     bool
		grants        []approval.Grant
	}{
		{"npm error code EAI_AGAIN", "network: true", true, nil},
		{"dial tcp: lookup proxy.golang.org on [::1]:53: read: connection refused", "network: true", true, nil},
		{"curl: (6) Could not resolve host: example.com", "network: true", true, nil},
		{fmt.Sprintf(`connection to server at "127.0.0.1", port %d failed: Connection refused`, open), "database", true, port},
		{fmt.Sprintf("Error: connect ECONNREFUSED ::1:%d", open), "shell.exposePorts", true, port},
		{"File \"dial.py\", line 1\nConnectionRefusedError: [Errno 111]", "shell.exposePorts", true, port},
		{"dial tcp 127.0.0.1:99999: connect: connection refused", "shell.exposePorts", false, nil},
		{"bash: ./.env: No such file or directory", "shell.exposeFiles", true, env},
		{"E   KeyError: 'DATABASE_URL'", "shell.exposeFiles", true, env},
		{"ENOENT: no such file or directory, open '/me/app/api/.env'", "api/.env", true, []approval.Grant{{File: "api/.env"}}},
		{"TypeError: process.env.PORT is undefined", "", false, nil},
		{"E   NameError: name 'DATABASE_URL' is not defined", "", false, nil},
		{"./db.go:7:2: undefined: DATABASE_URL", "", false, nil},
		{"open .env.example: no such file or directory", "", false, nil},
		{"    load('.env')\nE   assert 1 == 2", "", false, nil},
		{fmt.Sprintf("GET http://localhost:%d gave 500", open), "", false, nil},
	} {
		got := Explain(Run{Command: "pytest", Output: test.output, Offline: true,
			Hidden: []string{".env.production", "api/.env", ".env"}, Read: func(path string) string { return files[path] }})
		notes := strings.Join(got.Notes, "\n")
		if (got.Doubt() != "") != test.isBlocked || !slices.Equal(got.Grants, test.grants) || !strings.Contains(notes, test.names) || test.names == "" && notes != "" {
			t.Errorf("%q: got %+v", test.output, got)
		}
	}

	refusal := fmt.Sprintf("localhost:%d: Connection refused", open)
	for _, run := range []Run{{Output: refusal + "\nEAI_AGAIN"}, {Output: refusal, Offline: true, Ports: []int{open}}} {
		if got := Explain(run); got.Doubt() != "" {
			t.Errorf("%+v had what it needed, yet: %+v", run, got)
		}
	}
	if got := Explain(Run{Command: "cat .env", Output: "cat: .env: No such file", Hidden: []string{".env"}}); len(got.Notes) == 0 || got.Grants != nil {
		t.Errorf("a look at a private file gets a note and no offer, not %+v", got)
	}
}

func FuzzExplain(f *testing.F) {
	f.Add("KeyError: 'A_B'\nlocalhost:80 Connection refused in a.py", "A_B=1")
	f.Fuzz(func(t *testing.T, output, private string) {
		const secret = "=made-up-secret"
		got := Explain(Run{Output: output, Offline: true, Hidden: []string{".env"}, Read: func(string) string { return private + secret }})
		if strings.Contains(fmt.Sprint(got), secret) || len(got.Grants) > 0 && got.Doubt() == "" {
			t.Errorf("got %+v", got)
		}
	})
}
