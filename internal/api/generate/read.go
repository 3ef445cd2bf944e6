package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// declaration is an exported type: a struct with fields, or a string with values.
type declaration struct {
	name, doc string
	fields    []field
	values    []string
}

type field struct {
	name, doc string
	typ       types.Type
	optional  bool
	tag       reflect.StructTag
}

// list splits the value of one of the field's tags.
func (f field) list(key string) []string {
	return strings.FieldsFunc(f.tag.Get(key), func(r rune) bool { return r == ',' })
}

// read returns a package's exported types, in the order of its files.
func read(path string) (declared []declaration, err error) {
	mode := packages.NeedName | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Mode: mode}, path)
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, fmt.Errorf("%s does not compile", path)
	}
	r := reader{docs: map[types.Object]string{}, values: map[types.Type][]string{}}
	for _, file := range loaded[0].Syntax {
		r.scan(file, loaded[0].TypesInfo)
	}
	for _, object := range r.exported {
		d := declaration{name: object.Name(), doc: r.docs[object], values: r.values[object.Type()]}
		if shape, ok := object.Type().Underlying().(*types.Struct); ok {
			d.fields = r.fields(shape)
		} else if d.values == nil {
			return nil, fmt.Errorf("%s is neither a struct nor a string with constants", object.Name())
		}
		declared = append(declared, d)
	}
	return declared, nil
}

type reader struct {
	exported []types.Object
	docs     map[types.Object]string
	values   map[types.Type][]string
}

func (r *reader) scan(file *ast.File, info *types.Info) {
	var above *ast.CommentGroup
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return false
		case *ast.GenDecl:
			above = node.Doc
		case *ast.TypeSpec:
			if node.Name.IsExported() {
				r.exported = append(r.exported, info.Defs[node.Name])
				r.docs[info.Defs[node.Name]] = above.Text()
			}
		case *ast.Field:
			for _, name := range node.Names {
				r.docs[info.Defs[name]] = node.Doc.Text()
			}
		case *ast.Ident:
			if constant, ok := info.Defs[node].(*types.Const); ok {
				value, _ := strconv.Unquote(constant.Val().ExactString())
				r.values[constant.Type()] = append(r.values[constant.Type()], value)
			}
		}
		return true
	})
}

// fields lists a struct's members as JSON has them, with those of embedded structs in their place.
func (r *reader) fields(shape *types.Struct) (fields []field) {
	for i := range shape.NumFields() {
		member, tag := shape.Field(i), reflect.StructTag(shape.Tag(i))
		name, options, _ := strings.Cut(tag.Get("json"), ",")
		if inner, ok := member.Type().Underlying().(*types.Struct); ok && member.Embedded() && name == "" {
			fields = slices.Concat(fields, r.fields(inner))
		} else if name += tag.Get("method"); name != "" && name != "-" {
			fields = append(fields, field{name, r.docs[member], member.Type(), options != "", tag})
		}
	}
	return fields
}
