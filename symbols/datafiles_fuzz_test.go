package symbols

import (
	"strings"
	"testing"
)

func FuzzDataFiles(f *testing.F) {
	f.Add(`{"cells": [{"cell_type": "code", "source": []}]} // c`)
	f.Add("[a.b]\nc = [1, {d = 'e'}]\n")
	f.Add("a: &x\n  - !t b\n---\nc: *x\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.json", "a.jsonc", "a.ipynb", "a.toml", "a.yaml"} {
			for _, found := range NewSyntaxErrors(name, "", text) {
				if found.Line < 1 || found.Line > 1+strings.Count(text, "\n") {
					t.Errorf("%s has %+v", name, found)
				}
			}
		}
	})
}
