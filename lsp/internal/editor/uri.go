package editor

import (
	"net/url"
	"path/filepath"
	"strings"

	"go.lsp.dev/uri"
)

// FilePath returns the clean path in a file: URI, however it is spelled. Editors
// disagree on what to escape, so "#", "?" and a stray "%" stand for themselves.
func FilePath(location string) (string, bool) {
	scheme, path, _ := strings.Cut(location, ":")
	if !strings.EqualFold(scheme, "file") {
		return "", false
	}
	if rest, hasHost := strings.CutPrefix(path, "//"); hasHost {
		host, _, _ := strings.Cut(rest, "/")
		if host != "" && !strings.EqualFold(host, "localhost") {
			return "", false
		}
		path = rest[len(host):]
	}
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	return filepath.Clean(path), filepath.IsAbs(path) && !strings.ContainsRune(path, 0)
}

// FileURI is the URI of an absolute path.
func FileURI(path string) uri.URI {
	return uri.URI((&url.URL{Scheme: "file", Path: path}).String())
}

// URI is the editor's own spelling for an open file, and for any other a URI
// under the editor's name for the root.
func (e *Editor) URI(path string) uri.URI {
	if document, ok := e.opened(path); ok {
		return document.URI
	}
	if filepath.IsAbs(path) {
		return FileURI(path)
	}
	return FileURI(filepath.Join(e.Root, path))
}

// Path is the workspace's name for the file at a URI. It is false outside the root.
func (e *Editor) Path(location string) (string, bool) {
	file, ok := FilePath(location)
	if !ok {
		return "", false
	}
	return e.buffers.BufferPath(file)
}
