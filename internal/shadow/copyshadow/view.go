package copyshadow

import (
	"context"
	"path/filepath"
	"slices"

	"tenon/internal/paths"
	"tenon/internal/shadow"
	"tenon/internal/shadow/copyshadow/mirror"
	"tenon/internal/shadow/copyshadow/track"
)

// viewOf says what the main copy should hold for a run's inputs.
func (s *copyShadow) viewOf(ctx context.Context, inputs *shadow.RunInputs) (mirror.View, error) {
	sorter, err := inputs.Sorter(ctx, s.main.has)
	if err != nil {
		return mirror.View{}, err
	}
	view := mirror.View{Overrides: slices.Clone(inputs.Overrides), Withheld: withheldIn(inputs),
		Installs: inputs.Installed}
	for i, content := range view.Overrides {
		view.Overrides[i].Path = inputs.FromRoot(content.Path)
	}
	view.Generated = func(name string) bool {
		destination := sorter.Destination(name, false)
		return destination == shadow.ShadowOnly || destination == shadow.InGit
	}
	for _, name := range slices.Concat(inOnlyOne(s.withheld, inputs.Withheld), inOnlyOne(s.exposed, inputs.Exposed)) {
		s.main.tree.ResetTree(inputs.FromRoot(name))
	}
	s.withheld, s.exposed = inputs.Withheld, inputs.Exposed
	view.Hint = s.hintFrom(inputs)
	return view, nil
}

// hintFrom passes on what the file table has just found, so that a walk of the real tree needn't find it again.
func (s *copyShadow) hintFrom(inputs *shadow.RunInputs) track.Hint {
	hint := track.Hint{Follows: func(name string) bool {
		inRoot, isInRoot := inputs.ToRoot(name)
		return isInRoot && inputs.Files.Lookup(inRoot) != nil
	}}
	if s.files != nil {
		for _, name := range inputs.Files.Since(s.files) {
			hint.Changed = append(hint.Changed, inputs.FromRoot(name))
		}
	}
	s.files = inputs.Files
	return hint
}

// viewOfFork adds nothing to the main copy, which already holds the view.
func viewOfFork(main mirror.View) mirror.View {
	return mirror.View{Withheld: func(string) bool { return false }, Generated: main.Generated}
}

// has reports whether the copy has a path, or had it before a command deleted it.
func (s *site) has(name string) bool {
	return s.tree.InCopy(name).Exists() || s.tree.InSource(name).Exists()
}

func withheldIn(inputs *shadow.RunInputs) func(name string) bool {
	var secrets []string // there are some only if the project is, say, the home folder
	for _, secret := range slices.Concat(inputs.Hidden, shadow.Credentials(inputs.Env)) {
		if name, inside := paths.Within(inputs.Top, secret); inside {
			secrets = append(secrets, name)
		}
	}
	return func(name string) bool {
		if slices.ContainsFunc(secrets, func(secret string) bool { return paths.Contains(secret, name) }) {
			return true
		}
		judged, isInRoot := inputs.ToRoot(name)
		if !isInRoot { // the rest of the repository has .env files too
			judged = name
		}
		return inputs.Workspace.Private(judged) && !paths.Contains(name, inputs.FromRoot(".")) &&
			!slices.ContainsFunc(inputs.Exposed, func(exposed string) bool {
				exposed = inputs.FromRoot(exposed)
				return paths.Contains(exposed, name) || paths.Contains(name, exposed)
			})
	}
}

// isNeverCopied names the real folders that aren't even looked into. The copy itself may lie in one.
func (s *copyShadow) isNeverCopied(dir string) bool {
	return slices.Contains(s.layout.Hidden, dir) || !s.forMounting && filepath.Base(dir) == "objects" &&
		dir == s.realObjects()
}

func inOnlyOne(a, b []string) []string {
	if slices.Equal(a, b) {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(a, b), func(name string) bool {
		return slices.Contains(a, name) && slices.Contains(b, name)
	})
}
