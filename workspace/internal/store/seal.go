package store

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"tenon/workspace/internal/blob"
)

// Version is the latest version of the formats in this package, and of the journal. Only the record of a large
// changeset needs version 2, for its packs, its base and its large marks. All else is written as version 1.
const Version = 2

// ErrNewer is wrapped by the error for a format that this Tenon doesn't know yet.
var ErrNewer = errors.New("a newer Tenon wrote it")

// ErrDamaged is wrapped by the error for stored bytes that aren't what was written.
var ErrDamaged = errors.New("it is damaged")

// envelope wraps each stored JSON document:
//
//	{"version": 1, "sum": "<SHA-256 of the bytes of body>", "body": {...}}
type envelope struct {
	Version int             `json:"version"`
	Sum     blob.Sum        `json:"sum"`
	Body    json.RawMessage `json:"body"`
}

// Seal encodes a document on one line, with its version and checksum.
func Seal(document any) ([]byte, error) { return sealAs(1, document) }

func sealAs(version int, document any) ([]byte, error) {
	body, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, `{"version":%d,"sum":"%x","body":%s}`+"\n", version, sha256.Sum256(body), body), nil
}

// Unseal reads what Seal wrote.
func Unseal(data []byte, document any) error {
	var sealed envelope
	err := json.Unmarshal(data, &sealed)
	switch {
	case sealed.Version > Version:
		return fmt.Errorf("%w (format %d; this one reads %d)", ErrNewer, sealed.Version, Version)
	case err != nil:
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	case sealed.Version < 1 || sealed.Sum != sha256.Sum256(sealed.Body):
		return fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	if err := json.Unmarshal(sealed.Body, document); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

// Raw is a string that survives JSON even if it isn't UTF-8, in which case it is written as {"base64": "..."}.
type Raw string

type base64Form struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (r Raw) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(r)) {
		return json.Marshal(string(r))
	}
	return json.Marshal(base64Form{[]byte(r)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Raw) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		return json.Unmarshal(data, (*string)(r))
	}
	var form base64Form
	err := json.Unmarshal(data, &form)
	*r = Raw(form.Base64)
	return err
}

// Convert changes the type of each string in a list.
func Convert[To, From ~string](list []From) []To {
	var converted []To
	for _, s := range list {
		converted = append(converted, To(s))
	}
	return converted
}
