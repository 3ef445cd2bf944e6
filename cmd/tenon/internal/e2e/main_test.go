// Package e2e tests the real binary from outside.
package e2e

import (
	"os"
	"testing"

	"tenon/cmd/tenon/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
