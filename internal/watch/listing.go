package watch

import (
	"errors"
	"io/fs"
	"time"
)

// A Listing is one folder as it was last looked at. It is not safe for concurrent use.
type Listing struct {
	// Entries are by name. The caller keeps them up to date, from what Look returns.
	Entries map[string]Stamp
	// own is the folder's stamp when its names were last read. While that holds, it has the same ones.
	own Stamp
}

// Look returns the stamps of the entries that are folders, or may differ from Entries, with a zero one for each that
// has gone. It passes over the known entries that trusted names, unless they have gone.
func (l *Listing) Look(dir string, trusted func(name string, known Stamp) bool) (map[string]Stamp, error) {
	found, now := map[string]Stamp{}, time.Now()
	open, err := openFolder(dir)
	if errors.Is(err, fs.ErrNotExist) {
		for name := range l.Entries {
			found[name] = Stamp{}
		}
		return found, nil
	} else if err != nil {
		return nil, err
	}
	defer open.close()
	for name, before := range l.Entries {
		if trusted(name, before) {
			continue
		}
		if after := open.stamp(name, now); after.IsDir() || before.MayDifferFrom(after) {
			found[name] = after
		}
	}
	own := open.ownStamp(now)
	if !l.own.MayDifferFrom(own) {
		return found, nil
	}
	names, err := open.names()
	if err != nil {
		return nil, err
	}
	l.own = own
	listed := make(map[string]bool, len(names))
	for _, name := range names {
		listed[name] = true
		if _, looked := found[name]; !looked && (!l.Entries[name].exists || trusted(name, l.Entries[name])) {
			if after := open.stamp(name, now); after.IsDir() || l.Entries[name].MayDifferFrom(after) {
				found[name] = after
			}
		}
	}
	for name := range l.Entries {
		if !listed[name] { // where case is ignored, its stamp may be that of another spelling
			found[name] = Stamp{}
		}
	}
	return found, nil
}
