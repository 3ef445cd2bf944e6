// Package textform converts between a file's bytes and its text without losing any of either.
//
// Text is what an editor holds: UTF-8, with no BOM and with its line ends as they are. Bytes that a
// known encoding can't give back exactly are kept in it as escapes (see escapeByte). Bytes of an
// unknown encoding are kept as they are. Either way such text is not valid UTF-8.
package textform

import (
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"tenon/internal/fault"
)

// The encodings that need no conversion.
const (
	UTF8    = "utf-8"
	Unknown = "unknown"
)

// BOM is the byte order mark as text.
const BOM = "\ufeff"

// Form is how a file stores its text.
type Form struct {
	Encoding string `json:"encoding"`
	BOM      bool   `json:"bom,omitempty"`
}

// Plain is the form of a new file.
var Plain = Form{Encoding: UTF8}

type codec struct {
	encoding.Encoding
	name, bom string
	unit      int // the bytes in its shortest character
}

// wide lists UTF-32 first, since its little-endian mark starts with UTF-16's.
var wide = []codec{
	{utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), "utf-32le", "\xff\xfe\x00\x00", 4},
	{utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), "utf-32be", "\x00\x00\xfe\xff", 4},
	{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "utf-16le", "\xff\xfe", 2},
	{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "utf-16be", "\xfe\xff", 2},
}

var legacyCodecs sync.Map // by name

func lookup(name string) (codec, bool) {
	for _, c := range wide {
		if c.name == name {
			return c, true
		}
	}
	if c, ok := legacyCodecs.Load(name); ok {
		return c.(codec), true
	}
	spellings := []string{
		name, strings.ReplaceAll(name, "_", "-"), strings.NewReplacer("-", "", "_", "").Replace(name),
		windowsNames[name],
	}
	for _, spelling := range spellings {
		found, _ := ianaindex.IANA.Encoding(spelling)
		if found == nil {
			found, _ = htmlindex.Get(spelling)
		}
		if c := (codec{Encoding: found, name: name, unit: 1}); found != nil && c.keepsASCII() {
			legacyCodecs.Store(name, c)
			return c, true
		}
	}
	return codec{}, false
}

var windowsNames = map[string]string{"cp932": "shift_jis", "cp949": "euc-kr", "cp950": "big5"}

func (c codec) keepsASCII() bool {
	text, exact := c.decodeExactly("a\n")
	return exact && text == "a\n"
}

// Legacy checks the value of files.encoding and returns the name to pass to Decode.
func Legacy(name string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if name == "" || name == UTF8 || name == "utf8" {
		return "", nil
	}
	if _, ok := lookup(name); !ok {
		return "", fault.Errorf(fault.InvalidArgument,
			"files.encoding is %q, which is not an encoding that Tenon knows; use a name such as gbk, "+
				"shift_jis or windows-1252", name)
	}
	return name, nil
}

// Decode returns the text and form of a file's bytes, or false for a binary: a file whose text holds a NUL.
// legacy names the encoding of what is neither UTF-8 nor marked by a BOM, and may be empty.
func Decode(data, legacy string) (text string, form Form, ok bool) {
	text, form = decode(data, legacy)
	return text, form, !strings.Contains(text, "\x00")
}

// Text is Decode for a caller that needs no form, which spares most files the check for valid UTF-8.
func Text(data, legacy string) (text string, ok bool) {
	if text = data; legacy != "" || data != "" && (data[0] >= utf8.RuneSelf || data[0] == 0) {
		text, _ = decode(data, legacy)
	}
	return text, !strings.Contains(text, "\x00")
}

func decode(data, legacy string) (string, Form) {
	for _, c := range wide {
		if rest, marked := strings.CutPrefix(data, c.bom); marked {
			return c.decode(rest), Form{c.name, true}
		}
	}
	text, marked := strings.CutPrefix(data, BOM)
	var c codec
	if legacy != "" && !marked {
		c, _ = lookup(legacy)
	}
	if strings.Contains(text, "\x00") {
		if c.unit > 1 {
			if decoded, exact := c.decodeExactly(text); exact {
				return decoded, Form{Encoding: legacy}
			}
		}
		return text, Form{Unknown, marked}
	}
	switch {
	case utf8.ValidString(text):
		return text, Form{UTF8, marked}
	case c.unit == 1:
		return c.decode(text), Form{Encoding: legacy}
	}
	return text, Form{Unknown, marked}
}

func (c codec) decodeExactly(data string) (string, bool) {
	text, err := c.NewDecoder().String(data)
	if err != nil {
		return "", false
	}
	back, err := c.NewEncoder().String(text)
	return text, err == nil && back == data
}

func (c codec) decode(data string) string {
	if text, exact := c.decodeExactly(data); exact {
		return text
	}
	var text strings.Builder
	for data != "" {
		data = data[c.decodeSome(&text, data):]
	}
	return text.String()
}

// decodeSome converts as much of the start of data as is sure to come back, and returns how much it took.
func (c codec) decodeSome(text *strings.Builder, data string) int {
	const block, longestCharacter = 256, 4
	n := min(block, len(data))
	if decoded, exact := c.decodeExactly(data[:n]); exact {
		text.WriteString(decoded)
		return n
	}
	lost := min(c.unit, len(data))
	for n = c.unit; n <= min(longestCharacter, len(data)); n += c.unit {
		decoded, exact := c.decodeExactly(data[:n])
		if exact {
			text.WriteString(decoded)
			return n
		}
		if utf8.RuneCountInString(decoded) == 1 && decoded != string(utf8.RuneError) {
			lost = n // a character with two spellings, and this is the other one
			break
		}
	}
	for i := range lost {
		text.WriteString(escapeByte(data[i]))
	}
	return lost
}

// escapeByte spells a raw byte as the surrogate U+DC00 plus its value, which no valid text contains.
func escapeByte(b byte) string { return string([]byte{0xED, 0xB0 | b>>6, 0x80 | b&0x3F}) }

// cutEscape splits text around its first escape.
func cutEscape(text string) (before string, raw byte, after string, found bool) {
	for i := 0; i+2 < len(text); i++ {
		if text[i] == 0xED && text[i+1]&0xFC == 0xB0 {
			return text[:i], text[i+1]<<6 | text[i+2]&0x3F, text[i+3:], true
		}
	}
	return text, 0, "", false
}

// Encode returns the bytes of a file that holds text in this form.
func (f Form) Encode(text string) (string, error) {
	if f.BOM {
		text = BOM + text
	}
	if f.Encoding == UTF8 || f.Encoding == Unknown {
		return text, nil
	}
	c, ok := lookup(f.Encoding)
	if !ok {
		return "", fault.Errorf(fault.Unsupported, "the encoding %q is unknown", f.Encoding)
	}
	var data strings.Builder
	for text != "" {
		run, raw, rest, escaped := cutEscape(text)
		encoded, ok := c.encodeExactly(run)
		if !ok {
			return "", c.explain(run)
		}
		data.WriteString(encoded)
		if escaped {
			data.WriteByte(raw)
		}
		text = rest
	}
	return data.String(), nil
}

func (c codec) encodeExactly(text string) (string, bool) {
	data, err := c.NewEncoder().String(text)
	if err != nil {
		return "", false
	}
	back, err := c.NewDecoder().String(data)
	return data, err == nil && back == text
}

func (c codec) explain(text string) error {
	for _, r := range text {
		if _, ok := c.encodeExactly(string(r)); !ok {
			return fault.Errorf(fault.Unsupported,
				"the file is in %s, which can't hold %q (%U); use an escape or another character", c.name, r, r)
		}
	}
	return fault.Errorf(fault.Unsupported, "the text isn't valid in the file's encoding, %s", c.name)
}

// Accepts says why a file of this form can't have after in place of before, if it can't.
func (f Form) Accepts(before, after string) error {
	switch f.Encoding {
	case UTF8:
		if !utf8.ValidString(after) {
			return fault.Errorf(fault.Unsupported, "the file is in UTF-8 and the new text isn't")
		}
	case Unknown:
		for i, r := range after {
			if r >= utf8.RuneSelf && strings.HasPrefix(after[i:], string(r)) && !strings.Contains(before, string(r)) {
				return fault.Errorf(fault.Unsupported,
					"the file isn't UTF-8, so it takes only ASCII edits and not %q; set files.encoding to its "+
						"encoding, such as gbk or windows-1252", r)
			}
		}
	default:
		_, err := Form{Encoding: f.Encoding}.Encode(after)
		return err
	}
	return nil
}

// IsASCII reports whether text reads the same in every legacy encoding.
func IsASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Guessed reports whether shown is what an editor makes of text that isn't valid UTF-8:
// Latin-1, or U+FFFD for what it can't read.
func Guessed(text, shown string) bool {
	if utf8.ValidString(text) {
		return false
	}
	latin1 := make([]rune, len(text))
	for i := range len(text) {
		latin1[i] = rune(text[i])
	}
	return shown == string(latin1) || shown == string([]rune(text))
}
