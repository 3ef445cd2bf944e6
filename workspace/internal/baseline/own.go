package baseline

import (
	"cmp"
	"slices"
	"sync"

	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
)

// ownEdits is what the person wrote to one file while a command ran. In it, nil stands for the baseline's file.
type ownEdits struct {
	edits          [][2]*layer.Node // before and after
	shown, earlier *layer.Node      // the last two states of the disk that their editor had
}

// madeTo returns the baseline's file as it would be if only the person had changed it. Where their edit
// builds on the command's, the whole of their version counts, so that an undo takes none of it.
func (o *ownEdits) madeTo(start *layer.Node) *layer.Node {
	if o == nil {
		return start
	}
	file := start
	for _, edit := range o.edits {
		before, after := cmp.Or(edit[0], start), edit[1]
		if before.Type == layer.Regular && file.Type == layer.Regular && before.Mode == after.Mode {
			after = after.WithMode(file.Mode)
		}
		file = cmp.Or(carry(before, after, file), after)
	}
	return file
}

// carry makes the change from before to after in another version of a text file, or returns nil if it doesn't fit.
func carry(before, after, other *layer.Node) *layer.Node {
	if before.SameContent(other) || before.Text == nil || after.Text == nil || other.Text == nil {
		return nil
	}
	carried := hunks.Carry(before.Text, after.Text, other.Text, other.Form, new(hunks.Counter))
	if slices.ContainsFunc(carried.Hunks, func(h hunks.Hunk) bool { return h.Conflict() }) {
		return nil
	}
	merged, _ := after.WithText(carried.Proposed()) // nil if the encoding can't hold it
	return merged
}

// runs is the live commands that are running.
type runs struct {
	mu   sync.Mutex // guards open, and the own of each
	open []*Run
}

func (r *runs) note(name string, change func(*ownEdits)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, run := range r.open {
		if run.own[name] == nil {
			run.own[name] = &ownEdits{}
		}
		change(run.own[name])
	}
}

// Running reports whether a live command is running, which is when Shown, Saved and Changed matter.
func (k *Keeper) Running() bool {
	k.runs.mu.Lock()
	defer k.runs.mu.Unlock()
	return len(k.runs.open) > 0
}

// Shown notes that an editor has what the disk holds of a file.
func (k *Keeper) Shown(name string, saved *layer.Node) {
	k.runs.note(name, func(o *ownEdits) {
		if o.shown == nil || !o.shown.SameContent(saved) {
			o.shown, o.earlier = saved, o.shown
		}
	})
}

// Saved notes that an editor has written a file.
func (k *Keeper) Saved(name string, saved *layer.Node) {
	k.runs.note(name, func(o *ownEdits) {
		before := o.shown
		if before != nil && before.SameContent(saved) {
			before = o.earlier // the last keystroke was heard of only after the write, and looked like a reload
		}
		o.edits, o.shown, o.earlier = append(o.edits, [2]*layer.Node{before, saved}), saved, saved
	})
}

// Changed notes that the person has changed a file by an apply or an undo.
func (k *Keeper) Changed(name string, before, after *layer.Node) {
	k.runs.note(name, func(o *ownEdits) { o.edits = append(o.edits, [2]*layer.Node{before, after}) })
}
