package container

import (
	"bytes"
	"strings"
	"testing"
)

func FuzzOutputPassesWholeAroundAReply(f *testing.F) {
	const marker = "\x01marker"
	f.Add("some \x01mar output", uint8(3))
	f.Fuzz(func(t *testing.T, output string, size uint8) {
		if strings.Contains(output, marker) {
			t.Skip("a command can't know the marker")
		}
		var passed bytes.Buffer
		s := newStream(marker)
		s.sendTo(&passed)
		for rest := []byte(output + marker + " end 0\n"); len(rest) > 0; {
			n, _ := s.Write(rest[:min(len(rest), 1+int(size))])
			rest = rest[n:]
		}
		if passed.String() != output || len(s.replies) != 1 {
			t.Errorf("%q passes, with %d replies", passed.String(), len(s.replies))
		}
	})
}
