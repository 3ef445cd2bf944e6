package workspace

import (
	"cmp"
	"context"
	"slices"

	"tenon/workspace/internal/apply"
	"tenon/workspace/internal/layer"
)

// Attach returns the workspace as one more client sees it. The client has its own editor, which may be nil, its own
// buffers and its own readable folders. All else is shared, and it sees what is unsaved in the others' editors.
// Detach it when the client goes, and Close only the workspace that Open returned.
func (w *Workspace) Attach(editor Editor) *Workspace {
	client := &Workspace{shared: w.shared, spellings: map[string]string{}}
	engine := *w.engine
	engine.Buffers, engine.Editor, engine.Others = &client.buffers, editor, client.otherEngines
	client.engine = &engine
	w.mu.Lock()
	defer w.mu.Unlock()
	rules := *w.rules.Load()
	rules.Readable, client.chosen.globs = nil, rules.Globs // nothing stops being private before it is configured
	client.rules.Store(&rules)
	w.clients = append(w.clients, client)
	return client
}

// Detach closes an attached client's buffers, and withdraws its settings.
func (w *Workspace) Detach() {
	w.mu.Lock()
	w.clients = slices.DeleteFunc(w.clients, func(client *Workspace) bool { return client == w })
	clear(w.spellings)
	wasLast := len(w.clients) == 1
	w.mu.Unlock()
	for _, name := range layer.NewTree(w.disk, &w.buffers).Covered() {
		w.buffers.Close(name)
		w.bufferChanged(name)
	}
	if !wasLast { // or the index would take in its private files
		w.combineSettings()
	}
}

// Asking marks the applies and undos that are run with the context as this client's, so that its own editor is the
// first choice for an open file. With save, an open file that had no unsaved text is also written to disk.
func (w *Workspace) Asking(ctx context.Context, save bool) context.Context {
	return apply.WithAsker(ctx, apply.Asker{Engine: w.engine, Save: save})
}

func (w *Workspace) others() []*Workspace {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.clients), func(client *Workspace) bool { return client == w })
}

func (w *Workspace) otherEngines() (engines []*apply.Engine) {
	for _, other := range w.others() {
		engines = append(engines, other.engine)
	}
	return engines
}

// lower is the buffers that this client sees now, over the disk.
func (w *Workspace) lower() *layer.Tree {
	var others []*layer.Buffers
	for _, other := range w.others() {
		others = append(others, &other.buffers)
	}
	return layer.NewTree(w.disk, layer.Combine(w.disk, &w.buffers, others))
}

// UseFrom has the changeset see the files as the given client does, until another client works in it.
// Clients differ only in their readable folders, and where their editors disagree about a file.
func (c *Changeset) UseFrom(client *Workspace) { c.user.Store(client) }

// client is the workspace of the client that last worked in the changeset, or else first opened it.
// Once that client has gone, it is the workspace that Open returned, whose rules stay up to date.
func (c *Changeset) client() *Workspace {
	user := cmp.Or(c.user.Load(), c.w)
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	if !slices.Contains(c.w.clients, user) {
		return c.w.opened
	}
	return user
}

// Shows reports whether this client's own editor has a file open, with the text that counts.
func (w *Workspace) Shows(name string) bool {
	own := layer.NewTree(w.disk, &w.buffers).Lower(name)
	return own.Open() && own.SameContent(w.lower().Lower(name))
}

// leftToSave reports whether a file that an apply has changed holds the result only in a buffer.
func (w *Workspace) leftToSave(ctx context.Context, name string) bool {
	isOpen := func(client *Workspace) bool { return client.buffers.IsOpen(name) }
	if !isOpen(w) && !slices.ContainsFunc(w.others(), isOpen) {
		return false // without reading the file back
	}
	node := w.lower().Lower(name)
	return node.Open() && (isUnsaved(node) || !apply.AskerOf(ctx).Save && isOpen(w))
}
