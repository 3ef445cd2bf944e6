package copyshadow

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/shadow"
	"tenon/internal/words"
)

// judge says whether the run may have reached the real tree, and explains what its sandbox refused it.
func (r *run) judge(outcome *shadow.Outcome) {
	var mentions, refusals []string
	for _, output := range r.outputs {
		mentions, refusals = append(mentions, output.mentions...), append(refusals, output.refusals...)
	}
	if r.confined {
		r.explainRefusals(outcome, refusals)
		return
	}
	changed := r.reportDrift(outcome)
	leaks := slices.DeleteFunc(r.leaks, isInert)
	why := ""
	switch {
	case r.named:
		why = "the command names it"
	case slices.ContainsFunc(mentions, r.leadsToRealTree):
		why = "its output names it"
	case len(leaks) > 0:
		why = "its path is written in " + words.Some(leaks, 5)
	case changed:
		why = "it changed during the run"
	default:
		return
	}
	outcome.Doubt = "it may have read the real tree in place of the copy: " + why
}

func (r *run) leadsToRealTree(line string) bool {
	return r.site.moves.Leads([]byte(line), r.site.has)
}

var sharedTemp = regexp.MustCompile(`(?:^|[\s'"(])(?:/var)?/tmp\b`)

func (r *run) explainRefusals(outcome *shadow.Outcome, refusals []string) {
	switch {
	case slices.ContainsFunc(refusals, r.leadsToRealTree):
		outcome.Doubt = "it tried to reach the real tree, which the copy shadow keeps from commands"
		note := "Something in the project leads to the real tree by an absolute path. Make that path relative, or " +
			"use the overlay shadow."
		if leaks := slices.DeleteFunc(r.leaks, isInert); len(leaks) > 0 {
			note += " It is written in " + words.Some(leaks, 5) + "."
		}
		outcome.Notes = append(outcome.Notes, note)
	case slices.ContainsFunc(refusals, sharedTemp.MatchString):
		outcome.Notes = append(outcome.Notes, "The copy shadow can't write in /tmp. Use $TMPDIR.")
	case len(refusals) > 0 && r.seatbelt != "" && !r.inputs.Network:
		outcome.Notes = append(outcome.Notes,
			"The copy shadow can write only the project, $TMPDIR and toolchain caches, and "+
				"can't read credentials. It reaches the network only with network: true, and other programs' ports only if they "+
				"are in shell.exposePorts.")
	case len(refusals) > 0:
		outcome.Notes = append(outcome.Notes,
			"The copy shadow can write only the project, $TMPDIR and toolchain caches, and can't read credentials.")
	}
}

// reportDrift names what changed in the real tree during the run, and reports whether any of it is a source file.
// A job runs for as long as the person works, so changes during one say nothing.
func (r *run) reportDrift(outcome *shadow.Outcome) (sources bool) {
	if r.inputs.Mode == shadow.Job {
		return false
	}
	changed := slices.DeleteFunc(r.main.tree.Drift(), func(name string) bool { return name == ".git/index" }) // editors refresh it
	if len(changed) == 0 {
		return false
	}
	outcome.Notes = append(outcome.Notes, fmt.Sprintf(
		"The real tree changed during the run: %s. Nothing confines the copy shadow here, so the command "+
			"may have done that.", words.Some(changed, 5)))
	return slices.ContainsFunc(changed, func(name string) bool {
		inRoot, isInRoot := r.inputs.ToRoot(name)
		return isInRoot && r.inputs.Files.Lookup(inRoot) != nil
	})
}

// isInert is true of the files that no test is likely to read: prose, logs and editors' settings.
func isInert(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{".md", ".rst", ".log", ".iml"}, path.Ext(name)) ||
		slices.Contains([]string{".idea", ".vscode"}, first)
}
