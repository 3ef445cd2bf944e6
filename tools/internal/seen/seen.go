// Package seen remembers which lines of which files a model has been shown.
package seen

// Record is what one task's model has been shown. The zero value is ready to use.
type Record struct{}
