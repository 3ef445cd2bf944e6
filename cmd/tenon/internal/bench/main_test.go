// Package bench measures the real binary through the protocol, each figure beside its reference in the same run.
package bench

import (
	"os"
	"testing"

	"tenon/cmd/tenon/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
