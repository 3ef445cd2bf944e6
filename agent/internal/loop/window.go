package loop

import (
	"fmt"
	"strings"

	"tenon/agent/internal/model"
)

// window keeps track of how full the model's context is. Sizes are in tokens.
type window struct {
	// stated is what the settings or the server say, and size is that or what an overflow has shown.
	stated, size int
	// surplus is the provider's latest count less the estimate of that request.
	surplus int
	warned  bool
}

func newWindow(configured, reported int) window {
	if reported > 0 {
		configured = min(configured, reported)
	}
	return window{stated: configured, size: configured}
}

// crowded reports whether to compact before sending a request.
func (w *window) crowded(request model.Request, maxOutput int) bool {
	if len(request.Messages) < 2 {
		return false
	}
	tokens := request.Tokens()
	room := w.size - min(maxOutput, w.size/4)
	// Where the tools and the first message alone fill the window, summarising every step would free nothing.
	freeable := model.Request{Messages: request.Messages[1:]}.Tokens()
	return tokens+w.surplus > room*4/5 && freeable > w.size/8
}

// overflowed learns that the window is smaller than a request.
func (w *window) overflowed(request model.Request) {
	const smallestUsable = 8192
	w.size = min(w.size, max((request.Tokens()+w.surplus)*9/10, smallestUsable))
}

// measured learns from the provider's count of a request. It warns, once, if most of the request went unread.
func (w *window) measured(request model.Request, usage model.Usage) (warning string) {
	const smallestWindow = 1024
	estimate := request.Tokens()
	if w.surplus = 0; usage.Input > estimate*2/5 {
		w.surplus = usage.Input - estimate
		return ""
	}
	if w.warned || usage.Input < smallestWindow {
		return ""
	}
	w.warned = true
	return fmt.Sprintf("The server counted %d tokens in a prompt of about %d, "+
		"so it may be dropping the rest, as Ollama does. "+
		"Give the model a larger window, and set model.contextTokens to its size.", usage.Input, estimate)
}

// share is the bytes in one nth of the window.
func (w *window) share(n int) int {
	const least = 1500
	return max(w.size*model.BytesPerToken/n, least)
}

// clip cuts the middle out of a text of more than limit bytes.
func clip(text string, limit int) string {
	const notice = 80
	if len(text) <= limit {
		return text
	}
	keep := max(limit-notice, 0)
	head, tail := text[:keep*2/3], text[len(text)-keep/3:]
	gap := fmt.Sprintf("\n[%d bytes cut to fit. Ask for a smaller part to see them.]\n", len(text)-len(head)-len(tail))
	return strings.ToValidUTF8(head+gap+tail, "")
}
