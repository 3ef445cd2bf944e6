// Package picture turns an image file into one that every model provider accepts.
package picture

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // registers the decoder
	"image/jpeg"
	"image/png"
	"net/http"
	"slices"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers the decoder
)

const (
	// MaxBytes is the size of the largest file that Fit takes.
	MaxBytes  = 32 << 20
	maxPixels = 64_000_000

	// This is the least that any of the large providers takes without scaling it down again.
	longestSide = 1568
	// Every request repeats the images of its conversation, so this is well below any provider's limit for one.
	mostBytesSent = 1 << 20
)

// Image is a PNG or a JPEG. Its JSON form is stored.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
}

// Is reports whether data starts as a PNG, JPEG, GIF or WebP file does.
func Is(data []byte) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(data))
}

// Fit scales an image down to the providers' limits. Of an animation it keeps the first frame.
// The error is a phrase that follows the file's name.
func Fit(data []byte) (Image, error) {
	if len(data) > MaxBytes {
		return Image{}, fmt.Errorf("is larger than %d MiB. Save a smaller copy", MaxBytes>>20)
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return Image{}, damaged(err)
	}
	if pixels := int64(size.Width) * int64(size.Height); pixels == 0 || pixels > maxPixels {
		return Image{}, fmt.Errorf("is %d×%d, and an image must have from 1 to %d million pixels. Save a smaller copy",
			size.Width, size.Height, maxPixels/1_000_000)
	}
	// Decoded even if it goes as it is: a provider that can't read it would refuse every later request too.
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return Image{}, damaged(err)
	}
	turn := orientationOf(data)
	small := max(size.Width, size.Height) <= longestSide && len(data) <= mostBytesSent
	if small && turn == upright && (format == "png" || format == "jpeg") {
		return Image{"image/" + format, data, size.Width, size.Height}, nil
	}
	return encode(turn.undo(shrink(decoded)), format != "jpeg")
}

func damaged(err error) error {
	return fmt.Errorf("can't be read as an image (%w). Save it again as PNG or JPEG", err)
}

func shrink(source image.Image) *image.RGBA {
	size := source.Bounds().Size()
	if longest := max(size.X, size.Y); longest > longestSide {
		size = image.Pt(max(size.X*longestSide/longest, 1), max(size.Y*longestSide/longest, 1))
	}
	// On white, since JPEG would turn what is transparent black.
	scaled := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(scaled, scaled.Bounds(), image.White, image.Point{}, draw.Src)
	draw.BiLinear.Scale(scaled, scaled.Bounds(), source, source.Bounds(), draw.Over, nil)
	return scaled
}

// encode prefers PNG for a drawing, which keeps the text of a screenshot sharp.
func encode(picture image.Image, drawing bool) (Image, error) {
	var data bytes.Buffer
	size := picture.Bounds().Size()
	if drawing {
		if err := png.Encode(&data, picture); err != nil || data.Len() <= mostBytesSent {
			return Image{"image/png", data.Bytes(), size.X, size.Y}, err
		}
	}
	const step = 25
	for quality := 85; ; quality -= step {
		data.Reset()
		err := jpeg.Encode(&data, picture, &jpeg.Options{Quality: quality})
		if err != nil || data.Len() <= mostBytesSent || quality <= step {
			return Image{"image/jpeg", data.Bytes(), size.X, size.Y}, err
		}
	}
}
