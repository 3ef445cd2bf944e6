package blocked

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenon/internal/approval"
)

func TestCauses(t *testing.T) {
	home, err := os.MkdirTemp("", "h") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(home)
	socket := filepath.Join(home, "db")
	listener, err := net.Listen("unix", socket)
	if err := errors.Join(err, os.Mkdir(filepath.Join(home, ".ssh"), 0o700)); err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	run := Run{
		Command: "check", Top: "/project", Env: []string{"HOME=" + home, "KEPT_ONE=1"},
		Outside: []string{"SHOP_REGION=n", "DEBUG=1", "KEPT_ONE=1"},
		Read:    func(path string) string { return map[string]string{"db.py": "SOCKET = '" + socket + "'"}[path] },
	}
	for _, c := range []struct {
		output, name string
		grant        approval.Grant
	}{
		{output: "bash: line 1: shopctl: command not found", name: "shopctl"},
		{output: "sh: 1: jest: not found", name: "jest"},
		{output: "make: poetry: No such file or directory", name: "poetry"},
		{output: "ModuleNotFoundError: No module named 'yaml'", name: "yaml"},
		{output: "Error: Cannot find module 'left-pad'", name: "left-pad"},
		{output: "a.go:3:8: no required module provides package x.org/y; to add it:", name: "x.org/y"},
		{"KeyError: 'SHOP_REGION'", "SHOP_REGION", approval.Grant{Variable: "SHOP_REGION"}},
		{"Read-only file system: 'HOME/.local/share/shop/a/b'", "~/.local/share/shop", approval.Grant{
			Folder: "~/.local/share/shop",
		}},
		{"dial unix HOME/db: connect: no such file or directory", socket, approval.Grant{Socket: socket}},
		{"File \"/project/db.py\", line 2, in connect\nFileNotFoundError", socket, approval.Grant{Socket: socket}},
		{output: "No such file or directory: 'HOME/.ssh/id_ed25519'", name: "~/.ssh"},

		{output: "AssertionError: key: not found"},
		{output: "Error: Cannot find module './mine'"},
		{output: "DEBUG starting\nKeyError: 'KEPT_ONE'\nNameError: name 'SHOP_REGION' is not defined"},
		{output: "Permission denied: '/project/out'\nPermission denied: '/etc/passwd'"},
	} {
		run.Output = strings.ReplaceAll(c.output, "HOME", home)
		got := Explain(run)
		isRight := len(got.Causes) == 0
		if c.name != "" {
			isRight = len(got.Causes) == 1 && got.Causes[0].Name == c.name && got.Causes[0].Grant == c.grant
		}
		// None of these excuses a run until the run without the change has it too.
		if !isRight || got.Lacked != "" || got.Grants != nil {
			t.Errorf("%q: got %+v", c.output, got)
		}
	}
}
