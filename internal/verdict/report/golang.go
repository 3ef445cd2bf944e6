package report

import (
	"path"
	"regexp"
	"strings"
)

var (
	goStart   = regexp.MustCompile(`^=== (?:RUN|CONT|NAME) +(\S+)`)
	goVerdict = regexp.MustCompile(`^( *)--- (FAIL|PASS|SKIP): (\S+)`)
	goMessage = regexp.MustCompile(`^( +)(\S+\.go):(\d+): ?(.*)`)
	goFrame   = regexp.MustCompile(`^\t(/.+\.go):(\d+)`)
	goPackage = regexp.MustCompile(`^(ok  |FAIL|\?   )\t(\S+)(.*)`)
	goError   = regexp.MustCompile(`^(?:vet: )?(\S[^:]*\.go):(\d+):(\d+): (.*)`)
	goModule  = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
)

// goNote is something that a test logged. Only the test's verdict says whether it is a failure,
// and only the package's last line says which folder its bare file name is in.
type goNote struct {
	test, file, line, text string
}

// goOutput is the state of reading go test's output, a package at a time.
type goOutput struct {
	*reading
	tests                          tally
	packagesPassed, packagesFailed int

	test   string
	notes  []goNote
	failed map[string]bool
	panic  string
}

func goTest(r *reading) {
	g := goOutput{reading: r, failed: map[string]bool{}}
	for i, line := range r.lines {
		if match := goStart.FindStringSubmatch(line); match != nil {
			g.test = match[1]
		} else if match := goVerdict.FindStringSubmatch(line); match != nil {
			g.verdict(match[2], match[3], match[1] == "")
		} else if match := goMessage.FindStringSubmatch(line); match != nil {
			g.notes = append(g.notes, goNote{g.test, match[2], match[3], match[4] + continuation(r.lines[i+1:], match[1]+"    ")})
		} else if match := goPackage.FindStringSubmatch(line); match != nil {
			g.endPackage(match[1], match[2], match[3])
		} else {
			g.readPanic(line)
		}
	}
	g.flush("")
	r.summarizeTests("go test", g.tests, count{g.packagesFailed, "package(s) failed"}, count{g.packagesPassed, "package(s) passed"})
}

// continuation joins the lines with which a message goes on, which are indented further.
func continuation(lines []string, indent string) string {
	var text string
	for _, line := range lines[:min(len(lines), 8)] {
		if !strings.HasPrefix(line, indent) || goMessage.MatchString(line) || goVerdict.MatchString(line) {
			break
		}
		text += " " + line
	}
	return text
}

func (g *goOutput) verdict(verdict, test string, topLevel bool) {
	g.test = test
	g.failed[test] = g.failed[test] || verdict == "FAIL"
	if topLevel {
		g.tests.add("1 " + map[string]string{"FAIL": "failed", "PASS": "passed", "SKIP": "skipped"}[verdict])
	}
}

// readPanic blames a panic on the first frame in the project's own files.
func (g *goOutput) readPanic(line string) {
	if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
		g.panic, _, _ = strings.Cut(line, " [recovered")
	} else if frame := goFrame.FindStringSubmatch(line); frame != nil && g.panic != "" {
		if at := g.at(frame[1:]); at.found() {
			g.fail(at, labelled(g.test, g.panic))
			g.panic = ""
		}
	}
}

func (g *goOutput) endPackage(status, importPath, rest string) {
	g.tests.seen = true
	if status == "FAIL" {
		g.packagesFailed++
	} else if status == "ok  " && !strings.Contains(rest, "[no tests to run]") {
		g.packagesPassed++
	}
	g.flush(importPath)
}

func (g *goOutput) flush(importPath string) {
	var folders []string
	for _, note := range g.notes {
		if !g.failed[note.test] {
			continue
		}
		if folders == nil {
			folders = g.packageFolders(importPath)
		}
		g.fail(g.at([]string{note.file, note.line}, folders...), labelled(note.test, note.text))
	}
	g.test, g.notes, g.panic = "", nil, ""
	clear(g.failed)
}

// packageFolders lists where a package may be: where a go.mod puts it, then wherever an ending of its path leads.
func (l *locator) packageFolders(importPath string) []string {
	var folders []string
	if manifest := l.find("go.mod", l.folders); manifest != "" && l.files != nil {
		text, _ := l.files.Text(manifest)
		if module := goModule.FindStringSubmatch(text); module != nil {
			if rest, ok := strings.CutPrefix(importPath+"/", module[1]+"/"); ok {
				folders = append(folders, path.Join(l.root, path.Dir(manifest), rest))
			}
		}
	}
	for rest := importPath; rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		folders = append(folders, path.Join(l.folders[0], rest), path.Join(l.root, rest))
	}
	return folders
}

func labelled(test, message string) string {
	if test == "" || message == "" {
		return test + message
	}
	return test + ": " + message
}

func goBuild(r *reading) {
	errors := 0
	for _, line := range r.lines {
		if match := goError.FindStringSubmatch(line); match != nil {
			errors++
			r.fail(r.at(match[1:4]), match[4])
		}
	}
	r.summarize("go build", count{errors, "error(s)"})
}
