package copyshadow

import (
	"context"
	"path/filepath"
	"slices"

	"tenon/tools/internal/shadow"
	"tenon/tools/internal/shadow/copyshadow/internal/mirror"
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
	view.Origin = func(name string) mirror.Origin {
		switch sorter.Fate(name, false) {
		case shadow.Kept, shadow.InGit:
			return mirror.Generated
		case shadow.AboveRoot: // where the ignore rules aren't known
			return mirror.Unknown
		}
		return mirror.Authored
	}
	for _, name := range slices.Concat(inOnlyOne(s.withheld, scene.Withheld), inOnlyOne(s.exposed, scene.Exposed)) {
		s.main.tree.ResetTree(scene.FromRoot(name))
	}
	s.withheld, s.exposed = scene.Withheld, scene.Exposed
	return view, nil
}

// viewOfFork adds nothing to the main copy, which already holds the view.
func viewOfFork(main mirror.View) mirror.View {
	return mirror.View{Withheld: func(string) bool { return false }, Origin: main.Origin}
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
		inRoot, isInRoot := scene.ToRoot(name)
		if !isInRoot { // the rest of the repository has .env files too
			return !shadow.Contains(name, scene.FromRoot(".")) && scene.Workspace.Private(name)
		}
		return scene.Workspace.Private(inRoot) && !slices.ContainsFunc(scene.Exposed, func(exposed string) bool {
			return shadow.Contains(exposed, inRoot) || shadow.Contains(inRoot, exposed)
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
