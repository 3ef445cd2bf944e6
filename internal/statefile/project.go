package statefile

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// ProjectDir is the folder, under the state folder home, for the project whose real path is root.
func ProjectDir(home, root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(home, "projects", fmt.Sprintf("%.40s-%x", filepath.Base(root), sum[:8]))
}
