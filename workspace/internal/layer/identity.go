package layer

import (
	"os"

	"tenon/internal/system"
)

// Identity stays with a folder when it is renamed. The inode alone would not do, since the next new folder may get it.
type Identity struct {
	Inode uint64 `json:"inode"`
	Born  int64  `json:"born"`
}

// Identify returns the zero Identity for a path that is missing, or whose file system can't tell.
func Identify(name string) Identity {
	info, err := os.Stat(name)
	if err != nil {
		return Identity{}
	}
	if born := system.BirthTime(name, info); born > 0 {
		return Identity{system.DetailsOf(info).Inode, born}
	}
	return Identity{}
}
