package schema

import (
	"encoding/json"
	"strings"
	"testing"
)

func foreign(text string) *Schema {
	var decoded any
	_ = json.Unmarshal([]byte(text), &decoded)
	return Foreign(decoded)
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
