package main

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const releasedExports = "testdata/exports.txt"

var pinExports = flag.Bool("pin-exports", false, "add the exported names that are new to "+releasedExports)

func TestReleasedGoNamesKeepTheirSignatures(t *testing.T) {
	current := exportedNames(t)
	data, err := os.ReadFile(releasedExports)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if _, found := slices.BinarySearch(current, strings.TrimSpace(line)); !found {
			t.Errorf("this was released, and is gone or changed; keep it with an alias or a forwarder:\n%s", line)
		}
	}
	if *pinExports && !t.Failed() {
		if err := os.WriteFile(releasedExports, []byte(strings.Join(current, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// exportedNames describes, a line each and sorted, all that a program outside the module can use.
func exportedNames(t *testing.T) []string {
	t.Helper()
	public := []string{"tenon/agent", "tenon/agent/agenttest", "tenon/lsp", "tenon/symbols", "tenon/tools", "tenon/workspace"}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, public...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("loading the public packages: %v", err)
	}
	slices.SortFunc(loaded, func(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) })
	var objects []types.Object
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				objects = append(objects, object)
			}
		}
	}
	s := surface{labels: map[*types.TypeName]string{}}
	for _, object := range objects {
		if named, ok := types.Unalias(object.Type()).(*types.Named); ok && isTypeName(object) && isOurs(named) {
			s.label(named, qualified(object))
		}
	}
	for _, object := range objects {
		s.addObject(object)
	}
	for i := 0; i < len(s.reached); i++ {
		s.addMembers(s.reached[i])
	}
	slices.Sort(s.lines)
	return slices.Compact(s.lines)
}

// surface names each of the module's types as a program outside would, so that moving or renaming an
// internal type changes no line.
type surface struct {
	labels  map[*types.TypeName]string
	reached []*types.Named
	lines   []string
}

func qualified(object types.Object) string { return object.Pkg().Name() + "." + object.Name() }

func isTypeName(object types.Object) bool {
	_, ok := object.(*types.TypeName)
	return ok
}

func isOurs(named *types.Named) bool {
	return named.Obj().Pkg() != nil && strings.HasPrefix(named.Obj().Pkg().Path(), "tenon/")
}

func (s *surface) add(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

func (s *surface) label(named *types.Named, proposed string) string {
	if _, known := s.labels[named.Obj()]; !known {
		s.labels[named.Obj()] = proposed
		s.reached = append(s.reached, named)
	}
	return s.labels[named.Obj()]
}

func (s *surface) addObject(object types.Object) {
	name := qualified(object)
	switch object := object.(type) {
	case *types.Const:
		value := object.Val().ExactString()
		if name == "symbols.Version" { // its purpose is to change
			value = "any"
		}
		s.add("%s const %s = %s", name, s.spell(object.Type(), name), value)
	case *types.Var:
		s.add("%s var %s", name, s.spell(object.Type(), name))
	case *types.TypeName:
		s.add("%s type %s", name, s.spell(object.Type(), name))
	default:
		s.add("%s %s", name, s.spell(object.Type(), name))
	}
}

func (s *surface) addMembers(named *types.Named) {
	name := s.labels[named.Obj()]
	if fields, ok := named.Underlying().(*types.Struct); ok {
		s.addFields(name, fields)
	} else {
		s.add("%s is %s", name, s.spell(named.Underlying(), name))
	}
	values := types.NewMethodSet(named)
	for method := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if member := name + "." + method.Obj().Name(); method.Obj().Exported() {
			s.add("%s method %s", member, s.spell(method.Type(), member))
			if values.Lookup(nil, method.Obj().Name()) != nil {
				s.add("%s takes a value", member)
			}
		}
	}
}

func (s *surface) addFields(owner string, fields *types.Struct) {
	for field := range fields.Fields() {
		if member := owner + "." + field.Name(); field.Exported() {
			s.add("%s field %s", member, s.spell(field.Type(), member))
		}
		if promoted, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			s.addFields(owner, promoted)
		}
	}
}

// spell writes a type without parameter names. One with no public name is named after the place where it was reached.
func (s *surface) spell(typ types.Type, place string) string {
	switch typ := types.Unalias(typ).(type) {
	case *types.Named:
		if isOurs(typ) {
			return s.label(typ, "typeof("+place+")")
		}
		var arguments []string
		for argument := range typ.TypeArgs().Types() {
			arguments = append(arguments, s.spell(argument, place))
		}
		name, _, _ := strings.Cut(typ.String(), "[")
		if arguments == nil {
			return name
		}
		return name + "[" + strings.Join(arguments, ", ") + "]"
	case *types.Pointer:
		return "*" + s.spell(typ.Elem(), place)
	case *types.Slice:
		return "[]" + s.spell(typ.Elem(), place)
	case *types.Map:
		return "map[" + s.spell(typ.Key(), place+" key") + "]" + s.spell(typ.Elem(), place)
	case *types.Signature:
		parameters := s.spellAll(typ.Params(), place+" parameter")
		if typ.Variadic() {
			parameters += "..."
		}
		return "func(" + parameters + ") (" + s.spellAll(typ.Results(), place+" result") + ")"
	case *types.Interface:
		// One line for all, since a new method breaks whoever implements the interface.
		var methods []string
		for method := range typ.Methods() {
			methods = append(methods, method.Name()+" "+s.spell(method.Type(), place+"."+method.Name()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	default:
		return typ.String()
	}
}

func (s *surface) spellAll(tuple *types.Tuple, place string) string {
	spelled := make([]string, tuple.Len())
	for i := range spelled {
		spelled[i] = s.spell(tuple.At(i).Type(), fmt.Sprint(place, " ", i))
	}
	return strings.Join(spelled, ", ")
}
