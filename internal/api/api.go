// Package api is the one definition of what Tenon adds to the wire, as docs/protocol.md describes it. It holds plain
// data and no behaviour. `make wire` turns its exported types into the editors' protocol.ts and types.lua.
//
// Beside json, the generator reads these struct tags:
//
//	enum:"a,b"     the values of a string
//	on:"a,b?"      the values of the struct's type field with which a field is set; with ? it may be left out
//	method:"name"  in Requests, the method whose params and answer the field's signature gives
//	data:"Type"    in Requests, the type of a Result's data
package api

// Requests lists the requests that a client can send.
type Requests struct {
	Status       func(Empty) Status         `method:"tenon/status"`
	Settings     func(Empty) SettingsReport `method:"tenon/settings"`
	TestModel    func(Empty) Result         `method:"tenon/model/test"`
	ListModels   func(Empty) ModelList      `method:"tenon/model/list"`
	ListCommands func(Empty) CommandList    `method:"tenon/command/list"`
	ListAudit    func(AuditQuery) AuditList `method:"tenon/audit/list"`
	Debug        func(Empty) Resources      `method:"tenon/debug"`

	ListTools func(Empty) ToolList   `method:"tenon/tool/list"`
	CallTool  func(ToolCall) Result  `method:"tenon/tool/call"`
	Run       func(RunParams) Result `method:"tenon/run" data:"Ran"`

	FindFiles func(FileQuery) FileList `method:"tenon/file/find"`

	ListChangesets func(Empty) ChangesetList        `method:"tenon/changeset/list"`
	History        func(HistoryQuery) ChangesetList `method:"tenon/changeset/history"`
	GetChangeset   func(ChangesetQuery) Changeset   `method:"tenon/changeset/get"`
	Accepted       func(ChangesetQuery) FileList    `method:"tenon/changeset/accepted"`
	GetFile        func(FileParams) Sides           `method:"tenon/changeset/file"`
	Amend          func(FileParams) Result          `method:"tenon/changeset/amend"`
	Settle         func(Choice) Result              `method:"tenon/changeset/settle"`
	Apply          func(Choice) Result              `method:"tenon/changeset/apply" data:"Applied"`
	Reject         func(Choice) Result              `method:"tenon/changeset/reject"`
	Undo           func(UndoParams) Result          `method:"tenon/changeset/undo" data:"Applied"`
	Restore        func(Choice) Result              `method:"tenon/changeset/restore"`
	TakeBack       func(TakeBackParams) Result      `method:"tenon/changeset/takeBack" data:"Applied"`
	Redo           func(Choice) Sent                `method:"tenon/changeset/redo"`
	ProposeCommit  func(Choice) CommitProposal      `method:"tenon/changeset/commitMessage"`
	Commit         func(CommitParams) Result        `method:"tenon/changeset/commit" data:"Applied"`
	Verify         func(VerifyParams) Result        `method:"tenon/changeset/verify"`

	StartTask  func(TaskStart) TaskStarted `method:"tenon/task/start"`
	SendPrompt func(SendParams) Sent       `method:"tenon/task/send"`
	Withdraw   func(Sent) Empty            `method:"tenon/task/withdraw"`
	RewindTask func(TaskParams) Empty      `method:"tenon/task/rewind"`
	CancelTask func(TaskParams) Empty      `method:"tenon/task/cancel"`
	ListTasks  func(Empty) TaskList        `method:"tenon/task/list"`
	GetTask    func(TaskParams) TaskDetail `method:"tenon/task/get"`
}

// Empty is the params of a method that takes none, and the answer of one that has nothing to say.
type Empty struct{}

// Result is the envelope of a tool call or a changeset action.
type Result struct {
	OK        bool       `json:"ok"`
	Text      string     `json:"text"`
	Data      any        `json:"data,omitzero"`
	Error     *Fault     `json:"error,omitzero"`
	Changeset *Changeset `json:"changeset,omitzero"`
	// Image is a picture in base64, for a call with asModel that looked at one.
	Image     []byte `json:"image,omitempty"`
	MediaType string `json:"mediaType,omitempty"`
}

// Fault classifies a failure.
type Fault struct {
	Kind      string `json:"kind"`
	Retryable bool   `json:"retryable"`
}

// Remedy is the data of a failure to reach the model. In a JSON-RPC error it is beside kind.
type Remedy struct {
	// Fix names what the person can put right, as in a done event.
	Fix string `json:"fix,omitempty"`
	// Advice is the part of the message that says how to, for a client that has no button for it.
	Advice string `json:"advice,omitempty"`
}

// Approval is a question for the person: the params of tenon/approve.
type Approval struct {
	TaskID  string `json:"taskId,omitempty"`
	Kind    string `json:"kind" enum:"command,plan,continue"`
	Summary string `json:"summary"`
	// Detail is the summary without the command.
	Detail string `json:"detail,omitempty"`
	// NeedsPerson marks a question that no flag or setting may answer yes to.
	NeedsPerson bool   `json:"needsPerson,omitempty"`
	Command     string `json:"command,omitempty"`
	Reason      string `json:"reason"`
	Where       string `json:"where,omitempty" enum:"overlay,copy,network,live"`
	Cwd         string `json:"cwd,omitempty"`
}

// Decision is the person's answer to a question.
type Decision string

// The decisions.
const (
	Once   Decision = "once"
	Always Decision = "always"
	Deny   Decision = "deny"
)

// Answer is the result of tenon/approve.
type Answer struct {
	Decision Decision `json:"decision"`
}

// SaveParams is the params of tenon/save, which asks an editor to write buffers to disk as they are.
type SaveParams struct {
	URIs []string `json:"uris"`
}
