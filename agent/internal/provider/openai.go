package provider

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"tenon/agent/internal/model"
	"tenon/internal/picture"
)

// The APIs of the provider "openai".
const (
	chatAPI      = "chat"
	responsesAPI = "responses"
)

var openaiVendor = vendor{
	name: "openai", host: "api.openai.com", path: "/v1", keyEnv: "OPENAI_API_KEY", urlEnv: "OPENAI_BASE_URL",
	model: openai.ChatModelGPT6_1Sol, family: "gpt-", speak: speakOpenAI,
}

func speakOpenAI(ctx context.Context, x *exchange) (model.Reply, error) {
	if x.api == responsesAPI || x.api == "" && (x.hosted || x.needs(needsResponses)) {
		return x.respond(ctx)
	}
	return x.chat(ctx)
}

// openaiOptions ask for a stream, and put the answer in response. The SDK's typed streams end with an error at
// an empty keep-alive, and know only OpenAI's own fields, so only its decoder is used.
func (e endpoint) openaiOptions(response **http.Response) []option.RequestOption {
	options := []option.RequestOption{
		option.WithBaseURL(e.baseURL), option.WithHTTPClient(e.httpClient()), option.WithMaxRetries(0),
		option.WithJSONSet("stream", true), option.WithResponseBodyInto(response),
	}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	if e.key != "" && e.isAzure() {
		options = append(options, option.WithHeader("Api-Key", e.key))
	}
	return options
}

// gatherer builds a reply from the events of a stream.
type gatherer interface {
	// add returns io.EOF for an event that nothing can follow.
	add(data []byte) error
	// ended reports whether the server has said why the reply ended. Only token counts can follow that.
	ended() bool
}

// readEvents passes on a stream's events, and reports whether it closed with the end marker.
func readEvents(response *http.Response, reply gatherer) (marked bool, err error) {
	stream := ssestream.NewDecoder(response)
	defer stream.Close()
	for stream.Next() {
		data := bytes.TrimSpace(stream.Event().Data)
		if string(data) == "[DONE]" {
			return true, nil
		}
		if len(data) == 0 || stream.Event().Type == "ping" {
			continue
		}
		if err := reply.add(data); errors.Is(err, io.EOF) {
			return true, nil
		} else if err != nil {
			return false, err
		}
	}
	if reply.ended() {
		return false, nil
	}
	return false, stream.Err()
}

// parameters keeps a schema's values raw, and so the order of its arguments,
// which a server's grammar makes the model follow.
func parameters(tool model.Tool) (map[string]any, error) {
	var schema map[string]json.RawMessage
	err := json.Unmarshal(tool.Schema, &schema)
	values := map[string]any{}
	for key, value := range schema {
		values[key] = value
	}
	return values, err
}

func dataURL(image picture.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}
