// Package neovim runs the plugin's cases, in editors/nvim/test, each in a real Neovim with the real server.
package neovim

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

// patience only ends a Neovim that hangs. A case gives up on its own well before.
const patience = 5 * time.Minute

var caseName = regexp.MustCompile(`(?m)^t\.case\("([^"]+)"`)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func TestPlugin(t *testing.T) {
	// Reading the plugin and the binary here is what tells go test's cache that the result depends on them.
	plugin := t.TempDir()
	must(t, os.CopyFS(plugin, os.DirFS("../../../../editors/nvim")))
	_, err := os.Stat(harness.Binary)
	must(t, err)

	files, err := filepath.Glob(filepath.Join(plugin, "test", "*_test.lua"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases in editors/nvim/test: %v", err)
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		must(t, err)
		for _, match := range caseName.FindAllSubmatch(source, -1) {
			name := string(match[1])
			// The name ends up in the path of the home folder, where Neovim can't take a comma.
			t.Run(strings.TrimSuffix(filepath.Base(file), "_test.lua")+"/"+strings.ReplaceAll(name, ",", ""), func(t *testing.T) {
				t.Parallel()
				runCase(t, plugin, file, name)
			})
		}
	}
}

func runCase(t *testing.T, plugin, file, name string) {
	project := harness.NewProject(t, nil)
	model := &puppet{Model: agenttest.New(t), holds: map[string]chan struct{}{}}
	setup, err := json.Marshal(map[string]any{
		"plugin": plugin, "file": file, "name": name, "binary": harness.Binary, "settings": model.Settings("openai"),
	})
	must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	nvim := exec.CommandContext(ctx, "nvim", "--clean", "--headless", "-n", "-S", filepath.Join(plugin, "test", "run.lua"))
	project.Env = append(project.Env, "TENON_CASE="+string(setup), "NVIM_LOG_FILE="+filepath.Join(project.Home, "nvim.log"))
	nvim.Dir, nvim.Env, nvim.WaitDelay = project.Root, project.Env, time.Minute
	var output bytes.Buffer
	nvim.Stderr = &output
	answers, err := nvim.StdinPipe()
	must(t, err)
	orders, err := nvim.StdoutPipe()
	must(t, err)
	must(t, nvim.Start())
	passed, failure := model.obey(orders, answers)
	if failure != nil {
		cancel()
	}
	if err := nvim.Wait(); !passed || failure != nil || err != nil {
		t.Fatalf("the case didn't pass (%v, %v):\n%s", err, failure, output.String())
	}
}

// puppet is a model that the case in Neovim scripts as it goes.
type puppet struct {
	*agenttest.Model
	holds map[string]chan struct{}
}

// order is one line from a case. The answer to each is the text of every request that the model has had.
type order struct {
	Script []struct {
		Text, Tool string
		Arguments  json.RawMessage
		Hold       string // names a pause halfway through the reply
	}
	Release string // ends such a pause
	Passed  bool
}

func (p *puppet) obey(orders io.Reader, answers io.Writer) (passed bool, _ error) {
	for decoder := json.NewDecoder(orders); decoder.More(); {
		var o order
		if err := decoder.Decode(&o); err != nil {
			return false, err
		}
		p.follow(o)
		passed = passed || o.Passed
		seen := []string{}
		for _, request := range p.Requests() {
			seen = append(seen, request.Text)
		}
		if err := json.NewEncoder(answers).Encode(seen); err != nil {
			return false, err
		}
	}
	return passed, nil
}

func (p *puppet) follow(o order) {
	for _, line := range o.Script {
		reply := agenttest.Say(line.Text)
		if line.Tool != "" {
			reply.Calls = []agenttest.ToolCall{{Name: line.Tool, Arguments: string(line.Arguments)}}
		}
		if line.Hold != "" {
			p.holds[line.Hold] = make(chan struct{})
			reply.Hold = p.holds[line.Hold]
		}
		p.Then(reply)
	}
	if o.Release != "" {
		close(p.holds[o.Release])
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
