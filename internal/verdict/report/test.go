package report

import "slices"

// Status is how a test ended.
type Status string

// The ways that a test can end. Only Report.StatusOf gives the last two.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	// Absent is a test that the run would have named if it had run it.
	Absent Status = "absent"
	// Unknown is a test that the run may not have reached.
	Unknown Status = "unknown"
)

// Test is one result. File and Name identify it, and are the same however verbose the run was.
type Test struct {
	// File is what the runner groups tests by: a file, a Go package, a Python module, a Java class or a cargo target.
	// It is "" where the runner doesn't say, as some don't for a pass.
	File string
	// Name is the runner's own name for the test within File.
	Name   string
	Status Status
	// NoLoad marks a failure to build, import or collect. No test of File ran, or none at all if File is "".
	NoLoad bool
	// Path, Line and Message say where in the project a failure arose, if that is known, and why.
	Path         string
	Line, Column int
	Message      string
	// Detail is the runner's own explanation, shortened. Only a run's first failures have one.
	Detail string
}

// Same reports whether two results are of one test.
func (t Test) Same(other Test) bool {
	return t.File == other.File && t.Name == other.Name
}

// Failing lists the tests that failed.
func (r Report) Failing() []Test {
	return slices.DeleteFunc(slices.Clone(r.Tests), func(t Test) bool { return t.Status != Failed })
}

// SomePassed reports whether any test ran and passed, counted or not.
func (r Report) SomePassed() bool {
	return r.Passed > 0 || r.UnnamedPasses
}

// StatusOf says how a test of another run fared in this one. A test whose file didn't load has failed. Where the
// runner names no passes, a test that didn't fail is taken to have passed, though it may have been skipped or removed.
func (r Report) StatusOf(test Test) Status {
	var status Status
	fileRan := slices.Contains(r.Finished, test.File)
	for _, own := range r.Tests {
		switch {
		case own.Status == Failed && (own.Same(test) || own.NoLoad && !test.NoLoad && own.File == test.File):
			return Failed
		case own.Name == test.Name && (own.File == test.File || own.File == "") && status != Passed:
			if own.Status == Failed {
				return Failed
			}
			status = own.Status
		case own.File == test.File && !own.NoLoad && test.NoLoad:
			fileRan = true
		}
	}
	switch {
	case status != "":
		return status
	case !r.Complete && !fileRan:
		return Unknown
	case r.UnnamedPasses || test.NoLoad:
		return Passed
	}
	return Absent
}
