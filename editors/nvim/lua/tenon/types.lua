---@meta
-- Code generated from internal/api by `make wire`. DO NOT EDIT.
-- luacheck: no max line length

---Empty is the params of a method that takes none, and the answer of one that has nothing to say.
---@class tenon.Empty

---Result is the envelope of a tool call or a changeset action.
---@class tenon.Result
---@field ok boolean
---@field text string
---@field data? any
---@field error? tenon.Fault
---@field changeset? tenon.Changeset
---@field image? integer[] Image is a picture in base64, for a call with asModel that looked at one.
---@field mediaType? string

---Fault classifies a failure.
---@class tenon.Fault
---@field kind string
---@field retryable boolean

---Remedy is the data of a failure to reach the model. In a JSON-RPC error it is beside kind.
---@class tenon.Remedy
---@field fix? string Fix names what the person can put right, as in a done event.
---@field advice? string Advice is the part of the message that says how to, for a client that has no button for it.

---Approval is a question for the person: the params of tenon/approve.
---@class tenon.Approval
---@field taskId? string
---@field kind "command"|"plan"|"continue"
---@field summary string
---@field detail? string Detail is the summary without the command.
---@field needsPerson? boolean NeedsPerson marks a question that no flag or setting may answer yes to.
---@field command? string
---@field reason string
---@field where? "overlay"|"copy"|"network"|"live"
---@field cwd? string

---Decision is the person's answer to a question.
---@alias tenon.Decision "once"|"always"|"deny"

---Answer is the result of tenon/approve.
---@class tenon.Answer
---@field decision tenon.Decision

---SaveParams is the params of tenon/save, which asks an editor to write buffers to disk as they are.
---@class tenon.SaveParams
---@field uris string[]

---Tested is the verdict on a changeset, in a word.
---@alias tenon.Tested "passed"|"failed"|"stale"|"untested"

---Changeset is a changeset against the text as it is now.
---@class tenon.Changeset
---@field id string
---@field title string
---@field revision integer
---@field taskId? string
---@field edit any Edit is an LSP WorkspaceEdit.
---@field omitted string[]
---@field diff string
---@field files tenon.ChangedFile[]
---@field checks tenon.Check[]
---@field tested tenon.Tested
---@field testCommand? string
---@field canUndo boolean
---@field evidence tenon.Evidence
---@field canRestore boolean CanRestore says that rejected hunks can be made pending again.
---@field caution? string Caution, if set, is for the person to read and confirm before they accept.

---Part is something that a client may have left out of a changeset.
---@alias tenon.Part "edit"|"diff"|"files"|"checks"|"changeset"

---Detail asks for less than the whole changeset in an answer.
---@class tenon.Detail
---@field omit? tenon.Part[] Omit, if given, counts in place of the list in the client's capabilities.
---@field paths? string[] Paths, if given, limits files, edit and diff to these files.

---ChangesetQuery asks for a changeset.
---@class tenon.ChangesetQuery
---@field changesetId string
---@field omit? tenon.Part[] Omit, if given, counts in place of the list in the client's capabilities.
---@field paths? string[] Paths, if given, limits files, edit and diff to these files.

---ChangedFile is what is unresolved of one file.
---@class tenon.ChangedFile
---@field path string
---@field uri string
---@field from? string
---@field fromUri? string
---@field change "modify"|"create"|"delete"|"move"
---@field hunks tenon.Hunk[]

---Hunk is a run of changed lines, or a change to a whole file.
---@class tenon.Hunk
---@field id string
---@field state "pending"|"conflict"
---@field range tenon.Range
---@field oldText string
---@field newText string
---@field currentText? string
---@field symbol? string
---@field note? string Note is set for a change to the whole file.
---@field warnings? string[] Warnings are the messages of the evidence's warnings about this hunk.

---Check is one run of a command in the changeset's shadow.
---@class tenon.Check
---@field id string
---@field command string
---@field exitCode integer
---@field current boolean
---@field isTest boolean
---@field summary? string
---@field output string
---@field doubt? string
---@field failures tenon.Failure[]

---Failure is a place that a check's output blames.
---@class tenon.Failure
---@field path string
---@field uri string
---@field line integer
---@field column? integer
---@field message string

---ChangesetEntry is a changeset in a list.
---@class tenon.ChangesetEntry
---@field id string
---@field title string
---@field taskId? string
---@field tested tenon.Tested
---@field files integer
---@field hunks integer
---@field conflicts integer
---@field canUndo boolean
---@field elsewhere boolean
---@field updated string
---@field applyId? string ApplyID names the apply that an undo would take back.
---@field canRestore boolean
---@field outcome tenon.Outcome
---@field headline string

---HistoryQuery asks for the changesets with something to undo.
---@class tenon.HistoryQuery
---@field rejected? boolean Rejected adds those with something to restore, and orders the list by the latest decision.

---ChangesetList is the pending changesets, or the applied ones.
---@class tenon.ChangesetList
---@field changesets tenon.ChangesetEntry[]

---Choice picks hunks of a changeset: all of them without hunkIds, none with an empty list.
---@class tenon.Choice
---@field changesetId string
---@field hunkIds? string[]
---@field revision? integer Revision, if set, is the one that the person reviewed.
---@field omit? tenon.Part[] Omit, if given, counts in place of the list in the client's capabilities.
---@field paths? string[] Paths, if given, limits files, edit and diff to these files.

---UndoParams names an apply: by default the changeset's latest, and with no changeset the project's latest.
---@class tenon.UndoParams
---@field changesetId? string
---@field applyId? string
---@field omit? tenon.Part[] Omit, if given, counts in place of the list in the client's capabilities.
---@field paths? string[] Paths, if given, limits files, edit and diff to these files.

---TakeBackParams names the changeset whose latest accept or reject is to be taken back. Without one it is the project's latest.
---@class tenon.TakeBackParams
---@field changesetId? string
---@field omit? tenon.Part[] Omit, if given, counts in place of the list in the client's capabilities.
---@field paths? string[] Paths, if given, limits files, edit and diff to these files.

---CommitProposal is what a commit of the chosen hunks, and of those accepted before, would hold.
---@class tenon.CommitProposal
---@field message string
---@field paths string[]
---@field caution? string Caution, if set, names the person's own uncommitted edits that would be committed along with those files.

---CommitParams accepts the chosen hunks, and commits every file that the changeset's accepted hunks changed.
---@class tenon.CommitParams
---@field changesetId string
---@field hunkIds? string[]
---@field revision? integer Revision, if set, is the one that the person reviewed.
---@field omit? tenon.Part[] Omit, if given, counts in place of the list in the client's capabilities.
---@field paths? string[] Paths, if given, limits files, edit and diff to these files.
---@field message? string Message is the proposed one by default.

---VerifyParams asks for a test of the chosen hunks.
---@class tenon.VerifyParams
---@field changesetId string
---@field hunkIds? string[]
---@field revision? integer Revision, if set, is the one that the person reviewed.
---@field omit? tenon.Part[] Omit, if given, counts in place of the list in the client's capabilities.
---@field paths? string[] Paths, if given, limits files, edit and diff to these files.
---@field command? string
---@field title? string Title, if set, renames the changeset first.
---@field final? boolean Final checks as the end of a turn does: it formats first, and doesn't repeat a run that still counts.

---FileParams names a file of a changeset. Text is for an amend.
---@class tenon.FileParams
---@field changesetId string
---@field path string
---@field text? string
---@field base? string Base is the proposed text that the person's edit began from. What has changed in the proposal since is kept.
---@field omit? tenon.Part[] Omit, if given, counts in place of the list in the client's capabilities.
---@field paths? string[] Paths, if given, limits files, edit and diff to these files.

---Sides is a file's text without and with the pending hunks.
---@class tenon.Sides
---@field current string
---@field proposed string

---Applied is the data of an apply or an undo.
---@class tenon.Applied
---@field applyId? string ApplyID names the apply that was made, or taken back.
---@field commit? string Commit is the short id of the commit that was made, if one was.
---@field files tenon.Touched[]
---@field installs string[]
---@field partial boolean

---Touched is a file that an apply or an undo changed.
---@class tenon.Touched
---@field path string
---@field uri string
---@field open boolean

---EventType says which fields of a TaskEvent are set.
---@alias tenon.EventType "prompt"|"text"|"thinking"|"toolCall"|"toolOutput"|"toolResult"|"usage"|"notice"|"done"|"waiting"|"withdrawn"|"check"

---TaskStatus is the state of a task: running, or how its last turn ended.
---@alias tenon.TaskStatus "running"|"completed"|"failed"|"cancelled"|"limit"

---TaskEvent is one thing that happened in a task. Its JSON form is both stored and sent to editors.
---@class tenon.TaskEvent
---@field taskId string
---@field seq integer Seq rises with each event of a task, across turns, rewinds and restarts.
---@field type tenon.EventType
---@field delta? string
---@field callId string
---@field name string
---@field arguments any
---@field ok? boolean
---@field text? string
---@field kind? string
---@field inputTokens integer
---@field outputTokens integer
---@field cachedTokens? integer
---@field status? tenon.TaskStatus
---@field message string
---@field turn integer
---@field tested "passed"|"failed"|"stale"|"untested"
---@field promptId? string
---@field mode? tenon.Mode
---@field model? string
---@field paths? string[] Paths are the files that a call names, or that are attached to a prompt. Those in the project are relative.
---@field title? string Title says in plain words what was done, as "Edited cart.py". That of a result replaces that of its call.
---@field activity? string Activity is the title while the work goes on, as "Editing cart.py".
---@field summary? string Summary is a result in a few words, as "3 matches".
---@field detail? string Detail is the part of a result that is of use to a person.
---@field command? string
---@field cost? number Cost is that of one model call in US dollars, where the price is known.
---@field total? tenon.Usage
---@field outcome? "passed"|"no_new_failures"|"broken"|"failing"|"untested"|"stale"
---@field remark? string Remark is Message without what the changeset's evidence says, for a client that shows that beside it.
---@field fix? "key"|"model" Fix names what the person can change to get past a failure, and Advice is the part of Message that says how.
---@field advice? string

---Usage is what all of a task's model calls have used, those of rewound turns included.
---@class tenon.Usage
---@field inputTokens integer
---@field outputTokens integer
---@field cachedTokens integer
---@field cost? number Cost is in US dollars, for the calls whose price is known.
---@field contextTokens integer ContextTokens is how much of the model's Window the conversation fills.
---@field window integer

---Outcome is how the project's check fares on exactly what an apply would leave.
---@alias tenon.Outcome "passed"|"no_new_failures"|"broken"|"failing"|"untested"|"stale"

---Evidence is the verdict on a changeset, and what it rests on.
---@class tenon.Evidence
---@field outcome tenon.Outcome
---@field headline string Headline is one short line, to be shown as it is.
---@field command? string
---@field newFailures tenon.Test[] NewFailures fail with the change, and are not known to fail without it. With the outcome "failing" they have not been compared, so don't call them new.
---@field knownFailures tenon.Test[]
---@field fixed tenon.Test[] Fixed failed without the change, and pass with it.
---@field proven tenon.Test[] Proven are added or edited by the change, fail without the rest of it, and pass with it.
---@field warnings tenon.Warning[]
---@field checkId? string CheckID names the entry of Changeset.checks that decides the outcome, if one does.
---@field output? string Output is what that run printed of its failures, or the end of its output, if it failed or couldn't run.
---@field detail? string Detail says what kept tests from running or from being compared, and what to do about it.
---@field withheld? string Withheld says why the change must not be applied with nobody looking. It is absent if it may be.
---@field onlyKnownFailures? boolean OnlyKnownFailures says that Withheld has no other ground than failures that were there already.
---@field checkFailed? boolean CheckFailed says that a script should see a failure, even where the outcome is "untested".

---Test is one test of a run, or a file or package that failed to load.
---@class tenon.Test
---@field name string Name is the runner's own name for it.
---@field path? string
---@field line? integer Line counts from 1, in the proposed text.
---@field message? string

---WarningKind says what a warning is about.
---@alias tenon.WarningKind "tests_changed"|"check_changed"|"narrow"|"left_behind"|"flaky"

---Warning is a reason to trust the outcome less than its word suggests.
---@class tenon.Warning
---@field kind tenon.WarningKind
---@field message string
---@field path? string
---@field hunkIds? string[] HunkIDs are the hunks that it is about, where they are known.

---Range is LSP's range, in the encoding that was negotiated.
---@class tenon.Range
---@field start tenon.Position
---@field end tenon.Position

---Position counts lines and characters from 0.
---@class tenon.Position
---@field line integer
---@field character integer

---InputRange is a range as a client sends it. Clients write "the end" as -1 or as a number too large for an integer.
---@class tenon.InputRange
---@field start tenon.InputPosition
---@field end tenon.InputPosition

---InputPosition is a position as a client sends it.
---@class tenon.InputPosition
---@field line number
---@field character number

---Location is a part of a file, or all of it. Its URI may be a data: URI that holds text or an image.
---@class tenon.Location
---@field name? string Name is what the model is told a data: URI's content is called.
---@field uri string
---@field range? tenon.InputRange

---SendParams steers a running task, or starts its next turn. A mode or a model stays with the task.
---@class tenon.SendParams
---@field taskId string
---@field prompt string
---@field mode? tenon.Mode
---@field model? string
---@field context? tenon.Location[]

---Sent names a prompt that has been sent to a task.
---@class tenon.Sent
---@field taskId string
---@field promptId string

---FileQuery asks for the files whose paths best match what the person has typed.
---@class tenon.FileQuery
---@field query string
---@field limit? integer Limit is 20 by default.

---FileList is files of the project, the best match first.
---@class tenon.FileList
---@field files tenon.FileName[]

---FileName names a file of the project.
---@class tenon.FileName
---@field path string
---@field uri string

---RunParams asks for any program to be run in a shadow, as the person's own request. What it writes is staged.
---@class tenon.RunParams
---@field args string[]
---@field network? boolean
---@field stdio string Stdio is a Unix socket that passes the program's standard input, output and error to whoever connects.
---@field own? string[] Own lists the program's own files and folders outside the project, which it may really change.
---@field unstaged? string[] Unstaged has globs for its stray files in the project.
---@field passEnv? string[] PassEnv names more variables for it. The check doesn't get them.

---Ran is the data of tenon/run.
---@class tenon.Ran
---@field exitCode integer

---Status describes the server and its project.
---@class tenon.Status
---@field version string
---@field protocol integer
---@field pid integer PID is that of the process that holds the project.
---@field root string
---@field model string
---@field shadow string
---@field shadowReason? string
---@field index tenon.IndexStatus
---@field stateDir string
---@field problems string[]

---IndexStatus describes the search index.
---@class tenon.IndexStatus
---@field ready boolean
---@field dir string

---SettingsReport lists every setting in force.
---@class tenon.SettingsReport
---@field file string
---@field settings tenon.Setting[]
---@field problems string[]
---@field check? string Check is the project's test command, as set or detected.

---Setting describes one key to the person. Value is null where it is unset.
---@class tenon.Setting
---@field key string
---@field value any
---@field source string

---Resources is what the server's process holds.
---@class tenon.Resources
---@field goroutines integer
---@field heapBytes integer

---AuditQuery asks for the latest entries of the audit log, or without a limit for all.
---@class tenon.AuditQuery
---@field limit? integer

---AuditList is entries of the audit log, oldest first, and a line for each record that can't be read.
---@class tenon.AuditList
---@field entries any
---@field problems string[]

---Mode says what a task's model may do.
---@alias tenon.Mode "edit"|"ask"|"plan"

---TaskStart is the params of tenon/task/start, and the argument of the command that starts a task.
---@class tenon.TaskStart
---@field prompt? string
---@field plan? any Plan is a list of steps, or the text of a plan file.
---@field mode? tenon.Mode
---@field model? string Model is a name that the configured provider knows. It stays with the task.
---@field context? tenon.Location[]

---TaskStarted names a new task and its changeset.
---@class tenon.TaskStarted
---@field taskId string
---@field changesetId string

---TaskParams names a task. Prompt is for a send, and Turn for a rewind.
---@class tenon.TaskParams
---@field taskId string
---@field prompt? string
---@field turn? integer

---Task describes a task without its events.
---@class tenon.Task
---@field taskId string
---@field changesetId string
---@field title string
---@field status tenon.TaskStatus
---@field mode tenon.Mode
---@field turns integer
---@field updated string
---@field model? string Model is the one that the task last used.
---@field usage? tenon.Usage
---@field outcome? "passed"|"no_new_failures"|"broken"|"failing"|"untested"|"stale" Outcome is that of the latest turn, as it ended.
---@field hunks integer Hunks counts those that are unresolved now, and Headline is that of their evidence.
---@field headline? string
---@field own boolean Own is set for a running task that ends if this client goes.

---TaskList is the project's tasks.
---@class tenon.TaskList
---@field tasks tenon.Task[]

---TaskDetail is a task with its events.
---@class tenon.TaskDetail
---@field taskId string
---@field changesetId string
---@field title string
---@field status tenon.TaskStatus
---@field mode tenon.Mode
---@field turns integer
---@field updated string
---@field model? string Model is the one that the task last used.
---@field usage? tenon.Usage
---@field outcome? "passed"|"no_new_failures"|"broken"|"failing"|"untested"|"stale" Outcome is that of the latest turn, as it ended.
---@field hunks integer Hunks counts those that are unresolved now, and Headline is that of their evidence.
---@field headline? string
---@field own boolean Own is set for a running task that ends if this client goes.
---@field events tenon.TaskEvent[]

---ModelList is what a task's model can be changed to. The provider may know other names too.
---@class tenon.ModelList
---@field current string Current is the model that the settings choose, or "".
---@field models tenon.ModelInfo[]

---ModelInfo describes a model.
---@class tenon.ModelInfo
---@field name string
---@field window? integer
---@field inputPrice? number InputPrice and OutputPrice are in US dollars for a million tokens.
---@field outputPrice? number

---CommandList is what a prompt can start with after a slash.
---@class tenon.CommandList
---@field commands tenon.PromptCommand[]
---@field skills tenon.PromptCommand[]
---@field ignored string[] Ignored has a sentence for each file, or part of one, that was found and is not used.

---PromptCommand is a saved prompt or a skill.
---@class tenon.PromptCommand
---@field name string
---@field description string
---@field argumentHint? string
---@field source string Source is the path of its file: relative in the project, and otherwise absolute.

---ToolSpec describes a tool.
---@class tenon.ToolSpec
---@field name string
---@field description string
---@field inputSchema any
---@field reads? boolean Reads is set for a tool that changes nothing.

---ToolList is every tool.
---@class tenon.ToolList
---@field tools tenon.ToolSpec[]

---ToolCall runs a tool, in a changeset if it names one.
---@class tenon.ToolCall
---@field name string
---@field arguments? any
---@field changesetId? string
---@field asModel? boolean AsModel says that a model makes the call. It gets the text that a task's model would, and as in a task, it can't overwrite lines that this client's model has not been shown.
---@field omit? tenon.Part[] Omit, if given, counts in place of the list in the client's capabilities.
---@field paths? string[] Paths, if given, limits files, edit and diff to these files.
