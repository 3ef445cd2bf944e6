// Package environ is the environment of the client that asked for some work. One server has several clients, so
// code that works for one of them must not read the process's own.
package environ

import (
	"os"
	"slices"
	"strings"
)

// Env is a list of NAME=value pairs. Nil stands for this process's environment.
type Env []string

// List returns the pairs.
func (e Env) List() []string {
	if e == nil {
		return os.Environ()
	}
	return e
}

// Get returns a variable's value, or "". Of several pairs with one name, the last counts.
func (e Env) Get(name string) string {
	if e == nil {
		return os.Getenv(name)
	}
	for _, pair := range slices.Backward(e) {
		if key, value, _ := strings.Cut(pair, "="); key == name {
			return value
		}
	}
	return ""
}
