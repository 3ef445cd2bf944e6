package patch

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"tenon/internal/linediff"
)

// Git's modes.
const (
	FileMode       = 0o100644
	ExecutableMode = 0o100755
	LinkMode       = 0o120000
)

// Side is a file before or after a change. The zero value is no file.
type Side struct {
	Path string
	Mode int
	Data string
}

// Git returns one file's part of a patch for git apply, which is always valid UTF-8.
// splices, if not nil, are the whole-line changes from before.Data to after.Data.
func Git(before, after Side, splices []linediff.Splice) string {
	if before == after {
		return ""
	}
	if before.Mode != 0 && after.Mode != 0 && (before.Mode == LinkMode) != (after.Mode == LinkMode) {
		return Git(before, Side{}, nil) + Git(Side{}, after, nil)
	}
	var out strings.Builder
	writeHeader(&out, before, after)
	switch {
	case before.Data == after.Data:
	case isText(before.Data) && isText(after.Data):
		if splices == nil {
			splices = linediff.Diff(before.Data, after.Data)
		}
		writeUnified(&out, before.Path, after.Path, before.Data, splices)
	default:
		fmt.Fprintf(&out, "index %x..%x\nGIT binary patch\n", objectID(before), objectID(after))
		writeLiteral(&out, after.Data)
	}
	return out.String()
}

func writeHeader(out *strings.Builder, before, after Side) {
	from, to := before.Path, after.Path
	if from == "" {
		from = to
	} else if to == "" {
		to = from
	}
	fmt.Fprintf(out, "diff --git %s %s\n", quote("a/"+from), quote("b/"+to))
	switch {
	case before.Mode == 0:
		fmt.Fprintf(out, "new file mode %o\n", after.Mode)
	case after.Mode == 0:
		fmt.Fprintf(out, "deleted file mode %o\n", before.Mode)
	case before.Mode != after.Mode:
		fmt.Fprintf(out, "old mode %o\nnew mode %o\n", before.Mode, after.Mode)
	}
	if from != to {
		fmt.Fprintf(out, "rename from %s\nrename to %s\n", quote(from), quote(to))
	}
}

func isText(data string) bool { return utf8.ValidString(data) && !strings.Contains(data, "\x00") }

func objectID(side Side) []byte {
	if side.Mode == 0 {
		return make([]byte, sha1.Size)
	}
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(side.Data))
	_, _ = io.WriteString(hash, side.Data)
	return hash.Sum(nil)
}

// writeLiteral writes data deflated and in git's base 85, on lines that start with a letter for their length.
func writeLiteral(out *strings.Builder, data string) {
	const (
		lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
		digits  = "0123456789" + lengths + "!#$%&()*+-;<=>?@^_`{|}~"
	)
	var packed bytes.Buffer
	deflate, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	_, _ = io.WriteString(deflate, data) // writing to memory can't fail
	_ = deflate.Close()
	fmt.Fprintf(out, "literal %d\n", len(data))
	for packed.Len() > 0 {
		line := packed.Next(len(lengths))
		out.WriteByte(lengths[len(line)-1])
		for len(line) > 0 {
			var word [4]byte
			line = line[copy(word[:], line):]
			var group [5]byte
			for i, value := len(group)-1, binary.BigEndian.Uint32(word[:]); i >= 0; i, value = i-1, value/85 {
				group[i] = digits[value%85]
			}
			out.Write(group[:])
		}
		out.WriteByte('\n')
	}
	out.WriteByte('\n')
}

// quote spells a name as git does, in C's style if it needs it.
func quote(name string) string {
	awkward := func(r rune) bool { return r == '"' || r == '\\' || r == utf8.RuneError || unicode.IsControl(r) }
	if !strings.ContainsFunc(name, awkward) && !strings.HasSuffix(name, " ") {
		return name
	}
	var out strings.Builder
	for _, b := range []byte(name) {
		if b >= utf8.RuneSelf || awkward(rune(b)) {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return `"` + out.String() + `"`
}
