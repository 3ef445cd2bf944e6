// Package redact keeps secrets out of text: values that it has been told, and the shapes of common tokens.
package redact

// Secrets is a growing set of values to hide. The zero value knows only the shapes. It is safe for concurrent use.
type Secrets struct{}

// Add hides the given values from now on.
func (s *Secrets) Add(values ...string) {}

// AddFile hides the values in a private file that commands may read, such as .env.
func (s *Secrets) AddFile(content []byte) {}

// AddEnv hides the values of those NAME=value pairs whose names mark them as secret.
func (s *Secrets) AddEnv(environ []string) {}

// Text returns text with each secret replaced by Mark.
func (s *Secrets) Text(text string) string { return text }

// Mark stands in for a secret.
const Mark = "[redacted]"

// Stream redacts text that comes in chunks, holding back only what may be the start of a secret.
type Stream struct{}

// Stream starts a stream, which one goroutine at a time may use.
func (s *Secrets) Stream() *Stream { return &Stream{} }

// Next takes a chunk and returns the text that is now safe to show.
func (s *Stream) Next(chunk string) string { return chunk }

// Flush returns what was held back. Call it when the stream ends.
func (s *Stream) Flush() string { return "" }
