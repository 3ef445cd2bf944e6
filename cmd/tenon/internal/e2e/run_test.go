package e2e

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"

	"tenon/cmd/tenon/internal/harness"
)

func TestRunAppliesOnlyWhatPassedFromAProgramThatSucceeded(t *testing.T) {
	p, _ := projectToFix(t)
	p.Tenon("run", "--apply", "--", "sed", "-i", "s/bad/worse/", "a.txt").Want(1, "+worse")
	p.Tenon("run", "--apply", "--", "sh", "-c", "echo good > a.txt; exit 3").Want(1, "3")
	p.Tenon("run", "--", "no-such-program").Want(1, "no-such-program")
	p.Tenon("run", "--", "true").Want(0, "changed no file")
	p.WantFile("a.txt", "bad\n")
	p.TenonWithInput("good\n", "run", "--apply", "--", "sh", "-c", "cat > a.txt; echo its own words").Want(0, "its own words", "Passed")
	p.WantFile("a.txt", "good\n")
}

func TestRunGivesAKnownAgentItsFolderAndKeyAndLeavesOutItsStrayFiles(t *testing.T) {
	for _, shadow := range []string{"overlay", "copy"} {
		t.Run(shadow, func(t *testing.T) {
			p, _ := projectToFix(t)
			standIn := p.Home + "/bin/aider"
			p.Write(harness.Files{
				standIn:                               "#!/bin/sh\necho $OPENAI_API_KEY > ~/.aider/key; echo log > .aider.history; echo good > a.txt\n",
				p.Home + "/.config/tenon/config.toml": "shell.shadow = '" + shadow + "'\ntask.check = 'test -z \"$OPENAI_API_KEY\"'\n",
			})
			if err := os.Chmod(standIn, 0o755); err != nil {
				t.Fatal(err)
			}
			p.Env = append(p.Env, "OPENAI_API_KEY=made-up-secret")
			p.Tenon("run", "--yes", "--apply", "--", standIn).Want(0, "It gets OPENAI_API_KEY", "has the network", "Passed")
			p.WantFile(p.Home+"/.aider/key", "made-up-secret\n")
			if _, isThere := p.Tree()[".aider.history"]; isThere {
				t.Error("its history was applied")
			}
		})
	}
}

func TestRunGivesAnInteractiveProgramATerminalAndThenAsks(t *testing.T) {
	p, _ := projectToFix(t)
	cmd := p.Command(harness.Binary, "run", "--", "sh", "-c", `stty size; printf 'word? '; read word </dev/tty; echo $word > a.txt`)
	screen, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 33, Cols: 99})
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	var shown strings.Builder
	for _, step := range [][2]string{{"word? ", "good\r"}, {"Apply it?", "y\r"}} {
		for !strings.Contains(shown.String(), step[0]) {
			if _, err := io.CopyN(&shown, screen, 1); err != nil {
				t.Fatalf("no %q in:\n%s", step[0], shown.String())
			}
		}
		if _, err := io.WriteString(screen, step[1]); err != nil {
			t.Fatal(err)
		}
	}
	_, _ = io.Copy(&shown, screen) // ends with an error when the terminal closes
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v:\n%s", err, shown.String())
	}
	wantPhrases(t, shown.String(), "33 99")
	p.WantFile("a.txt", "good\n")
}
