package workspace

// HasPending reports whether the changeset had unresolved hunks when it was last stored. It takes no lock.
func (c *Changeset) HasPending() bool {
	watch := c.watch.Load()
	return watch != nil && !watch.resolved
}
