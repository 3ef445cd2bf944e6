package syntax

import (
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// maxName is the longest that one part of a name may be, in bytes.
const maxName = 200

// nameOf gives the dotted name that a node spells, and the range of its last part.
func (s source) nameOf(node *sitter.Node) (name string, start, end int) {
	start, end = s.extent(innermostDeclarator(node))
	written := s.text[start:end]
	if len(written) > maxName {
		return "", start, end
	}
	path, operator := written, ""
	if i := strings.LastIndex(written, "operator"); i == 0 || i > 0 && written[i-1] == ':' {
		path, operator = written[:i], written[i:]
	}
	if strings.Trim(path, "<=>[]") != "" { // Ruby names methods with brackets alone
		path = withoutBrackets(path)
	}
	if i := strings.LastIndexAny(written[:len(written)-len(operator)], `.:\`); i >= 0 {
		start += i + 1
	}
	parts := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(`.:\"'`+"`", r) })
	return joinNames(strings.Join(parts, "."), operator), start, end
}

// innermostDeclarator finds the name in a C declarator, such as "*(*name)(int)".
func innermostDeclarator(node *sitter.Node) *sitter.Node {
	for strings.HasSuffix(node.Type(), "_declarator") && node.Type() != "variable_declarator" { // Lua's is a dotted name
		inner := node.ChildByFieldName("declarator")
		if inner == nil && node.NamedChildCount() > 0 {
			inner = node.NamedChild(int(node.NamedChildCount()) - 1)
		}
		if inner == nil {
			break
		}
		node = inner
	}
	return node
}

// typeName is the bare name in a type, such as "Set" for "*Set[T]" and "Pool" for "&'a mut db::Pool<T>".
func typeName(written string) string {
	words := strings.FieldsFunc(withoutBrackets(written), func(r rune) bool { return strings.ContainsRune("*&:.?()"+whitespace, r) })
	if len(words) == 0 || len(written) > maxName {
		return ""
	}
	return words[len(words)-1]
}

// withoutBrackets removes type arguments.
func withoutBrackets(name string) string {
	if !strings.ContainsAny(name, "<[") {
		return name
	}
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '<' || r == '[':
			depth++
		case r == '>' || r == ']':
			depth = max(0, depth-1)
		case depth == 0:
			return r
		}
		return -1
	}, name)
}

func joinNames(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "." + inner
}

func isUpperCase(name string) bool {
	return len(name) > 1 && name == strings.ToUpper(name) && name != strings.ToLower(name)
}
