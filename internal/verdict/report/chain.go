package report

import (
	"fmt"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/policy"
	"tenon/internal/toolchain"
)

// A package script such as `jest && tsc` hides its second half when the first fails. To keep going, its parts run one
// by one, as the package manager would run them, and a line after each says how it ended.
const (
	partFunction = `tenon_part() { sh -c "$1" 2>&1; s=$?; printf '\n[exit %s] %s\n' $s "$1"; [ $s = 0 ] || status=$s; }`
	maxParts     = 20
)

var partEnd = lazy.Regexp(`(?m)^\[exit (\d+)\] (.+)\n?`)

// chain rewrites a line that tests several projects in turn, or in which more comes after the first runner, be it in
// the line itself or in the package script that it calls.
func (p *preparation) chain(line *policy.Line) (string, bool) {
	if !p.KeepGoing && !p.ToTheEnd {
		return "", false
	}
	if links := line.Chain(); len(links) > 1 && len(links) <= maxParts {
		if !slices.ContainsFunc(links, func(link string) bool { return link[0] != '(' }) {
			return p.inTurn(links), true
		}
		if parts := p.parts(links); parts != nil && p.ToTheEnd {
			return p.inTurn(parts), true
		}
	}
	steps := line.Steps()
	if len(steps) != 1 || steps[0].Text != p.Command {
		return "", false
	}
	launch := map[string]string{"npm": "npm exec -c ", "pnpm": "pnpm exec sh -c "}[steps[0].Program]
	call, ok := toolchain.ScriptCallOf(steps[0])
	if launch == "" || !ok || len(call.Args) > 0 || call.Dir != "." {
		return "", false
	}
	parts := p.parts(p.links(call.Name, 0))
	if parts == nil {
		return "", false
	}
	return launch + policy.Quote("export "+policy.Quote("npm_lifecycle_event="+call.Name)+"; "+p.inTurn(parts)), true
}

// parts joins the first runner to the links before it, such as a build, since it needs them. It is nil unless more
// comes after.
func (p *preparation) parts(links []string) []string {
	first := slices.IndexFunc(links, func(link string) bool {
		return slices.ContainsFunc(toolchain.Expand(p.Files, link, p.Cwd).Steps, func(s policy.Step) bool {
			return runnerOf(s) != nil && !runnerOf(s).silentIfPassed
		})
	})
	if first < 0 || first == len(links)-1 || len(links) > maxParts {
		return nil
	}
	return append([]string{strings.Join(links[:first+1], " && ")}, links[first+1:]...)
}

// inTurn is a script that runs every part, and fails if any does.
func (p *preparation) inTurn(parts []string) string {
	script := []string{"status=0", partFunction}
	p.Only = nil
	for _, part := range parts {
		script = append(script, "tenon_part "+policy.Quote(p.rewrite(policy.Parse(part))))
	}
	return strings.Join(append(script, "exit $status"), "; ")
}

// links splits a script into the commands that it joins with &&, following those that call other such scripts.
func (p *preparation) links(name string, depth int) (links []string) {
	const maxDepth = 3
	for _, own := range []string{"pre" + name, name, "post" + name} {
		script := toolchain.Script(p.Files, p.Cwd, own)
		if script == "" {
			continue
		}
		chain := policy.Parse(script).Chain()
		if chain == nil || strings.Contains(script, "\n") {
			return nil
		}
		for _, link := range chain {
			var inner []string
			if steps := policy.Parse(link).Steps(); len(steps) == 1 && steps[0].Text == link && depth < maxDepth &&
				len(links) < maxParts && strings.HasPrefix(link, steps[0].Program+" run ") {
				if call, ok := toolchain.ScriptCallOf(steps[0]); ok && len(call.Args) == 0 && call.Dir == "." {
					inner = p.links(call.Name, depth+1)
				}
			}
			if len(inner) < 2 {
				inner = []string{link}
			}
			links = append(links, inner...)
		}
	}
	return links
}

// parseChain reads the output of a line that chain made, a part at a time.
func parseChain(run Run) (Report, bool) {
	if !strings.Contains(run.Command, "tenon_part() {") {
		return Report{}, false
	}
	wanted := strings.Count(run.Command, "; tenon_part ")
	ends := partEnd().FindAllStringSubmatchIndex(run.Output, maxParts+1)
	whole := Report{Complete: len(ends) == wanted && !run.Interrupted}
	text, start, ran := run.Output, 0, false
	for _, end := range append(ends, nil) {
		part := run
		if part.Output, part.Command = text[start:], ""; end != nil {
			part.Output, start = text[start:end[0]], end[1]
			part.ExitCode, part.Command = number(text[end[2]:end[3]]), text[end[4]:end[5]]
		} else if len(ends) == wanted {
			break
		}
		report := read(part).report()
		if ran = ran || report.NoTests; end != nil && part.ExitCode != 0 && report.Failed == 0 {
			report.failAsAWhole(part)
		}
		whole.merge(report)
	}
	whole.NoTests = ran && whole.Failed == 0 && !whole.SomePassed()
	return whole, true
}

// failAsAWhole records a part that failed and named no failure. It can be compared with a pass, and not with
// another failure.
func (r *Report) failAsAWhole(part Run) {
	message := fmt.Sprintf("exit status %d", part.ExitCode)
	detail := excerpt(strings.TrimSpace(part.Output))
	r.Tests = append(r.Tests, Test{File: part.Command, Name: part.Command, Status: Failed, NoLoad: true,
		Message: message, Detail: detail})
	r.Failed, r.Summary = 1, labelled(part.Command, message)
}

func (r *Report) merge(part Report) {
	r.Summary = strings.Trim(r.Summary+"; "+part.Summary, "; ")
	r.Failures, r.Tests = append(r.Failures, part.Failures...), append(r.Tests, part.Tests...)
	r.Passed, r.Failed, r.Skipped = r.Passed+part.Passed, r.Failed+part.Failed, r.Skipped+part.Skipped
	r.Complete, r.UnnamedPasses = r.Complete && part.Complete, r.UnnamedPasses || part.UnnamedPasses
	r.Unfinished, r.Piped = r.Unfinished || part.Unfinished, r.Piped || part.Piped
	r.Finished, r.Crashed = append(r.Finished, part.Finished...), append(r.Crashed, part.Crashed...)
}
