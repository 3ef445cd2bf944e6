package policy

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var here = Place{Root: "/home/me/project", Home: "/home/me"}

// table reads a file of cases as pairs of a first word and the rest.
func table(t testing.TB, name string) (rows [][2]string) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(string(data), "\n") {
		if first, rest, _ := strings.Cut(line, " "); first != "" && first != "#" {
			rows = append(rows, [2]string{first, strings.ReplaceAll(rest, "␤", "\n")})
		}
	}
	return rows
}

func heading(name, settings string) (Place, Rules) {
	place := here
	place.Where = map[string]Where{"[overlay]": Overlay, "[network]": Overlay, "[confined]": ConfinedCopy, "[unconfined]": UnconfinedCopy}[name]
	place.Network = name == "[network]"
	list := func(key string) []string {
		if match := regexp.MustCompile(key + `=(.*?)( \w+=|$)`).FindStringSubmatch(settings); match != nil {
			return strings.Split(match[1], ",")
		}
		return nil
	}
	return place, Rules{Allow: list("allow"), Ask: list("ask"), Deny: list("deny"), Toolchain: list("toolchain")}
}

func TestVerdicts(t *testing.T) {
	names := map[Action]string{Allow: "allow", Ask: "ask", AlwaysAsk: "each", Deny: "deny"}
	var place Place
	var rules Rules
	for _, row := range table(t, "verdicts.txt") {
		if row[0][0] == '[' {
			place, rules = heading(row[0], row[1])
			continue
		}
		verdict := Parse(row[1]).Judge(place, rules)
		if names[verdict.Action] != row[0] || (verdict.Reason == "") != (verdict.Action == Allow) {
			t.Errorf("%s: %q: %s (%s), want %s", place.Way(), row[1], names[verdict.Action], verdict.Reason, row[0])
		}
	}
}

func TestIsTest(t *testing.T) {
	for _, row := range table(t, "tests.txt") {
		if got := Parse(row[1]).IsTest("grep good a.txt", here); got != (row[0] == "yes") {
			t.Errorf("%q: IsTest = %v", row[1], got)
		}
	}
	if check := "./build && ./check | tail"; !Parse(check).IsTest(check, here) || Parse("").IsTest("", here) {
		t.Error("task.check is a test however it is written, unless it is empty")
	}
}

func TestIsInstall(t *testing.T) {
	for line, want := range map[string]bool{
		"npm i left-pad": true, "cd web && pnpm --filter x add y": true, "yarn": true, "go mod download": true, "uv sync": true,
		"python3 -m venv .venv && .venv/bin/python -m pip install -r requirements.txt": true, "pip3 install -v flask": true,
		"npm test": false, "npm i -g x": false, "yarn --version": false, "yarn build": false, "echo npm install": false, "pip list": false,
	} {
		if Parse(line).IsInstall() != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestRememberedCommandsAreSpeltByMeaning(t *testing.T) {
	spell := func(line string) []string { return Parse(line).Judge(here, Rules{}).Commands }
	if a, b := spell(`touch "a"; mkdir  b`), spell(`mkdir 'b' && touch \a`); !slices.Equal(a, b) || len(a) != 2 {
		t.Errorf("%q and %q should be the same two commands", a, b)
	}
	seen := map[string]string{}
	for _, line := range []string{
		"rm a b", "rm 'a b'", "rm *", "rm '*'", "rm $x", "rm '$x'", "rm ~", "rm '~'", "A=1 rm a b", "A=2 rm a b", "rm a b > c", "rm a b < c",
		"python <<E\na\nE", "python <<E\nb\nE", "python <<'E'\nc\nE", "python <<'E'\nd\nE",
	} {
		spelt := strings.Join(spell(line), "\n")
		if other, clash := seen[spelt]; clash || spelt == "" {
			t.Errorf("%q is spelt %q, as is %q", line, spelt, other)
		}
		seen[spelt] = line
	}
}

func TestHostileSizesGetAVerdict(t *testing.T) {
	for _, line := range []string{
		strings.Repeat("x", maxLine+1), strings.Repeat("env ", 20000) + "ls", strings.Repeat("eval ", 5000) + "ls",
		"touch " + strings.Repeat("{a,b}", 60), "touch {1..999999999999}", strings.Repeat("a|", 20000) + "b",
		strings.Repeat("eval $(", 11) + strings.Repeat(")", 11), strings.Repeat("$(", 5000) + strings.Repeat(")", 5000),
	} {
		if Parse(line).Judge(here, Rules{Allow: []string{"env", "eval", "ls"}}).Action == Allow {
			t.Errorf("%.20q… was allowed", line)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, row := range slices.Concat(table(f, "verdicts.txt"), table(f, "tests.txt")) {
		f.Add(row[1])
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := Parse(text)
		line.IsTest("make test", here)
		line.IsInstall()
		for _, where := range []Where{Live, UnconfinedCopy, ConfinedCopy} {
			place := here
			place.Where = where
			line.Judge(place, Rules{Allow: []string{"echo"}, Deny: []string{"git push"}, Toolchain: []string{"make"}})
		}
		if quoted := Parse("echo " + Quote(text)); quoted.unresolved == "" && quoted.commands[0].words[1].text != text {
			t.Errorf("Quote(%q) reads back as %q", text, quoted.commands[0].words[1].text)
		}
	})
}
