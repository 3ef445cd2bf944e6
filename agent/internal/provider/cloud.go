package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// The clouds are reached with a key or a token, like any other server. The SDKs' packages for them are not linked:
// they find credentials in the process's environment, by running programs and at metadata addresses, none of which
// Tenon may do for a client, and they slow the start of every command.

func (e endpoint) isAzure() bool {
	return strings.Contains(e.host, ".azure.") || e.vendor == "openai" && strings.Contains(e.query, "api-version=")
}

func (e endpoint) isBedrock() bool {
	return strings.HasSuffix(e.host, ".api.aws")
}

func (e endpoint) isVertex() bool {
	return strings.HasSuffix(strings.TrimRight(e.baseURL, "/"), "/publishers/anthropic")
}

// toVertex moves the model's name into the path, and the API's version into the body.
func (e endpoint) toVertex(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	version, _ := json.Marshal(request.Header.Get("Anthropic-Version")) // a string always encodes
	body = fmt.Appendf(nil, `{"anthropic_version":%s,%s`, version, bytes.TrimPrefix(body, []byte("{")))
	request.Header.Del("Anthropic-Version")
	request.URL.Path = strings.TrimSuffix(request.URL.Path, "v1/messages") + "models/" + e.model + ":streamRawPredict"
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return next(request)
}
