package picture

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"io"
	"slices"
	"testing"
)

func FuzzFit(f *testing.F) {
	const turned = "\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00"
	for _, save := range []func(io.Writer, image.Image) error{png.Encode, asJPEG, asGIF} {
		data := saved(f, save, marked(4, 2))
		f.Add(data)
		f.Add(slices.Concat(data[:2], []byte(turned), data[2:]))
	}
	webp, _ := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	f.Add(webp)
	f.Fuzz(func(t *testing.T, data []byte) {
		if size, _, _ := image.DecodeConfig(bytes.NewReader(data)); size.Width*size.Height > 1<<16 {
			t.Skip("only slow")
		}
		fitted, err := Fit(data)
		if err != nil {
			return
		}
		decoded, format, err := image.Decode(bytes.NewReader(fitted.Data))
		if err != nil || "image/"+format != fitted.MediaType || decoded.Bounds().Size() != image.Pt(fitted.Width, fitted.Height) {
			t.Errorf("a %s of %d×%d reads as %s, %v", fitted.MediaType, fitted.Width, fitted.Height, format, err)
		}
	})
}
