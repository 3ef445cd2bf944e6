package output

// escapeState is how far into a terminal's escape sequence the output is. See ECMA-48.
type escapeState int

const (
	plain    escapeState = iota
	escaped              // after ESC and any intermediate bytes
	control              // in a control sequence, after ESC [
	inString             // in a title, a link or the like, which ends with BEL or ESC \
)

const (
	bell   = 0x07
	escape = 0x1b
	del    = 0x7f
)

// next takes one byte, and reports whether the sequence consumed it. A new line ends any sequence, so that a stray
// ESC in binary output costs one line at most.
func (s *escapeState) next(b byte) (consumed bool) {
	switch {
	case b == escape:
		*s = escaped
	case *s == plain:
		return false
	case b == '\n', *s != inString && b > del:
		*s = plain
		return false
	case *s == inString:
		if b == bell {
			*s = plain
		}
	case *s == escaped && b == '[':
		*s = control
	case *s == escaped && (b == ']' || b == 'P' || b == 'X' || b == '^' || b == '_'):
		*s = inString
	case *s == escaped && b >= '0', *s == control && b >= '@':
		*s = plain
	}
	return true
}
