package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tenon/cmd/tenon/internal/harness"
	"tenon/internal/api"
)

// report runs a measurement as a sub-benchmark that shows only its own figures.
func report(b *testing.B, name string, measure func(b *testing.B) map[string]float64) {
	b.Run(name, func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		for unit, value := range measure(b) {
			b.ReportMetric(value, unit)
		}
	})
}

// race gives the median times of the same searches by Tenon and by ripgrep, taking turns in rounds of ten.
func (c *corpus) race(editor *harness.Editor, searches []harness.Object) map[string]float64 {
	var ours, theirs []time.Duration
	for round := range slices.Chunk(searches, 10) {
		for _, arguments := range round {
			ours = append(ours, timeGrep(editor, arguments))
		}
		for _, arguments := range round {
			theirs = append(theirs, c.timeRipgrep(arguments))
		}
	}
	return map[string]float64{"tenon-ms": middle(ours), "rg-ms": middle(theirs), "times-faster": middle(theirs) / middle(ours)}
}

func searchesFor(words []string, search func(word string) harness.Object) (searches []harness.Object) {
	for _, word := range words {
		searches = append(searches, search(word))
	}
	return searches
}

func plainSearch(pattern string) harness.Object { return harness.Object{"pattern": pattern} }

// watchFirstBuild waits for the index, and returns when searches began to use all of its text. That is when its last
// segment appeared: each is stored once it is in use, and again under the same name with its outlines.
func watchFirstBuild(editor *harness.Editor) (dir string, textIndexed time.Time) {
	var status api.Status
	for known := 0; !status.Index.Ready; time.Sleep(10 * time.Millisecond) {
		editor.Call("tenon/status", harness.Object{}, &status)
		if segments, _ := filepath.Glob(filepath.Join(status.Index.Dir, "*.segment")); len(segments) > known {
			known, textIndexed = len(segments), time.Now()
		}
	}
	return status.Index.Dir, textIndexed
}

func BenchmarkSearch(b *testing.B) {
	c := newCorpus(b, 1)
	began := time.Now()
	editor := c.Start(nil)
	dir, textIndexed := watchFirstBuild(editor)
	built := time.Since(began)
	report(b, "first-build", func(*testing.B) map[string]float64 {
		return map[string]float64{
			"seconds": built.Seconds(), "text-seconds": textIndexed.Sub(began).Seconds(), "text-MB": float64(c.textBytes) / 1e6,
		}
	})

	shapes := []string{`func .*%s`, `\b%s\b`, `%s\w*\(`, `^\s*\w*%s\s*(:?=|,)`}
	for _, race := range []struct {
		name     string
		searches []harness.Object
	}{
		{"rare-identifier", searchesFor(c.take(200), plainSearch)},
		{"ignoring-case", searchesFor(c.take(200), func(word string) harness.Object { return harness.Object{"pattern": word, "case_insensitive": true} })},
		{"regex-with-literal", searchesFor(c.take(200), func(word string) harness.Object { return plainSearch(fmt.Sprintf(shapes[len(word)%len(shapes)], word)) })},
		{"common-word", searchesFor([]string{"return", "func", "error", "string", "uintptr", "err", "Errorf", "AddArg", "syscall"}, plainSearch)},
		{"no-literal", searchesFor(slices.Repeat([]string{`[A-Z]{12}[0-9]{4}`}, 9), plainSearch)},
		{"no-literal-words", searchesFor(slices.Repeat([]string{`[a-z]{9}\s+[a-z]{9}\s+[a-z]{9}\s+[a-z]{9}`}, 9), plainSearch)},
	} {
		report(b, race.name, func(*testing.B) map[string]float64 { return c.race(editor, race.searches) })
	}
	report(b, "at-rest", func(b *testing.B) map[string]float64 {
		time.Sleep(3 * time.Second) // a server is at rest once searches have paused
		memory, text := memoryBytes(b, editor.PID(), "VmRSS"), float64(c.textBytes)
		return map[string]float64{"memory-MB": memory / 1e6, "memory/text": memory / text, "disk/text": folderBytes(b, dir) / text}
	})
	report(b, "find-symbol", func(*testing.B) map[string]float64 {
		times := map[string][]time.Duration{}
		for _, word := range c.take(30) {
			for match, name := range map[string]string{"exact": word, "fuzzy": word[:4]} {
				began := time.Now()
				editor.OK(editor.Tool("", "find_symbol", harness.Object{"name": name, "match": match}))
				times[match] = append(times[match], time.Since(began))
			}
		}
		return map[string]float64{"exact-ms": middle(times["exact"]), "fuzzy-ms": middle(times["fuzzy"])}
	})
	editor.Close()

	report(b, "restart", func(*testing.B) map[string]float64 {
		return c.raceFromStart("", func(string) time.Duration {
			began := time.Now()
			editor := c.Start(nil)
			defer editor.Close()
			editor.AwaitIndex()
			return time.Since(began)
		})
	})
	report(b, "without-inotify", func(*testing.B) map[string]float64 {
		c.Env = append(c.Env, "TENON_WATCH=off")
		defer func() { c.Env = c.Env[:len(c.Env)-1] }()
		editor := c.Start(nil)
		defer editor.Close()
		editor.AwaitIndex()
		return c.race(editor, searchesFor(c.take(30), plainSearch))
	})
	// A word with no hits leaves out the parsing that names the symbols around them.
	for _, race := range []struct{ name, suffix string }{{"no-index-yet", "0q"}, {"no-index-yet-with-symbols", ""}} {
		report(b, race.name, func(b *testing.B) map[string]float64 {
			return c.raceFromStart(race.suffix, func(word string) time.Duration {
				if err := os.RemoveAll(dir); err != nil {
					b.Fatal(err)
				}
				editor := c.Start(nil)
				defer editor.Close()
				return timeGrep(editor, plainSearch(word))
			})
		})
	}
}

// raceFromStart compares the median time of some work by a new server with that of one ripgrep scan.
func (c *corpus) raceFromStart(suffix string, work func(word string) time.Duration) map[string]float64 {
	var ours, theirs []time.Duration
	for _, word := range c.take(15) {
		ours, theirs = append(ours, work(word+suffix)), append(theirs, c.timeRipgrep(plainSearch(word+suffix)))
	}
	return map[string]float64{"tenon-ms": middle(ours), "rg-ms": middle(theirs), "rg-scans": middle(ours) / middle(theirs)}
}

func BenchmarkSearchTenCopies(b *testing.B) {
	measure := func(copies int) (milliseconds, memory float64) {
		c := newCorpus(b, copies)
		// The server that builds the index shares outlines between copies, which would flatter its memory.
		builder := c.Start(nil)
		builder.AwaitIndex()
		builder.Close()
		editor := c.Start(nil)
		defer editor.Close()
		editor.AwaitIndex()
		var times []time.Duration
		for _, word := range c.take(200) {
			times = append(times, timeGrep(editor, plainSearch(word)))
		}
		return middle(times), memoryBytes(b, editor.PID(), "VmRSS")
	}
	oneTime, oneMemory := measure(1)
	tenTime, tenMemory := measure(10)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(tenTime, "tenon-ms")
	b.ReportMetric(tenMemory/1e6, "memory-MB")
	b.ReportMetric(tenTime/oneTime, "time-growth")
	b.ReportMetric(tenMemory/oneMemory, "memory-growth")
}
