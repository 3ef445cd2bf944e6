package draw

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/symbols"
)

// maxColouredBytes keeps the parse of a large file from holding up the screen.
const maxColouredBytes = 256 << 10

// keywords serves every language, since the parser gives only comments, strings and definitions.
var keywords = `and as async await break case catch class const continue def default defer do elif else elseif end enum
	except export extends false False fi final finally fn for from fun func function go if impl implements import in
	interface is lambda let local loop match mod mut namespace new nil None not null or package pass private protected
	pub public raise range return select self static struct switch then this throw throws trait true True try type use
	using val var void when where while with yield`

// extensions has the names of code blocks' languages that are not their files' extensions.
var extensions = map[string]string{
	"python": "py", "javascript": "js", "typescript": "ts", "rust": "rs", "ruby": "rb", "kotlin": "kt",
	"csharp": "cs", "golang": "go", "shell": "sh", "zsh": "sh",
}

// codeBlock colours the text of a fenced block.
func (t Theme) codeBlock(language, text string) []Line {
	language = strings.ToLower(language)
	if language != "diff" {
		return t.Code("block."+cmp.Or(extensions[language], language), text)
	}
	var lines []Line
	for style, line := range terminal.DiffLines(text) {
		lines = append(lines, style.Line(withoutEnd(line)))
	}
	return lines
}

// Code colours source text, whose path gives its language. It returns one Line for each line.
func (t Theme) Code(path, text string) []Line {
	var lines []Line
	if len(text) > maxColouredBytes || !symbols.Supported(path) || strings.HasSuffix(path, ".md") {
		for line := range strings.Lines(text) {
			lines = append(lines, plain.Line(withoutEnd(line)))
		}
		return lines
	}
	roles, reserved, offset := symbols.Roles(path, text), strings.Fields(keywords), 0
	for whole := range strings.Lines(text) {
		var line Line
		for source, start := withoutEnd(whole), 0; start < len(source); {
			role, end := roles.At(offset+start), tokenEnd(source, start)
			token, style := source[start:end], plain
			switch {
			case role == symbols.Comment:
				style = t.Muted
			case role == symbols.String:
				style = t.literal
			case role == symbols.Definition:
				style = t.definition
			case unicode.IsDigit(rune(token[0])):
				style = t.number
			case !strings.HasSuffix(source[:start], ".") && slices.Contains(reserved, token):
				style = t.keyword
			}
			line, start = append(line, style.Line(token)...), end
		}
		lines, offset = append(lines, line), offset+len(whole)
	}
	return lines
}

// tokenEnd is the end of the word at start, or else of the one character there.
func tokenEnd(source string, start int) int {
	length := strings.IndexFunc(source[start:], func(r rune) bool {
		return r < utf8.RuneSelf && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if length < 0 {
		return len(source)
	}
	return start + max(length, 1)
}

func withoutEnd(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}
