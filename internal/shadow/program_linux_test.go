package shadow_test

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/creack/pty"

	"tenon/internal/shadow"
)

func TestAProgramGetsATerminalAndItsOwnFolders(t *testing.T) {
	inEachShadow(t, ".", project, func(f *fixture) {
		if f.kind == "container" {
			f.t.Skip("it has no terminal")
		}
		f.write(files{"../home/.codex/auth": "old\n", "../home/.cache/agent/x": "", "../home/.ssh/id": "key\n"})
		home := filepath.Join(f.scratch, "home")
		master, slave, err := pty.Open()
		must(f.t, err)
		defer master.Close()
		_, finish := f.start(call{
			line: `read typed; echo $typed | tee a .aider.log ~/.cache/agent/x >> ~/.codex/auth
				test -t 1 && ! cat ~/.ssh/id 2>/dev/null && echo done > /dev/tty`,
			RunInputs: shadow.RunInputs{Own: []string{home + "/.codex", home + "/.cache/agent"}, Unstaged: []string{".aider*"}},
			stdio:     []*os.File{slave, slave, slave},
		})
		must(f.t, slave.Close())
		_, err = master.WriteString("hello\n")
		must(f.t, err)
		var screen []string
		for lines := bufio.NewScanner(master); lines.Scan(); {
			screen = append(screen, lines.Text())
		}
		if finish(); fmt.Sprint(screen) != "[hello done]" {
			f.t.Errorf("the terminal shows %q", screen)
		}
		f.wantStaged("a")
		if own := f.real("cat ~/.codex/auth ~/.cache/agent/x"); own != "old\nhello\nhello" {
			f.t.Errorf("its own files hold %q", own)
		}
	})
}
