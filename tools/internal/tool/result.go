package tool

import (
	"errors"
	"fmt"
	"strings"

	"tenon/workspace"
)

// MaxText is the most bytes that a result's text may hold.
const MaxText = 64 << 10

// Result is the answer to a call.
type Result struct {
	// Kind classifies a failure. It is empty on success.
	Kind workspace.Kind
	// Retryable says that the same call may succeed later.
	Retryable bool
	// Text is what a model or a person reads.
	Text string
	// Brief, if set, is what a model reads in place of Text, which would repeat what the model has just sent.
	Brief string
	// Image holds the bytes of an image file that the call shows, as they are in the file.
	Image []byte
	// Data is what a program reads. It marshals as the tool's `data` on the wire, and may accompany a failure.
	Data any
	// Changeset is set whenever the call staged something or ran a command in one.
	Changeset *workspace.Changeset

	cause error
}

// OK reports whether the call succeeded.
func (r Result) OK() bool {
	return r.Kind == ""
}

// Fail is the result of a call that ended with err.
func Fail(err error) Result {
	kind := workspace.KindOf(err)
	return Result{Kind: kind, Retryable: kind == workspace.Timeout, Text: err.Error(), cause: err}
}

// FailedWith reports whether a result is the failure of an error that wraps target.
func FailedWith(r Result, target error) bool {
	return errors.Is(r.cause, target)
}

// Failf is the result of a call that failed in the given way.
func Failf(kind workspace.Kind, format string, args ...any) Result {
	return Fail(workspace.Errorf(kind, format, args...))
}

// Bound makes text valid UTF-8 of at most MaxText bytes, keeping its head and tail. It is the dispatcher's
// backstop: a tool that can say more should cut its own text and name the arguments that give the rest.
func Bound(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) <= MaxText {
		return text
	}
	const tailSize, noticeSize = MaxText / 4, 256
	head := strings.ToValidUTF8(text[:MaxText-tailSize-noticeSize], "")
	tail := strings.ToValidUTF8(text[len(text)-tailSize:], "")
	return fmt.Sprintf("%s\n[%d bytes cut here. Ask for a narrower part to see them.]\n%s",
		head, len(text)-len(head)-len(tail), tail)
}
