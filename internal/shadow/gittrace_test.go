package shadow

import (
	"strings"
	"testing"
)

// Commands share the trace's file, so one that is killed leaves half a line in it.
func FuzzADiscardIsFoundAfterAnyTrace(f *testing.F) {
	const stash = `{"event":"start","sid":"last","argv":["git","stash"]}` + "\n" +
		`{"event":"cmd_name","sid":"last","name":"stash"}` + "\n"
	f.Add(`{"event":"def_repo","sid":"1","worktree":"/a"}` + "\n" + `{"event":"start","sid":"1","argv":["git"`)
	f.Fuzz(func(t *testing.T, trace string) {
		var use gitUse
		for _, process := range processesIn(strings.NewReader(trace + "\n" + stash)) {
			use.add(process.Name, strings.Join(process.Argv, " "))
		}
		if !use.stashed {
			t.Errorf("it finds %+v", use)
		}
	})
}
