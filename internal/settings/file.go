package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"tenon/internal/environ"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// RepositoryFile is the file, at the root, in which a repository may tighten settings.
const RepositoryFile = ".tenon.toml"

// maxFile bounds the work that an untrusted repository can cause.
const maxFile = 256 << 10

// ConfigFileIn is the path of the person's settings.
func ConfigFileIn(env environ.Env) string {
	return filepath.Join(baseDir(env, "XDG_CONFIG_HOME", ".config"), "tenon", "config.toml")
}

// StateHome is the folder under which Tenon keeps its state.
func StateHome() string {
	return filepath.Join(baseDir(nil, "XDG_STATE_HOME", ".local/state"), "tenon")
}

// baseDir ignores a relative value, as the XDG specification asks: it would point into the repository.
func baseDir(env environ.Env, variable, underHome string) string {
	if dir := env.Get(variable); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(home(), underHome)
}

func home() string {
	if dir, err := os.UserHomeDir(); err == nil && filepath.IsAbs(dir) {
		return dir
	}
	if account, err := user.Current(); err == nil && account.HomeDir != "" {
		return account.HomeDir
	}
	return "/"
}

func expandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(home(), path[1:])
	}
	return path
}

// readConfig returns nothing for a file that isn't there.
func readConfig(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFile+1))
}

// parseTOML reads a file as editors save it: with a BOM or none, in UTF-8 or
// UTF-16, and with any line ending.
func parseTOML(data []byte) (map[string]any, error) {
	if len(data) > maxFile {
		return nil, fmt.Errorf("it is larger than %d KiB", maxFile>>10)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("its encoding is not UTF-8; save it as UTF-8")
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if isTooDeep(text) {
		return nil, errors.New("its keys or lists are nested too deeply")
	}
	var tree map[string]any
	_, err = toml.Decode(text, &tree)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, fmt.Errorf("line %d: %s", syntax.Position.Line, explainSyntax(syntax, text))
	}
	return tree, err
}

// isTooDeep guards the TOML parser, whose cost is quadratic in the depth of a
// key or table. It counts inside strings too, which only errs far from any real file.
func isTooDeep(text string) bool {
	const most = 1000
	for line := range strings.Lines(text) {
		if strings.Count(line, ".") > most {
			return true
		}
	}
	return strings.Count(text, "{") > most || strings.Count(text, "[") > 10*most
}

func explainSyntax(syntax toml.ParseError, text string) string {
	lines := strings.Split(text, "\n")
	line := lines[max(0, min(syntax.Position.Line, len(lines))-1)]
	switch {
	case strings.ContainsAny(line, "“”‘’"):
		return `it has curly quotes; use straight ones (")`
	case strings.ContainsRune(line, '\u00a0'):
		return "it has a no-break space; use an ordinary one"
	}
	return syntax.Message
}

// ConfigFile is ConfigFileIn for this process.
func ConfigFile() string { return ConfigFileIn(nil) }
