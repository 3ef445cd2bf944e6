package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

const renameEverywhere = "find src -name '*.go' -exec sed -i 's/oldName/newName/' {} +"

// sources is a committed project whose files each have one line for renameEverywhere to change.
func sources(b *testing.B, count int) *harness.Project {
	files := harness.Files{}
	for n := range count {
		files[fmt.Sprintf("src/p%d/f%d.go", n/50, n)] = fmt.Sprintf("package p\n\n// step 0.\n\nvar v%d = oldName\n\n", n) +
			strings.Repeat("// A line of a source file that the change leaves as it is.\n", 50)
	}
	p := harness.NewProject(b, files)
	p.Commit()
	p.Run("sync") // so that neither side pays for writing the project
	return p
}

func BenchmarkLargeChange(b *testing.B) {
	report(b, "command-and-apply", func(b *testing.B) map[string]float64 {
		var tenon, byHand []time.Duration
		for range 3 {
			tenon, byHand = append(tenon, renameAndApply(b)), append(byHand, renameWithGit(b))
		}
		return map[string]float64{"tenon-ms": middle(tenon), "git-ms": middle(byHand), "ratio": middle(tenon) / middle(byHand)}
	})
	report(b, "one-more-edit", func(b *testing.B) map[string]float64 {
		small, large := modelsEdit(b, 3), modelsEdit(b, 3000)
		return map[string]float64{"3-files-ms": small, "3000-files-ms": large, "ratio": large / small}
	})
}

func renameAndApply(b *testing.B) time.Duration {
	p := sources(b, 3000)
	editor := p.Start(nil)
	defer editor.Close()
	editor.AwaitIndex()
	editor.OK(editor.Tool("", "bash", harness.Object{"command": "true"}))
	began := time.Now()
	changeset := editor.OK(editor.Tool("", "bash", harness.Object{"command": renameEverywhere})).Changeset.ID
	editor.OK(editor.Act("apply", changeset, nil))
	return time.Since(began)
}

// renameWithGit is the least that gives a diff to review before the files change: edit, save the diff, take it
// back, and apply it.
func renameWithGit(b *testing.B) time.Duration {
	p := sources(b, 3000)
	began := time.Now()
	p.Run("sh", "-ec", renameEverywhere+"; git diff >../patch; git apply -R ../patch; git apply ../patch")
	return time.Since(began)
}

// modelsEdit is the median milliseconds from one of a model's edits to the next, after it has changed many files.
func modelsEdit(b *testing.B, files int) float64 {
	const edits = 40
	model := agenttest.New(b, agenttest.Call("bash", agenttest.Args{"command": renameEverywhere}))
	for n := range edits {
		model.Then(agenttest.Call("str_replace", agenttest.Args{
			"path": "src/p0/f0.go", "old_str": fmt.Sprintf("step %d.", n), "new_str": fmt.Sprintf("step %d.", n+1),
		}))
	}
	model.Then(agenttest.Say("Done."))
	editor := sources(b, files).Start(model.Settings("openai"))
	defer editor.Close()
	editor.AwaitIndex()
	task := editor.StartTask(harness.Object{"prompt": "Rename it"})
	editor.Await(task, "toolResult", 1)
	var times []time.Duration
	for n := range edits {
		began := time.Now()
		if result := editor.Await(task, "toolResult", n+2); !result.OK {
			b.Fatalf("the edit failed: %+v", result)
		}
		times = append(times, time.Since(began))
	}
	return middle(times)
}
