package workspace

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkFileSize compares a 100,000-line file with a 10,000-line one, each open and under 100 pending hunks.
// The ratio that it reports should be at most 12.
func BenchmarkFileSize(b *testing.B) {
	for _, work := range []struct {
		name    string
		prepare func(d *fixture, c *Changeset, text string) func(i int)
	}{{"stage", stageOneEdit}, {"keystroke", typeOneKey}} {
		b.Run(work.name, func(b *testing.B) {
			var steps [2]func(int)
			for size, lines := range []int{10_000, 100_000} {
				steps[size] = work.prepare(underHunks(b, lines))
			}
			compare(b, "10k-lines", steps[0], "100k-lines", steps[1])
		})
	}
}

// compare runs two steps in turn, and reports the median time of each and their ratio.
func compare(b *testing.B, smallName string, small func(i int), largeName string, large func(i int)) {
	var times [2][]time.Duration
	for i := 0; b.Loop(); i++ {
		for size, step := range []func(int){small, large} {
			start := time.Now()
			step(i)
			times[size] = append(times[size], time.Since(start))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "ms/"+smallName)
	b.ReportMetric(median(times[1]), "ms/"+largeName)
	b.ReportMetric(median(times[1])/median(times[0]), "ratio")
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

func underHunks(b *testing.B, lines int) (*fixture, *Changeset, string) {
	var text strings.Builder
	for i := range lines / 4 {
		fmt.Fprintf(&text, "func f%06d(prices []int) int {\n\treturn sum(prices) + %06d\n}\n\n", i, i)
	}
	d := newFixture(b, tree{"f": text.String()})
	d.open("f")
	c := d.NewChangeset("benchmark")
	for i := range 100 {
		d.replace(c, "f", fmt.Sprintf("func f%06d", i*lines/400), "func renamed")
	}
	return d, c, text.String()
}

// stageOneEdit includes rendering the changeset, as the answer to a tool call does.
func stageOneEdit(d *fixture, c *Changeset, _ string) func(int) {
	d.replace(c, "f", "+ 001234", "+ step0")
	return func(i int) {
		d.replace(c, "f", fmt.Sprint("+ step", i), fmt.Sprint("+ step", i+1))
		c.Snapshot(background)
	}
}

// typeOneKey includes moving the hunks, as the editor's next request for them does.
func typeOneKey(d *fixture, c *Changeset, text string) func(int) {
	at := len(text)/2 + strings.Index(text[len(text)/2:], "sum(")
	return func(i int) {
		d.show("f", text[:at]+strings.Repeat("x", 1+i%20)+text[at:])
		if file, _ := c.File("f"); len(file.Hunks) != 100 || slices.ContainsFunc(file.Hunks, func(h Hunk) bool { return h.Conflict }) {
			d.t.Fatalf("typing disturbed the hunks")
		}
	}
}

// BenchmarkMissingDepth compares reading and writing a missing path 1,000 folders deep with one 100 deep.
func BenchmarkMissingDepth(b *testing.B) {
	deep := func(depth, i int) string { return fmt.Sprint(strings.Repeat("d/", depth), i) }
	b.Run("read", func(b *testing.B) {
		d := newFixture(b, tree{"d/d/f": ""})
		read := func(depth int) func(int) {
			return func(i int) { d.fails(errOf(d.View().Read(deep(depth, i))), NotFound) }
		}
		compare(b, "100-deep", read(100), "1000-deep", read(1000))
	})
	b.Run("write", func(b *testing.B) {
		d := newFixture(b, tree{"d/d/f": ""})
		write := func(depth int) func(int) {
			return func(int) {
				c := d.NewChangeset("deep")
				d.write(c, deep(depth, 1), "text")
				d.write(c, deep(depth, 2), "text")
			}
		}
		compare(b, "100-deep", write(100), "1000-deep", write(1000))
	})
}

// BenchmarkChangesetSize compares one more edit in a changeset of 3,000 files with one in a changeset of 3.
// The ratio should be at most 2.
func BenchmarkChangesetSize(b *testing.B) {
	edit := func(files int) func(int) {
		d := newFixture(b, manyFiles(files, "old"))
		c := d.rewriteAll(manyFiles(files, "new"))
		d.mark(d.replace(c, "pkg0/f1", "line 20.", "step 0."))
		return func(i int) { d.replace(c, "pkg0/f1", fmt.Sprintf("step %d.", i), fmt.Sprintf("step %d.", i+1)) }
	}
	compare(b, "3-files", edit(3), "3000-files", edit(3000))
}
