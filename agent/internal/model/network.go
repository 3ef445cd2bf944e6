package model

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/net/http/httpproxy"

	"tenon/internal/environ"
)

// Network reaches models' servers with one client's proxies and certificates.
type Network struct {
	transport *http.Transport
	// prepare loads the certificates, which a client that never calls a model shouldn't wait for.
	prepare func()
}

// NewNetwork reads the variables that Go itself would, but from env.
func NewNetwork(env environ.Env) *Network {
	either := func(upper, lower string) string {
		if value := env.Get(upper); value != "" {
			return value
		}
		return env.Get(lower)
	}
	proxies := httpproxy.Config{
		HTTPProxy: either("HTTP_PROXY", "http_proxy"), HTTPSProxy: either("HTTPS_PROXY", "https_proxy"),
		NoProxy: either("NO_PROXY", "no_proxy"),
	}
	proxy, transport := proxies.ProxyFunc(), http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(request *http.Request) (*url.URL, error) { return proxy(request.URL) }
	return &Network{transport, sync.OnceFunc(func() {
		if roots := certificates(env); roots != nil {
			transport.TLSClientConfig = &tls.Config{RootCAs: roots, NextProtos: []string{"h2", "http/1.1"}}
		}
	})}
}

// certificates are the system's and those that env names, or nil if it names none.
func certificates(env environ.Env) *x509.CertPool {
	var files []string
	for _, dir := range filepath.SplitList(env.Get("SSL_CERT_DIR")) {
		found, _ := filepath.Glob(filepath.Join(dir, "*"))
		files = append(files, found...)
	}
	if file := env.Get("SSL_CERT_FILE"); file != "" {
		files = append(files, file)
	}
	if files == nil {
		return nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, file := range files {
		data, _ := os.ReadFile(file) // one that is missing shows as an untrusted server
		roots.AppendCertsFromPEM(data)
	}
	return roots
}

// Send sends any request to a model's server. It follows no redirect, which could take a key to another host.
func (n *Network) Send(request *http.Request) (*http.Response, error) {
	n.prepare()
	// llama.cpp drops a connection just as the next request takes it, and without TLS a new one costs little.
	request.Close = request.URL.Scheme == "http"
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return (&http.Client{Transport: n.transport, CheckRedirect: stay}).Do(request)
}

// Close ends the connections that are not in use.
func (n *Network) Close() {
	n.transport.CloseIdleConnections()
}
