package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

const (
	emptyPrompt  = "Say what to do"
	actionsReady = "❯ Review"
	menuReady    = "enter confirm"
	spacedWords  = "bad\n1\n2\n3\n4\n5\n6\n7\n8\nold\n"
)

var (
	fixFirstLine = replaceIn("a.txt", "bad", "good")
	fixLastLine  = replaceIn("a.txt", "old", "new")
)

func replaceIn(path, old, text string) agenttest.Reply {
	return agenttest.Call("str_replace", agenttest.Args{"path": path, "old_str": old, "new_str": text})
}

// heldReply stalls in the middle of its words until the test ends, or until release is called.
func heldReply(t *testing.T, text string) (reply agenttest.Reply, release func()) {
	hold := make(chan struct{}, 1)
	t.Cleanup(func() { close(hold) })
	return agenttest.Reply{Text: text + strings.Repeat(" and so on", 12), Hold: hold}, func() { hold <- struct{}{} }
}

// scripted is a committed project, with a check that wants "good" in a.txt, whose settings name a scripted model.
func scripted(t *testing.T, script ...agenttest.Reply) (*harness.Project, *agenttest.Model) {
	t.Parallel()
	p := harness.NewProject(t, harness.Files{"a.txt": spacedWords, "sub/b.txt": "quince\n"})
	model := agenttest.New(t, script...)
	p.Write(harness.Files{p.Home + "/.config/tenon/config.toml": fmt.Sprintf(
		"model = { provider = 'openai', name = 'scripted', baseUrl = %q }\ntask.check = 'grep good a.txt'\n",
		model.BaseURL("openai"))})
	p.Commit()
	return p, model
}

func setCheck(p *harness.Project, check string) {
	config := p.Home + "/.config/tenon/config.toml"
	p.Write(harness.Files{config: strings.Replace(p.Read(config), "grep good a.txt", check, 1)})
}

func wantCount(t *testing.T, text, phrase string, want int) {
	t.Helper()
	if got := strings.Count(text, phrase); got != want {
		t.Errorf("%q is there %d times, want %d:\n%s", phrase, got, want, text)
	}
}

func TestAConversationEndsInAReviewThatCanBeTakenBack(t *testing.T) {
	p, _ := scripted(t, agenttest.Call("view", agenttest.Args{"path": "a.txt"}), fixFirstLine, fixLastLine,
		agenttest.Say("It is **mended**."))
	w := p.OpenWindow(100, 40, "tenon").See(emptyPrompt, "scripted · edit")
	w.Enter("Mend it").See("Read a.txt", "Edited a.txt", "It is mended.", "1 file changed", "+ good", actionsReady)
	wantCount(t, w.History(), "Passed", 1)
	wantCount(t, w.History(), firstID(p, "tasks"), 0)
	wantCount(t, w.History(), firstID(p, "changes"), 0)

	w.Press("C-o").See("Calls").Press("g", "Down", "Enter").See("- bad", "+ good").Press("q").See("Calls").Press("q")
	w.See(actionsReady).Press("Enter").See("Hunk 1 of 2", "2 hunks to go")
	w.Press("n", "u", "y").See("1 accepted", "1 hunk to go").Press("Enter").See("To finish now")
	w.Press("n").See("enter carries this out")
	p.WantFile("a.txt", spacedWords)
	w.Press("Enter").See("Applied 1 hunk", "Rejected 1 hunk", "Reply, or")
	p.WantFile("a.txt", strings.Replace(spacedWords, "bad", "good", 1))

	w.Enter("/undo").See(actionsReady).Enter("/undo").See("Undid 1 hunk", actionsReady)
	p.WantFile("a.txt", spacedWords)
	w.Press("C-d").See("2 hunks still pending", "[exit 0]")
}

func TestAcceptAndCommitWithAnEditedMessage(t *testing.T) {
	p, _ := scripted(t, fixFirstLine, agenttest.Say("Done."))
	w := p.OpenWindow(80, 30, `EDITOR="sed -i 1s/^/Edited:/" tenon`).See(emptyPrompt)
	w.Enter("Mend it").See(actionsReady).Press("Right", "Right", "Enter").See("Commit with this message?", menuReady)
	w.Press("e", "Enter").See("Edited:", menuReady).Press("Enter").See("Reply, or").SeeNo("Committing")
	if log := p.Run("git", "log", "-1", "--format=%s", "--stat"); !strings.HasPrefix(log, "Edited:") ||
		!strings.Contains(log, "a.txt") || p.Run("git", "status", "--porcelain") != "" {
		t.Errorf("the commit is:\n%s\n%s", log, w.Screen())
	}
}

func TestACommitThatWouldTakeThePersonsOwnEditsIsNotTheDefault(t *testing.T) {
	p, _ := scripted(t, fixFirstLine, agenttest.Say("Done."))
	p.Write(harness.Files{"a.txt": spacedWords + "mine\n"})
	w := p.OpenWindow(80, 30, "tenon").See(emptyPrompt).Enter("Mend it").See(actionsReady)
	w.Enter("/accept").See("Applied 1 hunk", "Reply, or")
	w.Enter("/commit").See("Your own uncommitted edits in a.txt", "❯ n  Not yet")
}

func TestABrokenChangeSaysWhyAndAsksBeforeItIsAccepted(t *testing.T) {
	p, _ := scripted(t, fixLastLine, agenttest.Say("Done."), agenttest.Say("Done."), agenttest.Say("Done."))
	setCheck(p, "! grep new a.txt || { echo the reason$((40+2)); exit 1; }")
	w := p.OpenWindow(80, 40, "tenon").See(emptyPrompt).Enter("Mend it").See("the reason42", actionsReady)
	w.Press("Right", "Enter").See("Accept all the same?", menuReady).Press("Enter").See(actionsReady)
	p.WantFile("a.txt", spacedWords)
	w.Press("Left", "Enter").See("Rejected 1 hunk")
}

func TestAConflictIsNotAcceptedAndTheModelCanRedoIt(t *testing.T) {
	p, model := scripted(t, fixFirstLine, agenttest.Say("Done."), agenttest.Say("Redone."))
	w := p.OpenWindow(80, 40, "tenon").See(emptyPrompt).Enter("Mend it").See(actionsReady)
	p.Write(harness.Files{"a.txt": strings.Replace(spacedWords, "bad", "my quince", 1)})
	w.Enter("/accept").See("a.txt has changed under a hunk").Enter("/review").See("- my quince", "r redo")
	w.Press("r").See("Redone.")
	if !strings.Contains(model.Saw(2), "a.txt at line 1") {
		t.Errorf("the model saw:\n%s", model.Saw(2))
	}
}

func TestResizingAndControlCharactersLeaveTheScreenWhole(t *testing.T) {
	const escapes = "\x1b]2;stolen\a\x1b[2J"
	held, release := heldReply(t, "First "+escapes+" words, &#27;[2J which are long enough to wrap in a narrow window")
	p, _ := scripted(t, agenttest.Call("bash", agenttest.Args{"command": `printf 'a\bb\033]2;stolen\a\033c'`}),
		agenttest.Call("write_file", agenttest.Args{"path": "c" + escapes + ".txt", "content": escapes + "\n"}),
		fixFirstLine, held)
	w := p.OpenWindow(120, 40, "echo earlier output; tenon").See(emptyPrompt)
	w.Enter("Mend it").See("First ␛]2;stolen␇␛[2J words")
	for _, width := range []int{60, 90, 60} {
		w.Resize(width, 40).See("\n" + strings.Repeat("─", width) + "\n› Type")
	}
	release()
	w.See(actionsReady, "Accept and commit", "Reject", "␛]2;stolen␇␛[2J.txt")
	w.Press("Enter").See("file 1 of 2").Press("Right").See("+ ␛]2;stolen␇␛[2J")
	w.Resize(100, 40).See("│").Press("Escape")
	w.See(actionsReady).Press("C-o").See("Calls").Resize(70, 40).See(strings.Repeat("─", 70) + "\n ↑↓").Press("q")
	w.See(actionsReady)

	history := w.History()
	counts := map[string]int{"earlier output": 1, "First ": 1, "› Mend it": 1, "esc stops": 0, "─\n": 2}
	for phrase, count := range counts {
		wantCount(t, history, phrase, count)
	}
	wantCount(t, w.Tmux("display", "-p", "#{pane_title}"), "stolen", 0)
}

func TestSteeringWithdrawingStoppingAndLeaving(t *testing.T) {
	first, release := heldReply(t, "Pondering")
	second, _ := heldReply(t, "Reconsidering")
	third, _ := heldReply(t, "Again")
	p, model := scripted(t, first, second, third)
	w := p.OpenWindow(60, 30, "tenon").See(emptyPrompt).Enter("Think").See("Pondering", "esc stops")
	w.Enter("about plums").See("about plums  waiting").Press("Up").See("─\n› about plums").SeeNo("waiting")
	w.Press("C-u").Enter("about pears").See("about pears  waiting")
	release()
	w.See("Reconsidering")
	if saw := model.Saw(1); !strings.Contains(saw, "about pears") || strings.Contains(saw, "plums") {
		t.Errorf("the model saw:\n%s", saw)
	}

	w.Enter("about figs").See("about figs  waiting").Press("Escape").See("■", "─\n› about figs")
	w.Press("Enter").See("Again").Press("C-d").See("Leave?", menuReady).Press("Enter").See("esc stops")
	w.Press("C-c").See("Leave?", menuReady).Press("y", "Enter").See("[exit 0]")
	p.Tenon("tasks").Want(0, "cancelled")
}

func TestTypingGoesOnPastAQuestionAndNeverAnswersIt(t *testing.T) {
	live, release := heldReply(t, "Pondering")
	live.Calls = agenttest.Call("bash", agenttest.Args{"command": "touch live.txt", "live": true}).Calls
	p, _ := scripted(t, live, agenttest.Say("Done."))
	w := p.OpenWindow(80, 30, "tenon").See(emptyPrompt).Enter("Go").See("Pondering").Type("do it ").See("do it")
	release()
	w.See("Allow it?", "$ touch live.txt").Enter("today").See("do it today", menuReady).Press("Enter", "Down", "Up")
	w.See("❯ n  No")
	if _, ran := p.Tree()["live.txt"]; ran {
		t.Fatal("typing approved the command")
	}
	w.Type("and").See("do it todayand", menuReady).Press("y").See("← press enter")
	w.Press("Enter").See("Done.", "› do it today")
	p.WantFile("live.txt", "")
}

func TestThePromptTakesLinesPastesFilesAndImages(t *testing.T) {
	p, model := scripted(t, agenttest.Say("One."), agenttest.Say("Two."))
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))); err != nil {
		t.Fatal(err)
	}
	p.Write(harness.Files{p.Scratch + "/my shot.png": picture.String()})
	w := p.OpenWindow(80, 30, "tenon").See(emptyPrompt)
	w.Type("Look at @b.t").See("❯ sub/b.txt").Press("Tab", "C-j")
	w.Paste("if x {\n\treturn\n}\n").See("[Paste 1: 3 lines]")
	w.Paste(p.Scratch+`/my\ shot.png`).See("[Image 1]").Press("Enter").See("One.", "Reply, or")
	request := model.Requests()[0]
	if !strings.Contains(request.Text, "Look at @sub/b.txt \nif x {\n\treturn\n}") ||
		!strings.Contains(request.Text, "quince") || !strings.Contains(request.Body, "data:image/png") {
		t.Errorf("the model got:\n%s", request.Body)
	}

	w.Enter("/nonsense").See("There is no /nonsense").Press("C-c").Enter("/model other")
	w.Enter("/mode").See("Stages changes")
	w.Enter("as").See("other · ask")
	w.Press("Up", "Up", "Up", "Up").See("[Paste 1: 3 lines]").Press("Enter").See("Two.")
	if body := model.Requests()[1].Body; !strings.Contains(body, `"model":"other"`) {
		t.Errorf("the second request is:\n%s", body)
	}
	p.Tenon("tasks").Want(0, " ask ")
}

func TestRewindingStartingAfreshAndResumingFromASubfolder(t *testing.T) {
	p, model := scripted(t, agenttest.Say("One."), fixFirstLine, agenttest.Say("Two."), agenttest.Say("Three."),
		agenttest.Say("Four."))
	w := p.OpenWindow(80, 50, "tenon; clear; cd sub; tenon --continue").See(emptyPrompt)
	w.Enter("Remember quince").See("One.", "Reply, or").Enter("Now plums").See(actionsReady)
	w.Enter("/rewind").See("drops 1 turn", menuReady)
	w.Press("Enter").See("Back at the end of: Remember quince", "Reply, or")
	p.Tenon("changes").Want(0, "No changes")
	w.Enter("/new").See("New task", emptyPrompt).Enter("Something else").See("Three.", "Reply, or")

	w.Press("C-d").SeeNo("New task").See("› Something else", "Three.")
	w.Enter("/resume").See("❯ Remember quince").Press("Enter").See("One.", "Reply, or")
	w.Enter("And pears").See("Four.")
	if saw := model.Saw(-1); !strings.Contains(saw, "quince") || strings.Contains(saw, "plums") {
		t.Errorf("the model saw:\n%s", saw)
	}
}

func TestAConversationOutlivesItsServer(t *testing.T) {
	p, _ := scripted(t, fixFirstLine, agenttest.Say("Done."))
	w := p.OpenWindow(80, 40, "tenon").See(emptyPrompt).Enter("Mend it").See(actionsReady)
	editor := p.Start(nil)
	var status struct{ PID int }
	editor.Call("tenon/status", harness.Object{}, &status)
	if editor.Close(); status.PID == 0 {
		t.Fatal("the status names no process")
	}
	if err := syscall.Kill(status.PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	w.See("server stopped", actionsReady).Press("Right", "Enter").See("Applied 1 hunk")
	p.WantFile("a.txt", strings.Replace(spacedWords, "bad", "good", 1))
}

func TestAConversationAndNeovimShareOneProject(t *testing.T) {
	p, model := scripted(t, agenttest.Call("view", agenttest.Args{"path": "a.txt"}), fixFirstLine,
		agenttest.Say("Done."), fixLastLine, agenttest.Say("Done again."))
	plugin, err := filepath.Abs("../../../../editors/nvim")
	if err != nil {
		t.Fatal(err)
	}
	nvim := p.OpenWindow(120, 30, fmt.Sprintf("nvim --clean -n --cmd 'set rtp+=%s' a.txt", plugin)).See("a.txt")
	nvim.Type("4GAunsaved").Press("Escape").See("3unsaved").SeeNo("INSERT").Enter(":Tenon tasks")
	nvim.Until("its unsaved text in the terminal", func(string) bool {
		return strings.Contains(p.Tenon("view", "a.txt").Stdout, "3unsaved")
	})

	w := p.OpenWindow(80, 40, "tenon").See(emptyPrompt).Enter("Mend it").See(actionsReady)
	if !strings.Contains(model.Saw(1), "3unsaved") {
		t.Errorf("the model didn't see the unsaved text:\n%s", model.Saw(1))
	}
	nvim.See("bad", "good")
	w.Press("Right", "Enter").See("Applied 1 hunk")
	nvim.SeeNo("bad").See("good", "3unsaved")

	w.Enter("And the last line").See("Done again.", actionsReady)
	nvim.See("old", "new").Enter(":Tenon accept all").SeeNo("old")
	w.See("accepted or rejected elsewhere").SeeNo("Accept all")
}
