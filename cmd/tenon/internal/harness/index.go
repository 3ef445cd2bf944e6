package harness

import "time"

// AwaitIndex polls until the search index is ready, and returns its folder.
func (e *Editor) AwaitIndex() string {
	e.t.Helper()
	for began := time.Now(); time.Since(began) < 5*patience; time.Sleep(time.Millisecond + time.Since(began)/100) {
		var status struct {
			Index struct {
				Ready bool
				Dir   string
			}
		}
		if e.Call("tenon/status", Object{}, &status); status.Index.Ready {
			return status.Index.Dir
		}
	}
	e.t.Fatal("the index never became ready")
	return ""
}
