package container

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestRepliesAreTakenOutWhereverTheStreamIsCut(t *testing.T) {
	const text = "a<m <m-ark usage 1 2\nb\n<m-<m-ark exit 0\nc<m-ark finished\n"
	for size := 1; size <= len(text); size++ {
		var printed strings.Builder
		s := newStream("<m-ark ")
		s.sendTo(&printed)
		for chunk := range slices.Chunk([]byte(text), size) {
			_, _ = s.Write(chunk)
		}
		replies := fmt.Sprint(<-s.replies, <-s.replies, <-s.replies)
		if printed.String() != "a<m b\n<m-c" || replies != "[usage 1 2] [exit 0] [finished]" {
			t.Fatalf("in chunks of %d: printed %q, with the replies %s", size, &printed, replies)
		}
	}
}

func TestAContainerGetsNoVariableThatDescribesThisMachine(t *testing.T) {
	top, toolchain := t.TempDir(), t.TempDir()
	kept := []string{"PYTHONPATH=" + top + "/src", "DATA=/only/in/the/image", "GOPROXY=https://example.com/go", "CONFIG=/dev/null"}
	dropped := []string{"PATH=/no/bin", "LC_ALL=de_DE", "JAVA_HOME=" + toolchain, "LIBS=rel:" + toolchain, "no name=1"}
	if got := environment(slices.Concat(dropped, kept), top); !slices.Equal(got, append(kept, ownVariables...)) {
		t.Errorf("got %q", got)
	}
}
