package picture

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// marked is white, with a black top left quarter.
func marked(width, height int) image.Image {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(0, 0, width/2, height/2), image.Black, image.Point{}, draw.Src)
	return picture
}

func saved(t testing.TB, save func(io.Writer, image.Image) error, picture image.Image) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := save(&data, picture); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func asJPEG(w io.Writer, picture image.Image) error { return jpeg.Encode(w, picture, nil) }
func asGIF(w io.Writer, picture image.Image) error  { return gif.Encode(w, picture, nil) }

func TestFit(t *testing.T) {
	noise := image.NewRGBA(image.Rect(0, 0, 700, 700))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	for i := 3; i < len(noise.Pix); i += 4 {
		noise.Pix[i] = 0xff
	}
	webp, _ := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	for name, c := range map[string]struct {
		data          []byte
		mediaType     string
		width, height int
	}{
		"small":      {saved(t, png.Encode, marked(40, 20)), "image/png", 40, 20},
		"wide":       {saved(t, png.Encode, marked(3136, 40)), "image/png", 1568, 20},
		"a hairline": {saved(t, asJPEG, marked(1, 4000)), "image/jpeg", 1, 1568},
		"heavy":      {saved(t, png.Encode, noise), "image/jpeg", 700, 700},
		"GIF":        {saved(t, asGIF, marked(8, 8)), "image/png", 8, 8},
		"WebP":       {webp, "image/png", 1, 1},
	} {
		got, err := Fit(c.data)
		if err != nil || !Is(c.data) {
			t.Fatalf("%s: %v", name, err)
		}
		size, format, err := image.DecodeConfig(bytes.NewReader(got.Data))
		if err != nil || got.MediaType != c.mediaType || "image/"+format != c.mediaType || len(got.Data) > mostBytesSent ||
			size.Width != c.width || size.Height != c.height || got.Width != c.width || got.Height != c.height {
			t.Errorf("%s: a %s of %d×%d and %d bytes, %v", name, got.MediaType, size.Width, size.Height, len(got.Data), err)
		}
	}
}

func TestAPhotoIsTurnedUpright(t *testing.T) {
	photo := saved(t, asJPEG, marked(64, 32))
	// The centre of the quarter that ends up black.
	for turn, want := range map[byte]image.Point{1: {16, 8}, 3: {48, 24}, 6: {24, 16}, 8: {8, 48}} {
		exif := "\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"
		got, err := Fit(slices.Concat(photo[:2], []byte(exif), []byte{turn, 0, 0}, photo[2:]))
		if err != nil {
			t.Fatal(err)
		}
		shown, err := jpeg.Decode(bytes.NewReader(got.Data))
		if err != nil {
			t.Fatal(err)
		}
		if !want.In(shown.Bounds()) || color.GrayModel.Convert(shown.At(want.X, want.Y)).(color.Gray).Y > 50 {
			t.Errorf("orientation %d: %v is not black in %v", turn, want, shown.Bounds())
		}
	}
}

func TestWhatCannotBeSentIsRefused(t *testing.T) {
	whole := saved(t, png.Encode, marked(40, 20))
	for want, data := range map[string][]byte{
		"can't be read":  whole[:len(whole)-20],
		"million pixels": []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"),
		"larger than":    make([]byte, MaxBytes+1),
	} {
		if _, err := Fit(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if Is([]byte("<svg/>")) {
		t.Error("SVG is text")
	}
}
