package model

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const maxWholeBody = 32 << 20

// HTTPClient carries the SDKs' requests. It turns every status but success into a *Refusal, since the SDKs
// lose the message of any server that words errors its own way, and it keeps the stall timer informed.
type HTTPClient struct{}

// direct follows no redirect: Go would pass an x-api-key header on to the new host.
var direct = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Send sends any request to a model's server.
func Send(request *http.Request) (*http.Response, error) {
	// llama.cpp drops a connection just as the next request takes it, and without TLS a new one costs little.
	request.Close = request.URL.Scheme == "http"
	return direct.Do(request)
}

// Do sends a request whose answer should be a stream of events.
func (HTTPClient) Do(request *http.Request) (*http.Response, error) {
	response, err := Send(request)
	if err != nil {
		return nil, err
	}
	body := &watchedBody{ReadCloser: response.Body}
	body.alive, _ = request.Context().Value(aliveKey{}).(func())
	kind := response.Header.Get("Content-Type")
	if response.StatusCode >= http.StatusMultipleChoices || strings.Contains(kind, "application/json") || strings.Contains(kind, "html") {
		defer body.Close()
		return wholeResponse(response, body)
	}
	// The SDKs drop a last event that has no blank line after it.
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(body, strings.NewReader("\n\n")), body}
	return response, nil
}

// wholeResponse deals with an answer that isn't labelled as a stream.
func wholeResponse(response *http.Response, body io.Reader) (*http.Response, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxWholeBody))
	var oneLine bytes.Buffer
	switch {
	case response.StatusCode >= http.StatusBadRequest:
		refusal := ParseRefusal(response.StatusCode, data)
		refusal.RetryAfter = retryAfter(response.Header)
		return nil, refusal
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, &Refusal{Status: response.StatusCode, Message: fmt.Sprintf("the server redirects to %q", response.Header.Get("Location"))}
	case err != nil:
		return nil, err
	case json.Compact(&oneLine, data) == nil:
		// A server that doesn't stream sends a whole reply, or an error, which reads as a stream of one event.
		event := "message"
		var envelope struct{ Error any }
		if json.Unmarshal(data, &envelope) == nil && envelope.Error != nil {
			event = "error"
		}
		data = fmt.Appendf(nil, "event: %s\ndata: %s", event, oneLine.Bytes())
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")):
		return nil, &Refusal{Status: response.StatusCode, Message: "the server answered with a web page"}
	}
	response.Body = io.NopCloser(bytes.NewReader(append(data, "\n\n"...)))
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	alive func()
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if n > 0 && b.alive != nil {
		b.alive()
	}
	return n, err
}

type aliveKey struct{}

// stallError is how long a server sent nothing.
type stallError time.Duration

func (e stallError) Error() string {
	return fmt.Sprintf("the reply stalled for %v", time.Duration(e))
}

// untilStall returns a context that ends with a stallError once a request made with it has received nothing for so long.
func untilStall(ctx context.Context, patience time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(patience, func() { cancel(stallError(patience)) })
	return context.WithValue(ctx, aliveKey{}, func() { timer.Reset(patience) }), func() {
		timer.Stop()
		cancel(nil)
	}
}
