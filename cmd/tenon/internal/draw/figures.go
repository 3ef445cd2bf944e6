package draw

import (
	"fmt"
	"strings"
	"time"

	"tenon/internal/api"
	"tenon/internal/words"
)

// Dollars is a cost, to the cent.
func Dollars(cost float64) string {
	if cost < 0.005 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", cost)
}

// Elapsed is a short time, as "8s" or "2m 05s".
func Elapsed(d time.Duration) string {
	seconds := int(d.Seconds())
	if seconds < 60 {
		return fmt.Sprintf("%ds", seconds)
	}
	return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
}

// Date is a local time, with the year in place of the hour when it is not this year's.
func Date(t time.Time) string {
	if t = t.Local(); t.Year() != time.Now().Year() {
		return t.Format("Jan _2  2006")
	}
	return t.Format("Jan _2 15:04")
}

// Pending is how many hunks wait for review, or "".
func Pending(hunks int) string {
	if hunks == 0 {
		return ""
	}
	return words.Count(hunks, "hunk")
}

// TaskOutcome is how a task stands, in a word or three.
func TaskOutcome(task api.Task) string {
	// A task that only answered a question has nothing to have tested.
	if task.Status != api.Completed || task.Outcome == "" || task.Outcome == "untested" && task.Hunks == 0 {
		return string(task.Status)
	}
	return strings.ReplaceAll(task.Outcome, "_", " ")
}
