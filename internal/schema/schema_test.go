package schema

import (
	"encoding/json"
	"strings"
	"testing"
)

func foreign(text string) *Schema { return Foreign([]byte(text)) }

func TestAForeignSchemaIsPublishedAsOnePlainObject(t *testing.T) {
	const bare = `{"properties":{},"type":"object"}`
	for written, want := range map[string]string{
		`"no"`: bare, `{"properties": [1], "required": 7, "not": {}}`: bare,
		`{"title": "` + strings.Repeat("x", maxForeign) + `"}`:   bare,
		`{"properties": {"a": null}, "required": ["a", 1, "a"]}`: `{"properties":{"a":{}},"required":["a"],"type":"object"}`,
		`{"oneOf": [{"properties": {"a": {"const": 1}}}, {"properties": {"a": {"const": 2}, "b": {}}}]}`: `{"properties":` +
			`{"a":{"anyOf":[{"const":1},{"const":2}]},"b":{}},"type":"object"}`,
	} {
		if got := string(foreign(written).JSON); got != want {
			t.Errorf("%.100s is published as %.200s", written, got)
		}
	}
}

func TestAForeignSchemaChecksWhatItCanAndLetsTheRestThrough(t *testing.T) {
	s := foreign(`{"required": ["n"], "properties": {"n": {"type": "integer"}, "loop": {"$ref": "#/properties/loop"}}}`)
	for arguments, problem := range map[string]string{
		`{"n": "2", "loop": 1, "other": 1}`: "", `{"n": "two"}`: `"n" is wrong`, `{}`: `"n" is missing`,
	} {
		var args map[string]any
		err := s.Decode([]byte(arguments), true, &args)
		if problem == "" && (err != nil || args["n"] != 2.0) || problem != "" && (err == nil || !strings.Contains(err.Error(), problem)) {
			t.Errorf("%s gives %v, %v", arguments, args, err)
		}
	}
}

func FuzzForeignSchema(f *testing.F) {
	f.Add(`{"properties": {"a": {"enum": [1, "b"]}, "b": true, "c": {"type": ["array", "null"], "items": {}}}}`, `{"a": 1, "c": "[2]"}`)
	f.Fuzz(func(t *testing.T, text, arguments string) {
		s := foreign(text)
		var published map[string]any
		if json.Unmarshal(s.JSON, &published) != nil || published["type"] != "object" {
			t.Errorf("it publishes %s", s.JSON)
		}
		if s.Decode([]byte(arguments), true, new(map[string]any)) != nil && !strings.HasPrefix(s.Usage(), "{") {
			t.Errorf("its usage is %s", s.Usage())
		}
	})
}
