package picture

import (
	"bytes"
	"encoding/binary"
	"image"
)

// orientation is EXIF's number, from 1 to 8, for how a camera was held. Models ignore it, and so does encoding.
type orientation uint16

const upright orientation = 1

func orientationOf(data []byte) orientation {
	const headerSize, entrySize, orientationTag = 8, 12, 0x0112
	_, exif, _ := bytes.Cut(data[:min(len(data), 64<<10)], []byte("Exif\x00\x00"))
	if len(exif) < headerSize {
		return upright
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	table := exif[min(int64(order.Uint32(exif[4:])), int64(len(exif))):]
	for i := 0; 2+(i+1)*entrySize <= len(table) && i < int(order.Uint16(table)); i++ {
		entry := table[2+i*entrySize:]
		value := orientation(order.Uint16(entry[8:]))
		if order.Uint16(entry) == orientationTag && value >= 1 && value <= 8 {
			return value
		}
	}
	return upright
}

// undo turns and mirrors a stored image into the one that a viewer shows.
func (o orientation) undo(stored *image.RGBA) *image.RGBA {
	if o == upright {
		return stored
	}
	flipX, flipY, swap := o == 2 || o == 3 || o == 7 || o == 8, o == 3 || o == 4 || o == 6 || o == 7, o >= 5
	width, height := stored.Rect.Dx(), stored.Rect.Dy()
	bounds := stored.Rect
	if swap {
		bounds = image.Rect(0, 0, height, width)
	}
	shown := image.NewRGBA(bounds)
	for y := range height {
		for x := range width {
			to := image.Pt(x, y)
			if flipX {
				to.X = width - 1 - x
			}
			if flipY {
				to.Y = height - 1 - y
			}
			if swap {
				to = image.Pt(to.Y, to.X)
			}
			shown.SetRGBA(to.X, to.Y, stored.RGBAAt(x, y))
		}
	}
	return shown
}
