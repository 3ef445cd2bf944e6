package editor

import (
	"path/filepath"

	"go.lsp.dev/protocol"

	"tenon/internal/api"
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
	// These are a plugin's: it answers tenon/approve, draws the review itself, offers the installs that an apply
	// names, and answers tenon/save.
	Approve, Review, Installs, Save bool
	// Unattended says that nobody is watching, and AskOthersFirst that a person is better asked in another client.
	Unattended, AskOthersFirst bool
	// Omit lists the parts of a changeset that it doesn't read.
	Omit []api.Part

	ApplyEdit, MessageRequests, Progress, CodeActions, LensRefresh bool

	// RootsEachFile is set for Helix, which finds a root for each file that it opens.
	RootsEachFile bool
}

// Root is the project's path as the editor knows it.
func (h Hello) Root() (string, error) {
	location := h.RootURI
	if len(h.WorkspaceFolders) > 0 {
		location = h.WorkspaceFolders[0].URI
	}
	if location == "" && filepath.IsAbs(h.RootPath) {
		return filepath.Clean(h.RootPath), nil
	} else if location == "" {
		return "", rpc.InvalidParams("Tenon needs a project folder, and the editor named none. " +
			"Open a folder, or set rootUri.")
	}
	root, ok := FilePath(location)
	if !ok {
		return "", rpc.InvalidParams("Tenon needs a local project folder, and %.200q is not a file: URI.", location)
	}
	return root, nil
}

func (h Hello) abilities() Abilities {
	var omit []api.Part
	for _, name := range h.names("experimental", "tenon", "omit") {
		omit = append(omit, api.Part(name))
	}
	return Abilities{
		Omit:            omit,
		Save:            h.capability("experimental", "tenon", "save") == true,
		Unattended:      h.capability("experimental", "tenon", "unattended") == true,
		AskOthersFirst:  h.capability("experimental", "tenon", "askOthersFirst") == true,
		ApplyEdit:       h.capability("workspace", "applyEdit") == true,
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
	for _, name := range h.names("general", "positionEncodings") {
		offered = append(offered, protocol.PositionEncodingKind(name))
	}
	return position.Rules{
		Encoding:     position.Negotiate(offered),
		LineFeedOnly: h.ClientInfo.Name == "Neovim" || h.ClientInfo.Name == "helix",
	}
}

// names reads a capability that is a list of strings.
func (h Hello) names(path ...string) (names []string) {
	values, _ := h.capability(path...).([]any)
	for _, value := range values {
		if name, ok := value.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

func (h Hello) capability(path ...string) any {
	value := h.Capabilities
	for _, name := range path {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}
