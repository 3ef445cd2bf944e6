package api

// Range is LSP's range, in the encoding that was negotiated.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Position counts lines and characters from 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// InputRange is a range as a client sends it. Clients write "the end" as -1 or as a number too large for an integer.
type InputRange struct {
	Start InputPosition `json:"start"`
	End   InputPosition `json:"end"`
}

// InputPosition is a position as a client sends it.
type InputPosition struct {
	Line      float64 `json:"line"`
	Character float64 `json:"character"`
}

// Location is a part of a file, or all of it. Its URI may be a data: URI that holds text or an image.
type Location struct {
	// Name is what the model is told a data: URI's content is called.
	Name  string      `json:"name,omitempty"`
	URI   string      `json:"uri"`
	Range *InputRange `json:"range,omitzero"`
}
