package syntax

import "strings"

// heading is the title of a Markdown section.
type heading struct {
	title                string
	level, line, textEnd int
}

// parseMarkdown makes a symbol of each section, which runs to the next heading of its level or higher.
func parseMarkdown(text string) Facts {
	type section struct{ level, index int }
	var facts Facts
	var open []section
	s := newSource(text)
	closeSections := func(level, offset int) {
		for ; len(open) > 0 && open[len(open)-1].level >= level; open = open[:len(open)-1] {
			facts.Outline[open[len(open)-1].index].EndLine = s.line(s.skipSpaceBack(offset) - 1)
		}
	}
	for _, h := range headings(s) {
		start := s.starts[h.line-1]
		closeSections(h.level, start)
		name := strings.Clone(h.title)
		if len(open) > 0 {
			name = joinNames(facts.Outline[open[len(open)-1].index].Name, name)
		}
		open = append(open, section{h.level, len(facts.Outline)})
		facts.Outline = append(facts.Outline, Symbol{Name: name, Kind: "string", StartLine: h.line, NameLine: h.line})
		facts.Roles.spans = append(facts.Roles.spans, span{uint32(start), uint32(h.textEnd), Definition})
	}
	closeSections(0, len(text))
	return facts
}

// headings finds "# Title" and underlined titles, outside code blocks, comments and front matter.
func headings(s source) []heading {
	var found []heading
	var closes func(line string) bool // set inside a block that hides headings
	paragraph, number := "", 0        // the line before, if an underline would make it a title
	for raw := range strings.Lines(s.text) {
		number++
		line, start, above := strings.TrimSpace(raw), s.starts[number-1], paragraph
		paragraph = ""
		if closes != nil {
			if closes(line) {
				closes = nil
			}
			continue
		}
		if closes = hidingBlock(line, number); closes != nil || line == "" || strings.HasPrefix(raw, "    ") || raw[0] == '\t' {
			continue
		}
		if title, level := hashTitle(line); title != "" {
			found = append(found, heading{title, level, number, start + len(strings.TrimRight(raw, whitespace))})
		} else if level := underlineLevel(line); level > 0 && above != "" {
			found = append(found, heading{above, level, number - 1, start - 1})
		} else if len(line) <= maxName && !strings.ContainsAny(line[:1], "-*+>|<=#") {
			paragraph = line
		}
	}
	return found
}

// hidingBlock returns the test for the last line of the block that line opens, or nil if it opens none.
func hidingBlock(line string, number int) func(string) bool {
	switch {
	case number == 1 && (line == "---" || line == "+++"):
		return func(l string) bool { return l == line }
	case strings.HasPrefix(line, "<!--") && !strings.Contains(line, "-->"):
		return func(l string) bool { return strings.Contains(l, "-->") }
	case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
		info := strings.TrimLeft(line, line[:1])
		if fence := line[:len(line)-len(info)]; !strings.Contains(info, "`") {
			return func(l string) bool { return strings.HasPrefix(l, fence) && strings.Trim(l, fence[:1]) == "" }
		}
	}
	return nil
}

func hashTitle(line string) (title string, level int) {
	title = strings.TrimLeft(line, "#")
	level = len(line) - len(title)
	if level == 0 || level > 6 || title == "" || title[0] != ' ' && title[0] != '\t' {
		return "", 0
	}
	if bare := strings.TrimRight(title, "#"); strings.HasSuffix(bare, " ") {
		title = bare
	}
	return strings.ToValidUTF8(strings.TrimSpace(title[:min(len(title), maxName)]), ""), level
}

func underlineLevel(line string) int {
	if strings.Trim(line, line[:1]) != "" {
		return 0
	}
	return strings.Index("=-", line[:1]) + 1
}
