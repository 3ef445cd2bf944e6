// Package prompt holds what Tenon says to a model, as templates in the files beside this one.
package prompt

import (
	"embed"
	"strings"
	"sync"
	"text/template"

	"tenon/agent/internal/history"
	"tenon/internal/instructions"
	"tenon/workspace"
)

//go:embed *.tmpl
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"trim": strings.TrimSpace}).ParseFS(files, "*.tmpl"))
})

// render panics on a template that doesn't fit its data: that is a mistake in this package.
func render(name string, data any) string {
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}

// System is the system prompt. It is the same for every request in one mode, so that a provider's cache holds.
func System(mode string) string {
	return render("system.tmpl", mode)
}

// Rules are those of one folder. Changed is set if they replace others, and then there may be no files.
type Rules struct {
	Folder  string
	Files   []instructions.Rules
	Changed bool
}

// Project is what a model is told of its surroundings as it starts.
type Project struct {
	Probe, CheckCommand string
	Skills              []instructions.Command
}

// Briefing is the context that comes with the person's prompts. Any field may be empty.
type Briefing struct {
	Project
	Rules       []Rules
	Decisions   []workspace.Decision
	Diagnostics []string
	Selections  []string
	Attachments []history.Attachment
	Prompts     []history.Prompt
	// NewMode is set when the person has changed the mode.
	NewMode string
	// Steering is set when the prompts came in the middle of a turn, and Planning while nothing is approved yet.
	Steering, Planning bool
}

func (b Briefing) String() string {
	return render("briefing.tmpl", b)
}

// Supplement follows the results of a reply's calls.
type Supplement struct {
	Rules []Rules
	// Images names the files whose images come with it.
	Images []string
}

func (s Supplement) String() string {
	return render("supplement", s)
}

// Handover takes the place of a conversation that has grown too long.
type Handover struct {
	Project
	Rules   []Rules
	Prompts []history.Prompt
	Summary string
	Staged  []workspace.File
	Tested  workspace.Tested
	// Approved is set in plan mode once the person has accepted the plan.
	Approved bool
}

func (h Handover) String() string {
	return render("handover.tmpl", h)
}

// Summarise asks for the summary in a Handover.
func Summarise(conversation string) string {
	return render("summarise.tmpl", conversation)
}

// Note is a short message from Tenon, by its name in notes.tmpl.
type Note string

// The notes, each with the data that it takes.
const (
	TestsFailed Note = "testsFailed" // the run's text
	CutOff      Note = "cutOff"
	CallCutOff  Note = "callCutOff"
	Repeating   Note = "repeating"
	BadPlan     Note = "badPlan" // the error
	Approved    Note = "approved"
	Declined    Note = "declined"
	PlanRan     Note = "planRan" // a report of each step

	TryCall Note = "tryCall"

	ToolsAsText  Note = "toolsAsText"  // []model.Tool
	CallAsText   Note = "callAsText"   // a model.Call
	ResultAsText Note = "resultAsText" // the result's text
)

// With fills in a note.
func (n Note) With(data any) string {
	return render(string(n), data)
}

func (n Note) String() string {
	return n.With(nil)
}
