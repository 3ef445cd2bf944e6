// Package blob holds immutable bytes whose hash is worked out at most once.
package blob

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"sync"
	"unsafe"
)

// Sum is a SHA-256 hash. The zero value stands for no content.
type Sum [sha256.Size]byte

func (s Sum) String() string { return hex.EncodeToString(s[:]) }

// MarshalText writes the sum in hexadecimal.
func (s Sum) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Sum) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(s)) {
		return fmt.Errorf("%q is not a SHA-256 sum", text)
	}
	_, err := hex.Decode(s[:], text)
	return err
}

// Blob is shared by pointer, so that every holder benefits from the remembered hash.
type Blob struct {
	Data string

	once sync.Once
	sum  Sum
}

// New wraps data.
func New(data string) *Blob { return &Blob{Data: data} }

// Adopt wraps data without copying it. The caller must not change it afterwards.
func Adopt(data []byte) *Blob { return New(unsafe.String(unsafe.SliceData(data), len(data))) }

// Bytes returns the data without copying it. The caller must not change it.
func (b *Blob) Bytes() []byte { return unsafe.Slice(unsafe.StringData(b.Data), len(b.Data)) }

// Sum hashes the data.
func (b *Blob) Sum() Sum {
	b.once.Do(func() { b.sum = sha256.Sum256(b.Bytes()) })
	return b.sum
}
