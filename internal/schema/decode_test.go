package schema

import (
	"encoding/json"
	"testing"
)

func TestALongIntegerReachesAnotherProgramUnrounded(t *testing.T) {
	s := foreign(`{"properties": {"id": {"type": "integer"}, "name": {"type": "string"}}}`)
	for arguments, want := range map[string]string{
		`{"id": 1234567890123456789, "n": 3.0}`:                        `{"id":1234567890123456789,"n":3}`,
		`{"id": "1234567890123456789", "name": "1234567890123456789"}`: `{"id":1234567890123456789,"name":"1234567890123456789"}`,
		`{"inner": {"ids": [9007199254740993]}}`:                       `{"inner":{"ids":[9007199254740993]}}`,
	} {
		var args map[string]any
		err := s.Decode([]byte(arguments), true, &args)
		if got, _ := json.Marshal(args); err != nil || string(got) != want {
			t.Errorf("%s gives %s, %v", arguments, got, err)
		}
	}
}
