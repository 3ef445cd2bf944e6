//go:build verdicts

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
	"tenon/internal/api"
)

// published is a project from a registry, and two changes to it.
type published struct {
	name string
	// fetch is a script that puts it in the working folder with its dependencies, using testdata/fetch.sh.
	fetch string
	// check is the command that Tenon should detect, and narrow a test that passes in spite of the breaking change.
	check, narrow string
	// Replacing old in source with harmless changes nothing, and with breaking makes the test named breaks fail.
	source, old, harmless, breaking, breaks string
	// standingPath and standing are a test that always fails. Its name holds "standing".
	standingPath, standing string
}

// TestVerdicts has a scripted model change each project in four ways, in both shadows. The projects are kept in
// $TENON_VERDICTS from one run to the next.
func TestVerdicts(t *testing.T) {
	for _, project := range publishedProjects {
		t.Run(project.name, func(t *testing.T) {
			p := project.open(t)
			for _, shadow := range []string{"overlay", "copy"} {
				for _, s := range []scenario{
					{"harmless", false, false, api.OutcomePassed},
					{"breaking", true, false, api.OutcomeBroken},
					{"harmless-beside-a-failure", false, true, api.OutcomeNoNewFailures},
					{"breaking-beside-a-failure", true, true, api.OutcomeBroken},
				} {
					t.Run(shadow+"/"+s.name, func(t *testing.T) { project.try(t, *p, shadow, s) })
				}
			}
		})
	}
}

type scenario struct {
	name             string
	breaks, standing bool
	want             api.Outcome
}

// open fetches the project unless it is there already, and checks by hand that its tests pass.
func (project published) open(t *testing.T) *harness.Project {
	store := os.Getenv("TENON_VERDICTS")
	if store == "" {
		t.Fatal("TENON_VERDICTS must name a folder for the projects; make test-verdicts sets it")
	}
	p := harness.NewProject(t, nil)
	passRegistrySettings(p)
	useRealHome(p)
	p.ShareGoCaches()
	p.Root = filepath.Join(store, project.name)
	recipe, stamp := project.fetch+"\n"+project.check, p.Root+".fetched"
	if fetched, _ := os.ReadFile(stamp); string(fetched) != recipe {
		helpers, err := filepath.Abs("testdata/fetch.sh")
		if err != nil {
			t.Fatal(err)
		}
		if err := os.RemoveAll(p.Root); err != nil {
			t.Fatal(err)
		}
		p.Write(harness.Files{".git/info/exclude": "node_modules/\n.venv/\ntarget/\n__pycache__/\n*.egg-info/\n.nyc_output/\ncoverage/\n"})
		p.Run("bash", "-euo", "pipefail", "-c", "source \"$0\"; { "+recipe+"\n} 2>&1 | tail -n 40", helpers)
		p.Commit()
		p.Write(harness.Files{stamp: recipe})
	}
	p.Run("git", "clean", "-fdq")
	return p
}

func (project published) try(t *testing.T, p harness.Project, shadow string, s scenario) {
	p.T = t
	if s.standing {
		p.Write(harness.Files{project.standingPath: project.standing})
		t.Cleanup(func() { _ = os.Remove(p.Path(project.standingPath)) })
	}
	edit := func(text string) agenttest.Reply {
		return agenttest.Call("str_replace", agenttest.Args{"path": project.source, "old_str": project.old, "new_str": text})
	}
	script := []agenttest.Reply{edit(project.harmless)}
	if s.breaks {
		narrow := agenttest.Call("bash", agenttest.Args{"command": project.narrow, "timeout_s": 900})
		script = []agenttest.Reply{edit(project.breaking), narrow}
	}
	for range 5 { // a failure is sent back to the model a few times
		script = append(script, agenttest.Say("Done."))
	}
	settings := agenttest.New(t, script...).Settings("openai")
	settings["shell"] = harness.Object{"shadow": shadow}
	p.Env = append(slices.Clone(p.Env), "XDG_STATE_HOME="+t.TempDir())
	editor := p.Start(settings)
	task := editor.StartTask(harness.Object{"prompt": "Change it"})
	// The whole turn can take longer than the harness waits for one event.
	for n := 1; editor.Await(task, "", n).Type != "done"; n++ {
	}
	for _, result := range editor.Events(task, "toolResult") {
		if !result.OK {
			t.Fatalf("a call of the model's failed: %s", result.Text)
		}
	}
	var changeset api.Changeset
	editor.Call("tenon/changeset/get", harness.Object{"changesetId": task.ChangesetID}, &changeset)
	evidence := changeset.Evidence
	t.Log(evidence.Headline)
	if evidence.Outcome != s.want || evidence.Command != project.check || len(evidence.Warnings) > 0 ||
		names(evidence.NewFailures, project.breaks) != s.breaks || names(evidence.NewFailures, "standing") ||
		names(evidence.KnownFailures, "standing") != s.standing || !s.standing && len(evidence.KnownFailures) > 0 {
		shown, _ := json.MarshalIndent(evidence, "", "  ")
		t.Errorf("want %s from %s, and got %s", s.want, project.check, shown)
	}
}

func names(tests []api.Test, part string) bool {
	return slices.ContainsFunc(tests, func(test api.Test) bool {
		return strings.Contains(strings.ToLower(test.Name), strings.ToLower(part))
	})
}
