package store

import (
	"errors"
	"testing"
)

func FuzzADamagedDocumentIsNeverMisread(f *testing.F) {
	f.Add("path", uint16(90), byte('x'))
	f.Add("\xff<\u2028", uint16(11), byte('2'))
	f.Fuzz(func(t *testing.T, text string, at uint16, with byte) {
		data, err := Seal(Raw(text))
		var back Raw
		if err = errors.Join(err, Unseal(data, &back)); err != nil || string(back) != text {
			t.Fatalf("%q comes back as %q, %v", text, back, err)
		}
		data[int(at)%len(data)], back = with, ""
		if err := Unseal(data, &back); !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNewer) && string(back) != text {
			t.Fatalf("%q is read as %q, %v", data, back, err)
		}
	})
}
