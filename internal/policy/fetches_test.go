package policy

import "testing"

func TestOnlyFetches(t *testing.T) {
	for line, want := range map[string]bool{
		"go mod download": true, "cd api && go build ./... 2>&1 | tail -5": true, "./mvnw -B test >/tmp/log": true,
		"sed -i s/1.0/1.1/ go.mod && go mod tidy | tee log": true, "python3 -m pytest": true, "ls ~/.m2; cargo fetch": true,
		"go mod download && sed -i s/a/b/ ~/go/pkg/mod/x/a.go": false, "cd ~/.cargo && sed -i s/a/b/ lib.rs": false,
		"cargo fetch; echo x > $CARGO_HOME/a": false, "cd $(go env GOMODCACHE) && cp a b": false,
		"curl -o ~/.cache/model https://example.com": false, "python3 patch.py": false,
		"sh -c 'cp a /root/.m2/a'": false,
	} {
		if Parse(line).OnlyFetches() != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}
