package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"tenon/cmd/tenon/internal/harness"
)

// stageByCommand leaves what a line of shell writes as the only pending changeset.
func stageByCommand(p *harness.Project, line string) {
	p.T.Helper()
	arguments, _ := json.Marshal(map[string]string{"command": line})
	p.Tenon("tool", "bash", string(arguments)).Want(0, "Staged")
}

func TestAChangeOfManyFilesIsReviewedAtSixtyColumns(t *testing.T) {
	p, _ := scripted(t)
	stageByCommand(p, `for i in $(seq -w 33); do echo $i > f$i.txt; done; seq -f 'row %g' 100 > long.txt`)
	w := p.OpenWindow(60, 20, "tenon review").See("34 files", "file 1 of 34", "q finish")
	w.Press("a", "d", "f").See("✓ f01.txt", "✗ f02.txt", "❯   f03.txt").Press("G").See("❯   long.txt")
	w.Press("Enter").See("row 1\n", "more").Press("Space").SeeNo("row 1\n").Press("G").See("row 100")
	w.Press("s", "A").See("32 accepted", "1 rejected", "1 skipped")
	w.Press("Escape").See("Leave the review?", menuReady).Press("Enter").SeeNo("Leave the review?").Press("Enter")
	w.See("Applied 32 hunks", "1 hunk still pending", "[exit 0]")
	if tree := p.Tree(); len(tree) != 2+32 || tree["f02.txt"] != "" || tree["f33.txt"] != "33\n" {
		t.Errorf("the project holds %v", tree)
	}
	p.Tenon("undo").Want(0, "32 hunks")
}

func TestPickedHunksAreTestedAndAProposalIsEdited(t *testing.T) {
	p, _ := scripted(t)
	stageByCommand(p, "sed -i s/bad/good/ a.txt; sed -i s/old/new/ a.txt")
	w := p.OpenWindow(80, 30, `EDITOR="sed -i s/new/newer/" tenon review`).See("Hunk 1 of 2")
	w.Press("Down", "y", "v").See("1 picked: ").SeeNo("Passed")
	w.Press("u", "Up", "y", "v").See("1 picked: ✓ Passed")

	w.Press("e").See("+ newer", "1 accepted", "1 hunk to go").SeeNo("picked")
	w.Press("y", "v").See("✓ Passed").Press("Enter").See("[exit 0]")
	p.WantFile("a.txt", strings.NewReplacer("bad", "good", "old", "newer").Replace(spacedWords))
}

func TestAHunkThatComesToConflictLosesItsAccept(t *testing.T) {
	p, _ := scripted(t)
	stageByCommand(p, "sed -i s/bad/good/ a.txt")
	w := p.OpenWindow(80, 30, "tenon review").See("Hunk 1 of 1").Press("y").See("1 accepted")
	mine := strings.Replace(spacedWords, "bad", "mine", 1)
	p.Write(harness.Files{"a.txt": mine})
	w.See("- mine", "+ good", "1 hunk to go", "keep mine").Press("y").See("This hunk conflicts")
	w.Press("t", "Enter").See("pending again", "[exit 0]")
	p.WantFile("a.txt", mine)
	p.Tenon("changes", firstID(p, "changes")).Want(0, "-mine\n+good")
}

func TestAnInterruptEndsTheReviewButNotWhileItsEditorRuns(t *testing.T) {
	p, _ := scripted(t)
	stageByCommand(p, "sed -i s/bad/good/ a.txt")
	w := p.OpenWindow(80, 30, `trap : INT; EDITOR="echo editing; sleep 100; :" tenon review`).See("Hunk 1 of 1")
	w.Press("y", "e").See("editing").Press("C-c").See("the editor", "1 accepted").Press("C-c").See("[exit 130]")
	p.WantFile("a.txt", spacedWords)
}

// firstID is the id in the first row of a command's table.
func firstID(p *harness.Project, command string) (id string) {
	p.T.Helper()
	_, rows, _ := strings.Cut(p.Tenon(command).Want(0).Stdout, "\n")
	if _, err := fmt.Sscan(rows, &id); err != nil {
		p.T.Fatalf("tenon %s lists nothing", command)
	}
	return id
}
