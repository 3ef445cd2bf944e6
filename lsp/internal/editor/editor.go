// Package editor is the server's picture of the editor at the other end: what
// it can do, which documents it has open and how it spells their URIs.
package editor

import (
	"context"
	"path/filepath"
	"sync"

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

// Editor is safe for concurrent use.
type Editor struct {
	Can   Abilities
	Rules position.Rules
	// Root is the workspace's path as the editor knows it, which may be through a symlink.
	Root string

	peer    *rpc.Peer
	buffers Buffers

	mu sync.Mutex // guards the maps and their documents
	// byFile is keyed by the path in a document's URI, and byPath by the workspace's name
	// for it. They differ in size when one file is open under two names.
	byFile, byPath map[string]*Document
}

// New reads an editor's hello. Attach must follow before any document is opened.
func New(peer *rpc.Peer, hello Hello) (*Editor, error) {
	root, err := hello.root()
	if err != nil {
		return nil, err
	}
	return &Editor{
		Can: hello.abilities(), Rules: hello.rules(), Root: root,
		peer: peer, byFile: map[string]*Document{}, byPath: map[string]*Document{},
	}, nil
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

// Call sends the editor a request.
func (e *Editor) Call(ctx context.Context, method string, params, result any) error {
	return e.peer.Call(ctx, method, params, result)
}

// Notify sends the editor a notification.
func (e *Editor) Notify(method string, params any) {
	e.peer.Notify(method, params)
}

// Inform shows the person a message.
func (e *Editor) Inform(message string) {
	e.show(protocol.MessageTypeInfo, message)
}

// Warn shows the person a problem.
func (e *Editor) Warn(message string) {
	e.show(protocol.MessageTypeWarning, message)
}

func (e *Editor) show(level protocol.MessageType, message string) {
	e.Notify(protocol.MethodWindowShowMessage, protocol.ShowMessageParams{Type: level, Message: MessagePrefix + message})
}

// MessagePrefix starts each message, since most editors don't say which server speaks.
const MessagePrefix = "Tenon: "
