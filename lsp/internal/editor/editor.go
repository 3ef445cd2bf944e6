// Package editor is the server's picture of the editor at the other end: what
// it can do, which documents it has open and how it spells their URIs.
package editor

import (
	"context"
	"sync"

	"go.lsp.dev/protocol"

	"tenon/lsp/internal/position"
	"tenon/lsp/internal/rpc"
)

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
	root, err := hello.Root()
	if err != nil {
		return nil, err
	}
	return &Editor{
		Can: hello.abilities(), Rules: hello.rules(), Root: root,
		peer: peer, byFile: map[string]*Document{}, byPath: map[string]*Document{},
	}, nil
}

// IsEditor is false for a script, which has no files open and can't edit any.
func (e *Editor) IsEditor() bool {
	return e.Can.ApplyEdit || len(e.OpenPaths()) > 0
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
	e.Notify(protocol.MethodWindowShowMessage,
		protocol.ShowMessageParams{Type: level, Message: MessagePrefix + message})
}

// MessagePrefix starts each message, since most editors don't say which server speaks.
const MessagePrefix = "Tenon: "
