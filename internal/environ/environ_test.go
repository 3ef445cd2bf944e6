package environ

import (
	"slices"
	"testing"
)

func TestOnlyNilFallsBackToTheProcess(t *testing.T) {
	t.Setenv("TENON_SIDE", "process")
	for want, env := range map[string]Env{"process": nil, "": {}, "b=c": {"TENON_SIDE=a", "TENON_SIDE=b=c"}} {
		if got := env.Get("TENON_SIDE"); got != want {
			t.Errorf("%q gives %q, want %q", env, got, want)
		}
		if inherits := slices.Contains(env.List(), "TENON_SIDE=process"); inherits != (env == nil) {
			t.Errorf("%q lists the process's variable: %v", env, inherits)
		}
	}
}
