package bench

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"tenon/cmd/tenon/internal/harness"
)

// A corpus is a project that holds copies of Go's own source.
type corpus struct {
	*harness.Project
	textBytes int
	rare      []string // identifiers that occur one to ten times in a copy, in a fixed random order
}

func newCorpus(b *testing.B, copies int) *corpus {
	c := &corpus{Project: harness.NewProject(b, nil)}
	source := filepath.Join(strings.TrimSpace(c.Run("go", "env", "GOROOT")), "src")
	for n := range copies {
		if err := os.CopyFS(c.Path(fmt.Sprint("src", n)), os.DirFS(source)); err != nil {
			b.Fatal(err)
		}
	}
	counts := map[string]int{}
	for name := range strings.Lines(c.Run("find", "src0", "-type", "f")) {
		text := []byte(c.Read(strings.TrimSpace(name)))
		if bytes.IndexByte(text, 0) < 0 {
			c.textBytes += copies * len(text)
		}
		if strings.HasSuffix(name, ".go\n") {
			countWords(counts, text)
		}
	}
	c.rare = rareIdentifiers(counts)
	c.Run("sync", "--file-system", ".") // or writing the copies back would compete with what is measured
	debug.FreeOSMemory()
	return c
}

func countWords(counts map[string]int, text []byte) {
	notWord := func(r rune) bool { return r != '_' && (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') }
	for word := range bytes.FieldsFuncSeq(text, notWord) {
		counts[string(word)]++
	}
}

func rareIdentifiers(counts map[string]int) []string {
	identifier := regexp.MustCompile(`^[A-Za-z][A-Za-z_]{3}\w{2,36}$`)
	rare := slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(word string) bool { return counts[word] > 10 || !identifier.MatchString(word) })
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(rare), func(i, j int) { rare[i], rare[j] = rare[j], rare[i] })
	return rare
}

// take returns identifiers that no measurement has asked for yet.
func (c *corpus) take(n int) []string {
	taken := c.rare[:n]
	c.rare = c.rare[n:]
	return taken
}

// timeRipgrep times a search of the same files as Tenon's, with the output thrown away by a pipe: given
// /dev/null, ripgrep stops at the first match.
func (c *corpus) timeRipgrep(arguments harness.Object) time.Duration {
	flags := []string{"--hidden", "--no-require-git", "--line-number", "-e", arguments["pattern"].(string), "."}
	if arguments["case_insensitive"] == true {
		flags = append(flags, "-i")
	}
	cmd := c.Command("rg", flags...)
	cmd.Stdout = new(strings.Builder)
	began := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() > 1 {
		c.T.Fatal(err)
	}
	return time.Since(began)
}

func timeGrep(editor *harness.Editor, arguments harness.Object) time.Duration {
	began := time.Now()
	editor.OK(editor.Tool("", "grep", arguments))
	return time.Since(began)
}

func middle(times []time.Duration) float64 {
	return float64(slices.Sorted(slices.Values(times))[len(times)/2]) / float64(time.Millisecond)
}

// memoryBytes reads a size from a process's status: VmRSS for now, or VmHWM for its peak. Both count its code.
func memoryBytes(b *testing.B, pid int, field string) (size float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if _, rest, _ := strings.Cut(string(status), field+":"); err == nil {
		_, err = fmt.Sscan(rest, &size)
	}
	if err != nil {
		b.Fatalf("memory is measured on Linux only: %v", err)
	}
	return size * 1024
}

func folderBytes(b *testing.B, dir string) (total float64) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		b.Fatal(err)
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			total += float64(info.Size())
		}
	}
	return total
}
