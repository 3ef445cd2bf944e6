package mcpclient

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/http/httpproxy"

	"tenon/internal/runner"
)

// maxMessage is the size of the largest message that a server may send.
const maxMessage = 16 << 20

var variable = regexp.MustCompile(`\$\{(\w+)(?::-([^}]*))?\}`)

// expand fills in ${NAME} and ${NAME:-default}.
func (o Options) expand(text string) string {
	return variable.ReplaceAllStringFunc(text, func(found string) string {
		match := variable.FindStringSubmatch(found)
		value := o.Environ.Get(match[1])
		o.Secrets.AddEnv([]string{match[1] + "=" + value})
		return cmp.Or(value, match[2])
	})
}

// transport starts the server's program, if it has one. Calling stop ends that.
func (s *server) transport(o Options) (_ mcp.Transport, stop func() error, _ error) {
	if s.config.URL != "" {
		transport, err := s.httpTransport(o)
		return transport, func() error { return nil }, err
	}
	args, set := []string{o.expand(s.config.Command)}, map[string]string{}
	for _, arg := range s.config.Args {
		args = append(args, o.expand(arg))
	}
	for name, value := range s.config.Env {
		set[name] = o.expand(value)
	}
	env := runner.EnvironmentOf(o.Environ, nil, set)
	o.Secrets.AddEnv(env)
	program, err := runner.StartPiped(runner.Command{Args: args, Dir: o.Root, Env: env, Stderr: &s.stderr})
	if err != nil {
		return nil, nil, err
	}
	transport := &mcp.IOTransport{Reader: onlyMessages(program), Writer: closer{program}, MaxLineLength: maxMessage}
	return transport, program.Close, nil
}

type closer struct{ *runner.Piped }

func (c closer) Close() error { return c.Piped.Close() }

// onlyMessages drops the log lines that some servers print among their messages.
func onlyMessages(output io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		lines := bufio.NewScanner(output)
		for lines.Buffer(nil, maxMessage); lines.Scan(); {
			var message struct{ JSONRPC string }
			if json.Unmarshal(lines.Bytes(), &message) != nil || message.JSONRPC == "" {
				continue
			}
			if _, err := writer.Write(append(bytes.Clone(bytes.TrimSpace(lines.Bytes())), '\n')); err != nil {
				return
			}
		}
		writer.CloseWithError(lines.Err())
	}()
	return reader
}

func (s *server) httpTransport(o Options) (mcp.Transport, error) {
	address, err := url.Parse(o.expand(s.config.URL))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("its url must start with http:// or https://")
	}
	setting := func(name string) string { return cmp.Or(o.Environ.Get(name), o.Environ.Get(strings.ToLower(name))) }
	proxies := httpproxy.Config{HTTPProxy: setting("HTTP_PROXY"), HTTPSProxy: setting("HTTPS_PROXY"), NoProxy: setting("NO_PROXY")}
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.Proxy = func(request *http.Request) (*url.URL, error) { return proxies.ProxyFunc()(request.URL) }
	added := withHeaders{base, http.Header{}}
	for name, value := range s.config.Headers {
		added.headers.Set(name, o.expand(value))
		o.Secrets.AddEnv([]string{strings.Replace(strings.ToLower(name), "authorization", "auth", 1) + "=" + added.headers.Get(name)})
	}
	// The SDK follows no redirect to another origin, so the headers stay with this one.
	return &mcp.StreamableClientTransport{
		Endpoint: address.String(), HTTPClient: &http.Client{Transport: added},
		DisableStandaloneSSE: true, MaxEventSize: maxMessage,
	}, nil
}

type withHeaders struct {
	base    http.RoundTripper
	headers http.Header
}

func (w withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, values := range w.headers {
		request.Header[name] = values
	}
	response, err := w.base.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, 2*maxMessage)
	}
	return response, err
}

// tail keeps the end of what a server logs, which is where it says why it stopped.
type tail struct {
	mu   sync.Mutex // guards kept
	kept []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const most = 2 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data[max(0, len(data)-most):]...)
	t.kept = t.kept[max(0, len(t.kept)-most):]
	return len(data), nil
}

func (t *tail) lastLine() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.kept), ""))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
