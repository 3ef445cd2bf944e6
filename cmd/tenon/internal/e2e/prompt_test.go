package e2e

import (
	"strings"
	"testing"

	"tenon/agent/agenttest"
)

func TestAPromptOnStandardInputMayBeUTF16ButNotBinary(t *testing.T) {
	p, _ := projectToFix(t)
	model := agenttest.New(t, agenttest.Say("Yes."))
	command := append([]string{"task", "--mode", "ask", "-"}, modelFlags(model)...)
	p.TenonWithInput("\x89PNG\r\n\x1a\n\x00\x00", command...).Want(1, "is not text")
	p.TenonWithInput("\xff\xfeq\x00u\x00i\x00n\x00c\x00e\x00?\x00\r\x00\n\x00", command...).Want(0)
	if saw := model.Saw(0); !strings.Contains(saw, "quince?") {
		t.Errorf("the model got:\n%s", saw)
	}
}
