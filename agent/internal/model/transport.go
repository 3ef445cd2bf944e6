package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const maxWholeBody = 32 << 20

// HTTPClient carries the SDKs' requests. It turns every status but success into a *Refusal, since the SDKs
// lose the message of any server that words errors its own way, and it keeps the stall timer informed.
type HTTPClient struct {
	Network *Network
	// Query is that of the base URL, which the SDKs drop.
	Query string
}

// Do sends a request whose answer should be a stream of events.
func (c HTTPClient) Do(request *http.Request) (*http.Response, error) {
	request.URL.RawQuery = cmp.Or(request.URL.RawQuery, c.Query)
	response, err := c.Network.Send(request)
	if err != nil {
		return nil, err
	}
	body := &watchedBody{ReadCloser: response.Body}
	body.alive, _ = request.Context().Value(aliveKey{}).(func())
	kind := response.Header.Get("Content-Type")
	if response.StatusCode >= http.StatusMultipleChoices ||
		strings.Contains(kind, "application/json") || strings.Contains(kind, "html") {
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
		refusal.RetryAfter = cmp.Or(retryAfter(response.Header), refusal.RetryAfter)
		return nil, refusal
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, &Refusal{
			Status:  response.StatusCode,
			Message: fmt.Sprintf("the server redirects to %q", response.Header.Get("Location")),
		}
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
