package report

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/policy"
	"tenon/internal/toolchain"
)

// Definitions lists the parts of the project's files that say what a check runs: make targets, scripts, and the
// configuration of its runners.
func Definitions(files toolchain.Files, check string) []toolchain.Definition {
	expansion := toolchain.Expand(files, check, ".")
	definitions := expansion.Definitions
	for _, step := range expansion.Steps {
		definitions = append(definitions, settingsOf(files, step)...)
	}
	return definitions
}

// driverSettings are the files that configure programs which are not runners themselves.
var driverSettings = map[string]string{
	"tox": "tox.ini tox.toml pyproject.toml:tool.tox setup.cfg:testenv", "nox": "noxfile.py",
	"just": "justfile Justfile",
	"task": "Taskfile.y*ml", "rake": "Rakefile", "turbo": "turbo.json", "ava": "ava.config.* package.json:ava",
}

func settingsOf(files toolchain.Files, step policy.Step) (found []toolchain.Definition) {
	patterns := driverSettings[step.Program]
	if runner := runnerOf(step); runner != nil {
		patterns = runner.settings
	}
	if files == nil || path.IsAbs(step.Dir) {
		return nil
	}
	for setting := range strings.FieldsSeq(patterns) {
		pattern, part, _ := strings.Cut(setting, ":")
		dir := path.Join(step.Dir, path.Dir(pattern))
		for _, name := range files.Names(dir) {
			if matches, _ := path.Match(path.Base(pattern), name); !matches {
				continue
			}
			text, _ := files.Text(path.Join(dir, name))
			if text = partOf(name, text, part); text != "" {
				found = append(found, toolchain.Definition{Path: path.Join(dir, name), Text: text})
			}
		}
	}
	return found
}

var (
	iniHeading = lazy.Regexp(`^\[+([^\]]+)\]`)
	cargoTests = lazy.Regexp(`(?m)^\s*((test|doctest|harness|autotests|required-features)\s*=.*|` +
		`(default-)?members\s*=\s*\[[^\]]*)`)
	mavenTests = lazy.Regexp(`(?s)maven-surefire-plugin</artifactId>.*?</plugin>|<(skipTests|` +
		`maven\.test\.[\w.]+|testSourceDirectory|module)>[^<]*`)
	testsBlocks = lazy.Regexp(`(?m)^.*\b[tT]est\b[^\n{]*\{`)
)

// partOf is the part of a file that a key or section holds, without comments where those are easy to tell.
func partOf(name, text, part string) string {
	switch {
	case part == "":
		return text
	case name == "package.json":
		var manifest map[string]any
		if json.Unmarshal([]byte(text), &manifest) != nil || manifest[part] == nil {
			return ""
		}
		value, _ := json.Marshal(manifest[part]) // it came from JSON
		return string(value)
	case name == "Cargo.toml":
		return strings.Join(cargoTests().FindAllString(text, -1), "\n")
	case name == "pom.xml":
		return strings.Join(mavenTests().FindAllString(text, -1), "\n")
	case slices.Contains([]string{".toml", ".ini", ".cfg"}, path.Ext(name)):
		return section(text, part)
	}
	var blocks []string
	for _, at := range testsBlocks().FindAllStringIndex(text, 20) {
		blocks = append(blocks, text[at[0]:at[1]+closingBrace(text[at[1]:])])
	}
	return strings.Join(blocks, "\n")
}

// section is the lines under the headings that start with name.
func section(text, name string) string {
	var lines []string
	inside := false
	for line := range strings.Lines(text) {
		if heading := iniHeading().FindStringSubmatch(line); heading != nil {
			inside = strings.HasPrefix(heading[1], name)
		} else if line = strings.TrimSpace(line); inside && line != "" && line[0] != '#' && line[0] != ';' {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// closingBrace is the offset of the brace that closes one opened just before text.
func closingBrace(text string) int {
	depth := 1
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(text)
}
