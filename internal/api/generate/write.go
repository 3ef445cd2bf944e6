package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// language says how a client's language spells types.
type language struct {
	prefix, unknown, integer, mapOf string
	quote, or                       string
}

var (
	ts     = language{unknown: "unknown", integer: "number", mapOf: "Record<string, %s>", quote: "'", or: " | "}
	luaCAT = language{prefix: "tenon.", unknown: "any", integer: "integer", mapOf: "table<string, %s>", quote: `"`, or: "|"}
)

func (l language) oneOf(values []string) string {
	return l.quote + strings.Join(values, l.quote+l.or+l.quote) + l.quote
}

func (l language) typeOf(f field) string {
	if values := f.list("enum"); len(values) > 0 {
		return l.oneOf(values)
	}
	return l.spell(f.typ)
}

func (l language) spell(typ types.Type) string {
	switch typ := types.Unalias(typ).(type) {
	case *types.Named:
		switch typ.Obj().Pkg().Name() {
		case "api":
			return l.prefix + typ.Obj().Name()
		case "time":
			return "string"
		}
	case *types.Pointer:
		return l.spell(typ.Elem())
	case *types.Slice:
		return l.spell(typ.Elem()) + "[]"
	case *types.Map:
		return fmt.Sprintf(l.mapOf, l.spell(typ.Elem()))
	case *types.Basic:
		switch kind := typ.Info(); {
		case kind&types.IsBoolean != 0:
			return "boolean"
		case kind&types.IsInteger != 0:
			return l.integer
		case kind&types.IsFloat != 0:
			return "number"
		}
		return "string"
	}
	return l.unknown
}

func mark(optional bool) string {
	if optional {
		return "?"
	}
	return ""
}

// comment puts a comment on one line, between the marks given, or is empty.
func comment(before, doc, after string) string {
	if doc == "" {
		return ""
	}
	return before + strings.Join(strings.Fields(doc), " ") + after
}

func typeScript(declared []declaration) string {
	var b strings.Builder
	fmt.Fprintf(&b, "// %s\n", notice)
	for _, d := range declared {
		b.WriteString("\n" + comment("/** ", d.doc, " */\n"))
		switch {
		case d.values != nil:
			fmt.Fprintf(&b, "export type %s = %s;\n", d.name, ts.oneOf(d.values))
		case d.fields == nil:
			fmt.Fprintf(&b, "export type %s = Record<string, never>;\n", d.name)
		case slices.ContainsFunc(d.fields, func(f field) bool { return f.tag.Get("on") != "" }):
			fmt.Fprintf(&b, "export type %s = %s;\n", d.name, union(d, declared))
		default:
			fmt.Fprintf(&b, "export interface %s {\n", d.name)
			for _, f := range d.fields {
				fmt.Fprintf(&b, "%s  %s;\n", comment("  /** ", f.doc, " */\n"), member(f))
			}
			b.WriteString("}\n")
		}
	}
	return b.String()
}

func member(f field) string {
	method, ok := f.typ.(*types.Signature)
	if !ok {
		return f.name + mark(f.optional) + ": " + ts.typeOf(f)
	}
	answer := ts.spell(method.Results().At(0).Type())
	if data := f.tag.Get("data"); data != "" {
		answer = fmt.Sprintf("Omit<%s, 'data'> & { data?: %s }", answer, data)
	}
	return fmt.Sprintf("'%s': [%s, %s]", f.name, ts.spell(method.Params().At(0).Type()), answer)
}

// union spells a struct whose type field says which of the others are set.
func union(d declaration, declared []declaration) string {
	var common, variants []string
	for _, f := range d.fields {
		if f.name == "type" {
			variants = declared[slices.IndexFunc(declared, func(d declaration) bool { return d.name == ts.spell(f.typ) })].values
		} else if f.tag.Get("on") == "" {
			common = append(common, member(f))
		}
	}
	text := "{ " + strings.Join(common, "; ") + " } & (\n"
	for _, variant := range variants {
		members := []string{"type: '" + variant + "'"}
		for _, f := range d.fields {
			if f.optional = slices.Contains(f.list("on"), variant+"?"); f.optional || slices.Contains(f.list("on"), variant) {
				members = append(members, member(f))
			}
		}
		text += "  | { " + strings.Join(members, "; ") + " }\n"
	}
	return text + ")"
}

func lua(declared []declaration) string {
	var b strings.Builder
	fmt.Fprintf(&b, "---@meta\n-- %s\n-- luacheck: no max line length\n", notice)
	for _, d := range declared {
		if d.name == "Requests" {
			continue // LuaCATS can't tie a method's name to its types
		}
		b.WriteString("\n" + comment("---", d.doc, "\n"))
		if d.values != nil {
			fmt.Fprintf(&b, "---@alias %s %s\n", luaCAT.prefix+d.name, luaCAT.oneOf(d.values))
			continue
		}
		fmt.Fprintf(&b, "---@class %s\n", luaCAT.prefix+d.name)
		for _, f := range d.fields {
			optional := f.optional && (f.tag.Get("on") == "" || strings.Contains(f.tag.Get("on"), "?"))
			fmt.Fprintf(&b, "---@field %s%s %s%s\n", f.name, mark(optional), luaCAT.typeOf(f), comment(" ", f.doc, ""))
		}
	}
	return b.String()
}
