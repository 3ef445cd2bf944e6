package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"tenon/internal/lazy"
)

// Refusal is an error that a model's server sent, as an HTTP status or inside a stream.
type Refusal struct {
	// Status is the HTTP status, or zero for an error inside a stream that names none.
	Status  int
	Code    string
	Message string
	// Param is the field of the request that is at fault, if the server names it.
	Param      string
	RetryAfter time.Duration
}

func (r *Refusal) Error() string {
	if r.Status == 0 {
		return r.Message
	}
	return fmt.Sprintf("%s (HTTP %d)", cmp.Or(r.Message, http.StatusText(r.Status)), r.Status)
}

// ParseRefusal reads an error body in any of the shapes that servers use.
func ParseRefusal(status int, body []byte) *Refusal {
	const longest = 1000
	refusal := &Refusal{Status: status}
	var decoded any
	if json.Unmarshal(body, &decoded) == nil {
		refusal.read(decoded)
	}
	message := strings.Join(strings.Fields(cmp.Or(refusal.Message, string(body))), " ")
	refusal.Message = strings.ToValidUTF8(message[:min(len(message), longest)], "")
	if wait := waitWords().FindStringSubmatch(message); wait != nil {
		refusal.RetryAfter, _ = time.ParseDuration(wait[1])
	}
	return refusal
}

func (r *Refusal) read(value any) {
	switch value := value.(type) {
	case string:
		r.Message = value
	case []any:
		if len(value) > 0 {
			r.read(value[0])
		}
	case map[string]any:
		for _, key := range []string{"type", "code"} {
			switch code := value[key].(type) {
			case string:
				r.Code += " " + code
			case float64:
				if r.Status == 0 && code >= 400 && code < 600 {
					r.Status = int(code)
				}
			}
		}
		if param, ok := value["param"].(string); ok {
			r.Param = param
		}
		for _, key := range []string{"detail", "message", "error"} {
			r.read(value[key])
		}
		// OpenRouter's own message says only that the provider returned an error.
		if metadata, ok := value["metadata"].(map[string]any); ok && metadata["raw"] != nil {
			r.Message += fmt.Sprint(": ", metadata["raw"])
		}
	}
}

var (
	overflowWords = lazy.Regexp(`(?i)context[ _-]?(length|window|size|limit)|` +
		`(prompt|input) (is )?too (long|large)|` +
		`maximum prompt length|input token count.*exceeds|reduce the length|` +
		`request_too_large|exceeded model token limit|` +
		`tokens to keep from the initial prompt|too (many images|much media)`)
	noToolsWords = lazy.Regexp(`(?i)not support (tool|function)|` +
		`tools? (use|calling|param).*(not supported|requires)|` +
		`enable-auto-tool-choice|that support tool use`)
	reasoningWords = lazy.Regexp(`(?i)signature.{0,10} in .?thinking|thinking.? blocks? .*cannot be modified|` +
		`thought.signature|encrypted.content.*(could not|did not match)|required (following|.reasoning.) item`)
	badKeyWords = lazy.Regexp(`(?i)authentication_error|invalid_api_key|(incorrect|invalid) (x-)?api.key|` +
		`api key not valid`)
	permanentCodes = lazy.Regexp(`insufficient_quota|billing_error|invalid_request_error|permission_error|` +
		`not_found_error|invalid_prompt`)
	waitWords = lazy.Regexp(`(?i)(?:try again|retry) in ((?:[\d.]+(?:h|ms|m|s))+)\b`)
)

// IsOverflow reports whether a request failed because it doesn't fit the model's window.
func IsOverflow(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Status != http.StatusTooManyRequests &&
		(refusal.Status == http.StatusRequestEntityTooLarge ||
			overflowWords().MatchString(refusal.Code+" "+refusal.Message))
}

// RefusesTools reports whether a request failed because the server can't pass tools to its model.
func RefusesTools(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && noToolsWords().MatchString(refusal.Message)
}

// RefusesReasoning reports whether a request failed for the signed reasoning in its history. A signature covers
// the system prompt and tools too, so this is how a task that another version of Tenon began is refused.
func RefusesReasoning(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && reasoningWords().MatchString(refusal.Message)
}

// AboutForm reports whether the same conversation might pass if the request were put another way.
func (r *Refusal) AboutForm() bool {
	return r.Status != http.StatusTooManyRequests && !r.badKey() && !IsOverflow(r) && !RefusesReasoning(r)
}

func (r *Refusal) rateLimited() bool {
	return r.Status == http.StatusTooManyRequests || strings.Contains(r.Code, "rate_limit")
}

func (r *Refusal) badKey() bool {
	return r.Status == http.StatusUnauthorized || badKeyWords().MatchString(r.Code+" "+r.Message)
}

// temporary reports whether the same request may succeed later.
func (r *Refusal) temporary() bool {
	switch {
	case r.badKey() || IsOverflow(r) || RefusesTools(r) || RefusesReasoning(r):
		return false
	case r.Status == 0:
		return !permanentCodes().MatchString(r.Code)
	case r.Status == http.StatusTooManyRequests:
		return !strings.Contains(r.Code, "insufficient_quota")
	}
	return r.Status == http.StatusRequestTimeout || r.Status == http.StatusConflict ||
		r.Status >= http.StatusInternalServerError
}

func retryAfter(header http.Header) time.Duration {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return wait
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 32); err == nil {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(date)
	}
	return 0
}
