package session

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"unicode/utf8"

	"tenon/internal/api"
	"tenon/internal/picture"
)

// AttachFile attaches a file to a prompt. One that the server couldn't open, such as a shell's <(…), is read here.
func AttachFile(path string) (api.Location, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return api.Location{}, err
	}
	file, err := os.Open(absolute)
	if err != nil {
		return api.Location{}, fmt.Errorf("%s can't be attached: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return api.Location{}, err
	case info.IsDir():
		return api.Location{}, fmt.Errorf("%s is a folder; attach the files in it, or name it in the prompt", path)
	case !info.Mode().IsRegular() || filepath.Dir(absolute) == "/dev" || filepath.Dir(absolute) == "/dev/fd":
		return AttachContent(path, file)
	}
	return api.Location{URI: (&url.URL{Scheme: "file", Path: absolute}).String()}, nil
}

// AttachContent attaches text or an image that is in no file.
func AttachContent(name string, source io.Reader) (api.Location, error) {
	content, err := io.ReadAll(io.LimitReader(source, picture.MaxBytes+1))
	mediaType := "text/plain"
	switch {
	case err != nil:
		return api.Location{}, fmt.Errorf("%s can't be attached: %w", name, err)
	case len(content) == 0:
		return api.Location{}, fmt.Errorf("%s is empty, so there is nothing to attach", name)
	case len(content) > picture.MaxBytes:
		return api.Location{}, fmt.Errorf("%s is larger than %d MiB; attach a part of it", name, picture.MaxBytes>>20)
	case picture.Is(content):
		mediaType = http.DetectContentType(content)
	case bytes.IndexByte(content, 0) >= 0:
		return api.Location{}, fmt.Errorf("%s is neither text nor a PNG, JPEG, GIF or WebP image", name)
	default:
		content = bytes.ToValidUTF8(content, []byte(string(utf8.RuneError)))
	}
	uri := "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(content)
	return api.Location{Name: name, URI: uri}, nil
}
