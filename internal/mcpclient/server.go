package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/internal/settings"
)

const (
	// startLimit allows for npx or uvx fetching the server first.
	startLimit = 2 * time.Minute
	// These bound a server's list of tools. Its first tools are used.
	maxTools  = 10_000
	maxPages  = 1000
	maxListed = 16 << 20
)

// server is one connection, from its start to its end.
type server struct {
	name   string
	config settings.MCPServer
	stderr tail
	stop   context.CancelFunc

	// ready is closed once session and tools are set, or else failure.
	ready    chan struct{}
	session  *mcp.ClientSession
	tools    []*Tool
	size     int  // of the tools' names, descriptions and schemas
	cutShort bool // its list went past a limit
	failure  error
	ended    chan struct{}
}

func start(name string, config settings.MCPServer, options Options) *server {
	life, stop := context.WithCancel(context.Background())
	s := &server{name: name, config: config, stop: stop, ready: make(chan struct{}), ended: make(chan struct{})}
	go s.run(life, options)
	return s
}

func (s *server) run(life context.Context, options Options) {
	defer close(s.ended)
	transport, stopProgram, err := s.transport(options)
	if err != nil {
		s.failure = err
		close(s.ready)
		return
	}
	defer stopProgram() //nolint:errcheck // nothing more can be done about it
	disarm := context.AfterFunc(life, func() { _ = stopProgram() })
	defer disarm()
	if s.failure = s.connect(life, transport); s.failure != nil {
		_ = stopProgram() // so that all it logged has been read
	}
	close(s.ready)
	if s.session != nil {
		context.AfterFunc(life, func() { _ = s.session.Close() })
		if s.failure != nil {
			s.stop()
		}
		_ = s.session.Wait() // problem says what the person can use
	}
}

func (s *server) connect(life context.Context, transport mcp.Transport) (err error) {
	ctx, cancel := context.WithTimeout(life, startLimit)
	defer cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: "tenon", Version: "1"},
		&mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	if s.session, err = client.Connect(ctx, transport, nil); err != nil {
		return err
	}
	return s.listTools(ctx)
}

func (s *server) listTools(ctx context.Context) error {
	var params mcp.ListToolsParams
	for range maxPages {
		page, err := s.session.ListTools(ctx, &params)
		if err != nil {
			return fmt.Errorf("it lists no tools: %w", err)
		}
		for _, listed := range page.Tools {
			t := newTool(s, listed)
			if s.cutShort = len(s.tools) == maxTools || s.size+t.size > maxListed; s.cutShort {
				return nil
			}
			s.tools, s.size = append(s.tools, t), s.size+t.size
		}
		if page.NextCursor == "" || page.NextCursor == params.Cursor {
			return nil
		}
		params = mcp.ListToolsParams{Cursor: page.NextCursor}
	}
	s.cutShort = true
	return nil
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// problem says why a server that has been started can't be used, or is nil.
func (s *server) problem() error {
	var cause error
	switch {
	case !isClosed(s.ready):
		return errors.New("it is still starting")
	case s.failure != nil:
		cause = fmt.Errorf("it did not start (%.300s)", s.failure.Error())
	case isClosed(s.ended):
		cause = errors.New("it has stopped")
	default:
		return nil
	}
	if last := s.stderr.lastLine(); last != "" {
		return fmt.Errorf("%w, and last logged %.300q", cause, last)
	}
	return cause
}

func (s *server) close() {
	s.stop()
	<-s.ended
}
