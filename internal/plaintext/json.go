package plaintext

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// DecodeJSON reads a file of JSON that a person keeps, with its comments and trailing commas. A blank one leaves value
// as it is. The error is a phrase that follows the file's name.
func DecodeJSON(data []byte, value any) error {
	const mostBrackets = 10_000 // the parser recurses with no limit of its own
	text, isText := Decode(data)
	switch {
	case !isText:
		return errors.New("it is not text")
	case strings.TrimSpace(text) == "":
		return nil
	case strings.Count(text, "[")+strings.Count(text, "{") > mostBrackets:
		return fmt.Errorf("it has over %d lists and objects", mostBrackets)
	}
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return fmt.Errorf("it is not JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	err = json.Unmarshal(standard, value)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("it has an unexpected %s on line %d", wrong.Value,
			1+strings.Count(text[:min(len(text), int(wrong.Offset))], "\n"))
	}
	return err
}
