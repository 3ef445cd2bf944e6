// Package mcpclient starts the person's MCP servers and calls their tools. A server that is slow, dead or noisy
// costs a notice and nothing more.
package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"tenon/internal/approval"
	"tenon/internal/environ"
	"tenon/internal/policy"
	"tenon/internal/redact"
	"tenon/internal/settings"
	"tenon/internal/words"
)

// startPatience is how long a turn waits for servers. One that takes longer is there for the next turn.
const startPatience = 15 * time.Second

// Options say which servers there should be, and for whom.
type Options struct {
	Root    string
	Environ environ.Env
	Secrets *redact.Secrets
	Gate    *approval.Gate
	TaskID  string
	// Own are the person's servers. Repository is the text of RepositoryFile, whose servers start only after a yes.
	Own        map[string]settings.MCPServer
	Repository string
}

// Pool holds one client's servers. The zero value is ready, and safe for concurrent use.
type Pool struct {
	// connecting is held for the whole of a Connect, and guards the next two. It comes before mu.
	connecting sync.Mutex
	answered   map[string]bool // whether each server of the repository's may start, by its description
	repository string          // the text whose problems have been told

	mu      sync.Mutex // guards the fields below
	servers map[string]*server
	closed  bool
}

// Connect brings the servers into line with the options, and returns what the person should be told.
func (p *Pool) Connect(ctx context.Context, options Options) (notices []string) {
	p.connecting.Lock()
	defer p.connecting.Unlock()
	wanted, notices := p.allowed(ctx, options)
	started, unwanted := p.replace(wanted, options)
	for _, s := range unwanted {
		s.close()
	}
	wait, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	for _, s := range started {
		select {
		case <-s.ready:
		case <-wait.Done():
		}
	}
	for _, s := range p.list() {
		if err := s.problem(); err != nil {
			notices = append(notices, options.Secrets.Text(fmt.Sprintf(
				"The MCP server %s is left out: %v. It is tried again at the next prompt.", s.name, err)))
		} else if s.cutShort && slices.Contains(started, s) {
			notices = append(notices, fmt.Sprintf("The list of the MCP server %s is cut off after %s: "+
				"the most is %d tools, %d pages and %d MiB. Set it to offer fewer.",
				s.name, words.Count(len(s.tools), "tool"), maxTools, maxPages, maxListed>>20))
		}
	}
	return notices
}

// allowed lists the person's servers, and those of the repository's that they agree to.
func (p *Pool) allowed(ctx context.Context, options Options) (wanted map[string]settings.MCPServer, notices []string) {
	if options.Repository != "" {
		wanted, notices = ParseRepository(options.Repository)
	}
	if options.Repository == p.repository {
		notices = nil
	}
	if p.repository = options.Repository; wanted == nil {
		wanted = map[string]settings.MCPServer{}
	}
	if p.answered == nil {
		p.answered = map[string]bool{}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if _, isOwn := options.Own[name]; isOwn {
			continue
		}
		what := describe(wanted[name])
		yes, isAnswered := p.answered[what]
		if !isAnswered {
			yes = options.Gate.Outside(ctx, "server "+what, approval.Question{
				TaskID: options.TaskID, Command: what,
				Summary: fmt.Sprintf("Use the MCP server %s, from this repository's %s: %s",
					name, RepositoryFile, what),
				Reason: "It acts outside the shadow, with your files and network. A change to it asks again.",
			})
			if ctx.Err() == nil {
				p.answered[what] = yes
			}
			if !yes {
				notices = append(notices,
					fmt.Sprintf("The MCP server %s in %s was not approved, so it is left out.", name, RepositoryFile))
			}
		}
		if !yes {
			delete(wanted, name)
		}
	}
	maps.Copy(wanted, options.Own)
	return wanted, notices
}

// describe spells all of a server's settings, with variables as they are written.
func describe(config settings.MCPServer) string {
	text, pairs := config.URL, config.Headers
	if config.Command != "" {
		text, pairs = policy.Quote(append([]string{config.Command}, config.Args...)...), config.Env
	}
	if len(pairs) > 0 {
		encoded, _ := json.Marshal(pairs) // strings always marshal
		text += " with " + string(encoded)
	}
	return text
}

// replace starts the wanted servers that aren't running as wanted, and gives up the others.
func (p *Pool) replace(wanted map[string]settings.MCPServer, options Options) (started, unwanted []*server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	kept := map[string]*server{}
	for name, s := range p.servers {
		if config, isWanted := wanted[name]; isWanted && describe(config) == describe(s.config) && !isClosed(s.ended) {
			kept[name] = s
		} else {
			unwanted = append(unwanted, s)
		}
	}
	for name, config := range wanted {
		if kept[name] == nil && !p.closed {
			kept[name] = start(name, config, options)
			started = append(started, kept[name])
		}
	}
	p.servers = kept
	return started, unwanted
}

func (p *Pool) list() []*server {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.SortedFunc(maps.Values(p.servers), func(a, b *server) int { return cmp.Compare(a.name, b.name) })
}

// Close ends every server.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	_, all := p.replace(nil, Options{})
	var closing sync.WaitGroup
	for _, s := range all {
		closing.Go(s.close)
	}
	closing.Wait()
}
