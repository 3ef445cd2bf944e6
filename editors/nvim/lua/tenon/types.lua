---@meta
-- The parts of docs/protocol.md that the plugin reads.

---@class tenon.Changeset
---@field id string
---@field title string
---@field revision integer
---@field taskId? string
---@field files tenon.File[]
---@field checks tenon.Check[]
---@field tested "passed"|"failed"|"stale"|"untested"
---@field testCommand? string
---@field canUndo boolean

---@class tenon.File
---@field path string
---@field uri string
---@field from? string
---@field fromUri? string
---@field change "modify"|"create"|"delete"|"move"
---@field hunks tenon.Hunk[]

---@class tenon.Hunk
---@field id string
---@field state "pending"|"conflict"
---@field range lsp.Range
---@field oldText string
---@field newText string
---@field currentText? string
---@field note? string set for a change to the whole file

---@class tenon.Check
---@field command string
---@field exitCode integer
---@field current boolean
---@field isTest boolean
---@field summary? string
---@field doubt? string
---@field failures { uri: string, line: integer, column?: integer, message: string }[]

---@class tenon.Result
---@field ok boolean
---@field text string
---@field data? table
---@field changeset? tenon.Changeset

---@class tenon.Event
---@field taskId string
---@field type string
---@field [string] any the fields of its type

---@class tenon.Approval
---@field kind "command"|"plan"|"continue"
---@field summary string
---@field reason string
---@field taskId? string
---@field command? string
---@field where? string
---@field cwd? string

---@alias tenon.Decision "once"|"always"|"deny"
---@alias tenon.Scope "hunk"|"file"|"all"
---@alias tenon.Side "mine"|"theirs"|"redo"
---@alias tenon.Chunk [string, string?] text and its highlight group
