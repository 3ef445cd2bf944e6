package copyshadow

import (
	"context"
	"path/filepath"
	"slices"

	"tenon/internal/shadow"
	"tenon/internal/shadow/copyshadow/mirror"
)

// viewOf says what the main copy should hold for a scene.
func (s *copyShadow) viewOf(ctx context.Context, scene *shadow.Scene) (mirror.View, error) {
	sorter, err := scene.Sorter(ctx, s.main.has)
	if err != nil {
		return mirror.View{}, err
	}
	view := mirror.View{Overrides: slices.Clone(scene.Overrides), Withheld: withheldIn(scene)}
	for i, content := range view.Overrides {
		view.Overrides[i].Path = scene.FromRoot(content.Path)
	}
	view.Generated = func(name string) bool {
		fate := sorter.Fate(name, false)
		return fate == shadow.Kept || fate == shadow.InGit
	}
	for _, name := range slices.Concat(inOnlyOne(s.withheld, scene.Withheld), inOnlyOne(s.exposed, scene.Exposed)) {
		s.main.tree.ResetTree(scene.FromRoot(name))
	}
	s.withheld, s.exposed = scene.Withheld, scene.Exposed
	return view, nil
}

// viewOfFork adds nothing to the main copy, which already holds the view.
func viewOfFork(main mirror.View) mirror.View {
	return mirror.View{Withheld: func(string) bool { return false }, Generated: main.Generated}
}

// has reports whether the copy has a path, or had it before a command deleted it.
func (s *site) has(name string) bool {
	return s.tree.InCopy(name).Exists() || s.tree.InSource(name).Exists()
}

func withheldIn(scene *shadow.Scene) func(name string) bool {
	var secrets []string // there are some only if the project is, say, the home folder
	for _, secret := range slices.Concat(scene.Hidden, shadow.Credentials(scene.Env)) {
		if name, inside := shadow.Within(scene.Top, secret); inside {
			secrets = append(secrets, name)
		}
	}
	return func(name string) bool {
		if slices.ContainsFunc(secrets, func(secret string) bool { return shadow.Contains(secret, name) }) {
			return true
		}
		judged, isInRoot := scene.ToRoot(name)
		if !isInRoot { // the rest of the repository has .env files too
			judged = name
		}
		return scene.Workspace.Private(judged) && !shadow.Contains(name, scene.FromRoot(".")) &&
			!slices.ContainsFunc(scene.Exposed, func(exposed string) bool {
				exposed = scene.FromRoot(exposed)
				return shadow.Contains(exposed, name) || shadow.Contains(name, exposed)
			})
	}
}

// isNeverCopied names the real folders that aren't even looked into. The copy itself may lie in one.
func (s *copyShadow) isNeverCopied(dir string) bool {
	return slices.Contains(s.layout.Hidden, dir) || filepath.Base(dir) == "objects" && dir == s.realObjects()
}

func inOnlyOne(a, b []string) []string {
	if slices.Equal(a, b) {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(a, b), func(name string) bool { return slices.Contains(a, name) && slices.Contains(b, name) })
}
