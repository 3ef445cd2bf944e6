package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	localLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md") // the pattern is valid
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range localLink.FindAllStringSubmatch(string(text), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !hasHeading(target, link[2]) {
				t.Errorf("%s has the dead link %s", filepath.Base(page), link[0][1:])
			}
		}
	}
}

func hasHeading(page, slug string) bool {
	text, _ := os.ReadFile(page) // a folder has no headings
	for line := range strings.Lines(string(text)) {
		title := notInSlug.ReplaceAllString(strings.ToLower(line), "")
		if strings.HasPrefix(line, "#") && strings.ReplaceAll(strings.TrimSpace(title), " ", "-") == slug {
			return true
		}
	}
	return false
}
