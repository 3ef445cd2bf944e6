package editor

import (
	"path/filepath"

	"go.lsp.dev/protocol"

	"tenon/lsp/internal/position"
	"tenon/lsp/internal/rpc"
)

// Hello is the part of initialize's params that Tenon reads. protocol's own
// type would refuse a client over a field that Tenon has no use for.
type Hello struct {
	ClientInfo struct {
		Name string `json:"name"`
	} `json:"clientInfo"`
	WorkspaceFolders []struct {
		URI string `json:"uri"`
	} `json:"workspaceFolders"`
	RootURI      string `json:"rootUri"`
	RootPath     string `json:"rootPath"`
	Settings     any    `json:"initializationOptions"`
	Capabilities any    `json:"capabilities"`
}

// Abilities are what the editor declared.
type Abilities struct {
	// These three are a plugin's: it answers tenon/approve, draws the review
	// itself, and offers the installs that an apply names.
	Approve, Review, Installs bool

	MessageRequests, Progress, CodeActions, LensRefresh bool

	// RootsEachFile is set for Helix, which finds a root for each file that it opens.
	RootsEachFile bool
}

func (h Hello) root() (string, error) {
	location := h.RootURI
	if len(h.WorkspaceFolders) > 0 {
		location = h.WorkspaceFolders[0].URI
	}
	if location == "" && filepath.IsAbs(h.RootPath) {
		return filepath.Clean(h.RootPath), nil
	} else if location == "" {
		return "", rpc.InvalidParams("Tenon needs a project folder, and the editor named none. Open a folder, or set rootUri.")
	}
	root, ok := FilePath(location)
	if !ok {
		return "", rpc.InvalidParams("Tenon needs a local project folder, and %.200q is not a file: URI.", location)
	}
	return root, nil
}

func (h Hello) abilities() Abilities {
	return Abilities{
		Approve:         h.capability("experimental", "tenon", "approve") == true,
		Review:          h.capability("experimental", "tenon", "review") == true,
		Installs:        h.capability("experimental", "tenon", "installs") == true,
		MessageRequests: h.capability("window", "showMessage") != nil,
		Progress:        h.capability("window", "workDoneProgress") == true,
		CodeActions:     h.capability("textDocument", "codeAction") != nil,
		LensRefresh:     h.capability("workspace", "codeLens", "refreshSupport") == true,
		RootsEachFile:   h.ClientInfo.Name == "helix",
	}
}

func (h Hello) rules() position.Rules {
	var offered []protocol.PositionEncodingKind
	names, _ := h.capability("general", "positionEncodings").([]any)
	for _, name := range names {
		if name, ok := name.(string); ok {
			offered = append(offered, protocol.PositionEncodingKind(name))
		}
	}
	return position.Rules{
		Encoding:     position.Negotiate(offered),
		LineFeedOnly: h.ClientInfo.Name == "Neovim" || h.ClientInfo.Name == "helix",
	}
}

func (h Hello) capability(path ...string) any {
	value := h.Capabilities
	for _, name := range path {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}
