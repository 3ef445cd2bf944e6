package model

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// What the person can change to get past a failure.
const (
	FixKey   = "key"
	FixModel = "model"
)

// advised is an error with a sentence that says what to do. fix is empty if no setting would help.
type advised struct {
	err         error
	fix, advice string
}

func (a advised) Error() string { return strings.TrimSuffix(a.err.Error(), ".") + ". " + a.advice }
func (a advised) Unwrap() error { return a.err }

// Advise adds to an error what to do about it.
func Advise(err error, fix, advice string) error {
	return advised{err, fix, advice}
}

// Remedy returns what Advise added to an error, if it names a fix.
func Remedy(err error) (fix, advice string) {
	if a, ok := errors.AsType[advised](err); ok && a.fix != "" {
		return a.fix, a.advice
	}
	return "", ""
}

// Redact returns an error with the same remedy, whose text has been through redact.
func Redact(err error, redact func(string) string) error {
	if a, ok := errors.AsType[advised](err); ok {
		return advised{errors.New(redact(a.err.Error())), a.fix, a.advice}
	}
	return errors.New(redact(err.Error()))
}

func (c *Client) advice(err error) (fix, advice string) {
	refusal, refused := errors.AsType[*Refusal](err)
	_, stalled := errors.AsType[stallError](err)
	switch {
	case stalled:
		return "", "If the model is only slow, raise model.stallSeconds."
	case errors.Is(err, ErrTooLong):
		return "", "Send another prompt to go on, or raise model.maxOutputTokens."
	case errors.Is(err, ErrIncomplete):
		return "", "Send another prompt to go on."
	case !refused:
		return FixModel, "Check that the server is up and that model.baseUrl is right, " +
			"then send another prompt to go on."
	case refusal.badKey() || refusal.Status == http.StatusForbidden:
		return FixKey, c.KeyAdvice
	case IsOverflow(err):
		return FixModel, "Use a model with a larger window, or a shorter prompt."
	case refusal.RetryAfter > longestWait:
		pause := refusal.RetryAfter.Round(time.Second)
		return "", fmt.Sprintf("The server asks for a pause of %v. Send another prompt after that to go on.", pause)
	case refusal.temporary():
		return "", "Send another prompt to go on."
	case strings.Contains(refusal.Message, "/responses"):
		return FixModel, "Check model.api, which chooses between chat completions and Responses."
	}
	return FixModel, "Check model.name, model.baseUrl and the account."
}
