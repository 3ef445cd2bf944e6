// Command generate writes the editors' copies of the wire types, from package api. With -check it writes nothing,
// and fails if a copy is out of date. Run it from the module's root.
package main

import (
	"flag"
	"fmt"
	"os"
)

const notice = "Code generated from internal/api by `make wire`. DO NOT EDIT."

func main() {
	check := flag.Bool("check", false, "fail if a file is out of date, in place of writing it")
	flag.Parse()
	if err := run(*check); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(check bool) error {
	declared, err := read("tenon/internal/api")
	if err != nil {
		return err
	}
	for path, text := range map[string]string{
		"editors/vscode/src/protocol.ts":   typeScript(declared),
		"editors/nvim/lua/tenon/types.lua": lua(declared),
	} {
		switch old, _ := os.ReadFile(path); {
		case string(old) == text:
		case check:
			return fmt.Errorf("%s differs from internal/api; run `make wire`", path)
		default:
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
