package container

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tenon/internal/gitrepo"
	"tenon/internal/plaintext"
)

// devContainerImage is the first image that a devcontainer.json in the folders names. If none does, the error says
// what is wrong with the first such file.
func devContainerImage(folders ...string) (_ string, problem error) {
	for _, dir := range folders {
		names := []string{".devcontainer/devcontainer.json", ".devcontainer.json"}
		entries, _ := os.ReadDir(filepath.Join(dir, ".devcontainer")) // most projects have none
		for _, entry := range entries {
			names = append(names, filepath.Join(".devcontainer", entry.Name(), "devcontainer.json"))
		}
		for _, name := range names {
			data := gitrepo.ReadSmall(filepath.Join(dir, name))
			if data == nil {
				continue
			}
			image, err := imageIn(data)
			if err == nil {
				return image, nil
			}
			problem = cmp.Or(problem, fmt.Errorf("%s gives none: %w", name, err))
		}
	}
	return "", problem
}

func imageIn(devContainer []byte) (string, error) {
	var file struct{ Image string }
	switch err := plaintext.DecodeJSON(devContainer, &file); {
	case err != nil:
		return "", err
	case file.Image == "":
		return "", errors.New(`it has no "image", and Tenon builds none from a Dockerfile`)
	case !imageName.MatchString(file.Image):
		return "", fmt.Errorf("%.200q is no name of an image", file.Image)
	}
	return file.Image, nil
}
