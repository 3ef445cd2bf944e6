package store

import (
	"encoding/json"
	"testing"

	"tenon/workspace/internal/blob"
)

// A checksum catches damage. This is for a record that has a right one and is still wrong.
func FuzzALoadedHunkLiesInItsText(f *testing.F) {
	f.Add(`{"ids":3,"texts":[{"path":"a","hunks":[{"id":"h1","start":0,"end":4,"other":"1\n"}]}],` +
		`"swaps":[{"id":"h2","kind":1,"path":"b","from":"c","old":{"type":1,"mode":420},"new":{},"prune":["d"]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var stored storedState
		if json.Unmarshal([]byte(text), &stored) != nil {
			return
		}
		loader := Loader{Read: func(blob.Sum) (*blob.Blob, error) { return blob.New("one\ntwo\n"), nil }}
		for _, file := range loader.state(stored).Texts {
			for _, h := range file.Hunks {
				if loader.Err == nil && (h.Start < 0 || h.Start > h.End || h.End > len(h.Base.Data)) {
					t.Errorf("it loads %+v", h)
				}
			}
		}
	})
}
