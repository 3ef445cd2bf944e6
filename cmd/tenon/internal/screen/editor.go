package screen

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"tenon/internal/runner"
)

// takesLine lists the editors that open a file at a line given as +N.
var takesLine = []string{"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "hx", "kak", "micro"}

// Edit hands the terminal to the person's editor, on text in a temporary file with the given base name, at a line
// counted from 1. Unless the editor fails, then gets the text as they saved it.
func (s *Screen) Edit(name, text string, line int, then func(edited string, err error)) {
	dir, err := os.MkdirTemp("", "tenon-edit-")
	if err != nil {
		then("", err)
		return
	}
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		_ = os.RemoveAll(dir)
		then("", err)
		return
	}
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	args := []string{file}
	if slices.Contains(takesLine, filepath.Base(strings.Fields(editor)[0])) {
		args = []string{fmt.Sprintf("+%d", line), file}
	}
	s.Do(tea.Exec(runner.NewForeground(editor, args...), func(failure error) tea.Msg {
		edited, err := os.ReadFile(file)
		_ = os.RemoveAll(dir)
		if failure != nil {
			err = fmt.Errorf("the editor (%s) failed: %w; $EDITOR chooses another", editor, failure)
		}
		s.Post(func() { then(string(edited), err) })
		return nil
	}))
}
