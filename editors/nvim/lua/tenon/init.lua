-- The Lua API. Each function returns at once, and reports how it went in a message. Modules load on first use,
-- so that setup() and status() cost nothing at start-up.
local M = {}

---@class tenon.TaskOptions
---@field range? [integer, integer] the first and last line of the current buffer that the prompt is about, from 1

---Calls a module's function in the background, with the current project's session and then the other arguments.
---@param module string
---@param name string
local function act(module, name, ...)
  require("tenon.async").run(function(...)
    require("tenon." .. module)[name](require("tenon.sessions").open(), ...)
  end, ...)
end

---@param options? tenon.Options
function M.setup(options)
  require("tenon.config").set(options or {})
  if package.loaded["tenon.sessions"] then
    require("tenon.sessions").reconfigure()
  end
end

---@return string text for a status line, empty if nothing is running or pending
function M.status()
  return package.loaded["tenon.sessions"] and require("tenon.status").line(require("tenon.sessions").current()) or ""
end

---@param prompt? string
---@param options? tenon.TaskOptions
function M.edit(prompt, options)
  act("tasks", "prompt", "edit", prompt, options and options.range)
end

---@param prompt? string
---@param options? tenon.TaskOptions
function M.ask(prompt, options)
  act("tasks", "prompt", "ask", prompt, options and options.range)
end

---@param prompt? string
---@param options? tenon.TaskOptions
function M.plan(prompt, options)
  act("tasks", "prompt", "plan", prompt, options and options.range)
end

---@param prompt? string
function M.reply(prompt)
  act("tasks", "reply", prompt)
end

---@param turn? integer
function M.rewind(turn)
  act("tasks", "rewind", turn)
end

function M.cancel()
  act("tasks", "cancel")
end

function M.withdraw()
  act("tasks", "withdraw")
end

function M.tasks()
  act("tasks", "browse")
end

function M.panel()
  act("tasks", "toggle_panel")
end

---@param decision? "once"|"always"
function M.approve(decision)
  act("approvals", "answer", decision or "once")
end

function M.deny()
  act("approvals", "answer", "deny")
end

function M.review()
  act("navigate", "review")
end

function M.next()
  act("navigate", "step", 1)
end

function M.previous()
  act("navigate", "step", -1)
end

---@param scope? tenon.Scope
function M.accept(scope)
  act("decisions", "accept", scope or "hunk")
end

---@param scope? tenon.Scope
function M.reject(scope)
  act("decisions", "reject", scope or "hunk")
end

---@param side? tenon.Side
function M.resolve(side)
  act("decisions", "resolve", side)
end

---@param message? string
function M.commit(message)
  act("decisions", "commit", message)
end

function M.undo()
  act("decisions", "undo")
end

---@param scope? tenon.Scope
---@param command? string
function M.verify(scope, command)
  act("verify", "run", scope or "all", command)
end

---@param pattern? string
function M.grep(pattern)
  act("quickfix", "grep", pattern)
end

return M
