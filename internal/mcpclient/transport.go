package mcpclient

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/http/httpproxy"

	"tenon/internal/lazy"
	"tenon/internal/rpcline"
	"tenon/internal/runner"
)

// maxMessage is the size of the largest message that a server may send.
const maxMessage = 16 << 20

var variable = lazy.Regexp(`\$\{(?:env:)?(\w+)(?::-([^}]*))?\}`)

// expand fills in ${NAME} and ${NAME:-default}, and VS Code's ${env:NAME} and ${workspaceFolder}.
func (o Options) expand(text string) string {
	return variable().ReplaceAllStringFunc(text, func(found string) string {
		match := variable().FindStringSubmatch(found)
		if match[1] == "workspaceFolder" {
			return o.Root
		}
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
	messages := io.NopCloser(rpcline.FromServer(program, maxMessage))
	return &mcp.IOTransport{Reader: messages, Writer: closer{program}, MaxLineLength: maxMessage}, program.Close, nil
}

// closer makes a method of the program's Close.
type closer struct{ *runner.Piped }

func (c closer) Close() error { return c.Piped.Close() }

func (s *server) httpTransport(o Options) (mcp.Transport, error) {
	address, err := url.Parse(o.expand(s.config.URL))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("its url must start with http:// or https://")
	}
	setting := func(name string) string { return cmp.Or(o.Environ.Get(name), o.Environ.Get(strings.ToLower(name))) }
	proxies := httpproxy.Config{
		HTTPProxy: setting("HTTP_PROXY"), HTTPSProxy: setting("HTTPS_PROXY"), NoProxy: setting("NO_PROXY"),
	}
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.Proxy = func(request *http.Request) (*url.URL, error) { return proxies.ProxyFunc()(request.URL) }
	added := withHeaders{base, http.Header{}}
	for name, value := range s.config.Headers {
		added.headers.Set(name, o.expand(value))
		asVariable := strings.Replace(strings.ToLower(name), "authorization", "auth", 1)
		o.Secrets.AddEnv([]string{asVariable + "=" + added.headers.Get(name)})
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
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusUnauthorized {
		response.Body.Close()
		return nil, errors.New("it wants a login, which Tenon can't do: give it a valid token in its headers")
	}
	response.Body = http.MaxBytesReader(nil, response.Body, 2*maxMessage)
	return response, nil
}
