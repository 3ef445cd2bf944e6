package server

import (
	"io"
	"log/slog"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tenon/internal/api"
	"tenon/internal/project"
	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/rpc"
)

func manual(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// firstColumn lists the names with a prefix that the manual's tables have a row for.
func firstColumn(t *testing.T, prefix string) (names []string) {
	for _, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(manual(t), -1) {
		names = append(names, regexp.MustCompile(regexp.QuoteMeta(prefix)+`[\w/]+`).FindAllString(cell, -1)...)
	}
	return slices.Sorted(slices.Values(names))
}

func TestTheManualListsEveryMethodAndCommand(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	log := slog.New(slog.DiscardHandler)
	e, err := editor.New(rpc.NewPeer(t.Context(), nil, io.Discard, log), editor.Hello{RootPath: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	p, err := project.Open(e.Root, log)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	s := newSession(e, nil, Options{Project: p, Log: log})
	defer s.close()

	declared := []string{"tenon/diagnostics"}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[api.Requests]()) {
		declared = append(declared, field.Tag.Get("method"))
	}
	answered := slices.DeleteFunc(slices.Sorted(maps.Keys(s.handlers)), func(method string) bool {
		return !strings.HasPrefix(method, "tenon/")
	})
	if slices.Sort(declared); !slices.Equal(declared, answered) {
		t.Errorf("api.Requests has\n%q, but the server answers\n%q", declared, answered)
	}

	methods := append(answered, MethodTaskEvent, MethodChanged, editor.MethodApprove, editor.MethodSave)
	slices.Sort(methods)
	for prefix, known := range map[string][]string{"tenon/": methods, "tenon.": s.capabilities().ExecuteCommandProvider.Commands} {
		if documented := firstColumn(t, prefix); !slices.Equal(documented, known) {
			t.Errorf("docs/protocol.md lists\n%q, but the server has\n%q", documented, known)
		}
	}
}

func fieldsOf(shape reflect.Type) (names []string) {
	for _, field := range reflect.VisibleFields(shape) {
		if name, options, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name+strings.Repeat("?", min(1, len(options))))
		}
	}
	return names
}

func TestTheManualGivesEachAnswerAsItIs(t *testing.T) {
	// Nested shapes are checked on their own, so they are folded away, innermost first.
	var shapes []string
	innermost := regexp.MustCompile(`\{ ([^{}]*) \}`)
	for text := manual(t); innermost.MatchString(text); text = innermost.ReplaceAllString(text, "") {
		for _, match := range innermost.FindAllStringSubmatch(text, -1) {
			shapes = append(shapes, regexp.MustCompile(`:[^,]*`).ReplaceAllString(match[1], ""))
		}
	}
	for _, value := range []any{
		api.Result{}, api.Fault{}, api.Applied{}, api.Touched{}, api.Changeset{}, api.ChangedFile{}, api.Hunk{},
		api.TaskStarted{}, api.Location{}, api.Answer{}, api.Sides{},
	} {
		if shape := strings.Join(fieldsOf(reflect.TypeOf(value)), ", "); !slices.Contains(shapes, shape) {
			t.Errorf("docs/protocol.md lacks { %s }, the shape of %T", shape, value)
		}
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[api.TaskEvent]()) {
		for _, eventType := range strings.FieldsFunc(field.Tag.Get("on"), func(r rune) bool { return r == ',' || r == '?' }) {
			if !regexp.MustCompile("(?m)^\\|[^|]*`" + eventType + "`").MatchString(manual(t)) {
				t.Errorf("docs/protocol.md lacks a row for the event %s", eventType)
			}
		}
	}
}
