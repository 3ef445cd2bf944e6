package render

import (
	"path"
	"strings"

	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/patch"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/textform"
)

// Differ writes patches. It remembers those of whole files from one call to the next, since a binary's is slow to make.
type Differ struct{ known map[wholeChange]string }

type wholeChange struct {
	path                  string
	before, after         *blob.Blob
	beforeMode, afterMode int
}

// Diff returns changes as a patch for git apply, which knows nothing of folders and special files.
// prefix is the root's path in its repository.
func (d *Differ) Diff(prefix string, changes []staging.Change) string {
	var out strings.Builder
	known := map[wholeChange]string{}
	for _, c := range changes {
		name := path.Join(prefix, c.Path)
		before, after := side(path.Join(prefix, c.Source()), c.Before), side(name, c.After)
		if c.Whole && c.Before.Blank() {
			before = patch.Side{}
		}
		switch key := (wholeChange{name, c.Before.Data, c.After.Data, before.Mode, after.Mode}); {
		case c.Whole:
			if known[key] = d.known[key]; known[key] == "" {
				known[key] = patch.Git(before, after, nil)
			}
			out.WriteString(known[key])
		case c.Before.Form == textform.Plain && c.Before.Data.Data == c.Before.Text.Data:
			out.WriteString(patch.Git(before, after, c.Splices))
		default:
			out.WriteString(patch.Git(before, after, nil))
		}
	}
	d.known = known
	return out.String()
}

func side(name string, node *layer.Node) patch.Side {
	switch {
	case node.Data == nil || node.Type == layer.Special:
		return patch.Side{}
	case node.Type == layer.Symlink:
		return patch.Side{Path: name, Mode: patch.LinkMode, Data: node.Data.Data}
	case node.Executable():
		return patch.Side{Path: name, Mode: patch.ExecutableMode, Data: node.Data.Data}
	}
	return patch.Side{Path: name, Mode: patch.FileMode, Data: node.Data.Data}
}

// Excerpt is some hunks of one file, in brief.
type Excerpt struct {
	Path  string
	Hunks int
	Diff  string
}

const excerptBytes = 600

// Excerpts describes the chosen hunks, applied or not, file by file.
func Excerpts(state *staging.State, chosen hunks.Choice) []Excerpt {
	briefs := map[string]string{}
	for _, swap := range state.Swaps() {
		if chosen(swap.Status) {
			briefs[swap.ID] = Note(swap) + "\n"
		}
	}
	for _, file := range state.Texts {
		for _, h := range file.Hunks {
			if h.Applied && chosen(h.Status) {
				briefs[h.ID] = Brief(h.Other, h.Held())
			} else if chosen(h.Status) {
				briefs[h.ID] = Brief(h.Held(), h.Other)
			}
		}
	}
	var excerpts []Excerpt
	index := map[string]int{}
	state.Each(func(name string, status *hunks.Status) {
		if !chosen(*status) {
			return
		}
		if _, seen := index[name]; !seen {
			index[name], excerpts = len(excerpts), append(excerpts, Excerpt{Path: name})
		}
		e := &excerpts[index[name]]
		if e.Hunks++; len(e.Diff) < excerptBytes {
			e.Diff += briefs[status.ID]
		}
	})
	return excerpts
}

// Brief is the start of a change's lines, with - and + prefixes.
func Brief(before, after string) string {
	var out strings.Builder
	for _, part := range []struct {
		mark byte
		text string
	}{{'-', before}, {'+', after}} {
		if len(part.text) > excerptBytes/2 {
			part.text = part.text[:excerptBytes/2] + "…\n"
		}
		patch.WriteLines(&out, part.mark, strings.ToValidUTF8(textform.WithLF(part.text), "\ufffd"))
	}
	return out.String()
}
