package settings

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// These parsers never repeat a value in an error: it may be a misplaced secret.

func text(raw any) (string, error) {
	if value, ok := raw.(string); ok && !strings.ContainsRune(value, 0) {
		return value, nil
	}
	return "", errors.New("must be a string, in quotes")
}

func nonBlank(raw any) (string, error) {
	value, err := text(raw)
	if err == nil && strings.TrimSpace(value) == "" {
		return "", errors.New("must not be empty")
	}
	return value, err
}

// shellLine refuses the spaces that come with text copied from a web page, at which a shell splits no words.
func shellLine(raw any) (string, error) {
	value, err := text(raw)
	if strings.ContainsRune(value, '\u00a0') {
		return "", errors.New("must have ordinary spaces in place of its no-break ones")
	}
	return value, err
}

func path(raw any) (string, error) {
	value, err := nonBlank(raw)
	return expandHome(value), err
}

func glob(raw any) (string, error) {
	value, err := nonBlank(raw)
	if err == nil && !doublestar.ValidatePattern(value) {
		return "", errors.New("must be a glob whose brackets and braces are closed")
	}
	return value, err
}

func oneOf(choices ...string) func(any) (string, error) {
	return func(raw any) (string, error) {
		if value, ok := raw.(string); ok && (value == "" || slices.Contains(choices, value)) {
			return value, nil
		}
		return "", fmt.Errorf(`must be one of "%s"`, strings.Join(choices, `", "`))
	}
}

func address(raw any) (string, error) {
	value, err := text(raw)
	if err != nil || value == "" {
		return "", err
	}
	if parsed, err := url.Parse(value); err != nil || parsed.Host == "" ||
		(parsed.Scheme != "http" && parsed.Scheme != "https") {
		return "", errors.New("must be a URL that starts with http:// or https://")
	}
	return value, nil
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func variable(raw any) (string, error) {
	value, err := text(raw)
	if err == nil && value != "" && !variableName.MatchString(value) {
		return "", errors.New("must be the name of an environment variable, not the key itself")
	}
	return value, err
}

func count(raw any) (int, error) {
	if value, ok := wholeNumber(raw, math.MaxInt32); ok {
		return value, nil
	}
	return 0, errors.New("must be a whole number above 0, without quotes")
}

func port(raw any) (int, error) {
	if value, ok := wholeNumber(raw, math.MaxUint16); ok {
		return value, nil
	}
	return 0, errors.New("must be a number from 1 to 65535")
}

func wholeNumber(raw any, most float64) (int, bool) {
	number, _ := raw.(float64)
	if integer, ok := raw.(int64); ok {
		number = float64(integer)
	}
	return int(number), number >= 1 && number <= most && number == math.Trunc(number)
}

// list keeps the good items beside its error: one bad entry must not switch a deny list off.
func list[T any](parse func(any) (T, error)) func(any) ([]T, error) {
	return func(raw any) (values []T, problem error) {
		items, ok := raw.([]any)
		if !ok && !isEmpty(raw) {
			return nil, errors.New("must be a list, in square brackets")
		}
		values = []T{}
		for i, item := range items {
			if value, err := parse(item); err == nil {
				values = append(values, value)
			} else if problem == nil {
				problem = &itemError{i + 1, err}
			}
		}
		return values, problem
	}
}

type itemError struct {
	number int
	cause  error
}

func (e *itemError) Error() string {
	return fmt.Sprintf("item %d %v", e.number, e.cause)
}

// isEmpty is true of {} and [], which Lua can't tell apart.
func isEmpty(raw any) bool {
	switch value := raw.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return false
}
