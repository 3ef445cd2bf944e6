-- Starts, follows and steers tasks.
local Transcript = require("tenon.transcript")
local approvals = require("tenon.approvals")
local async = require("tenon.async")
local buffers = require("tenon.buffers")
local changesets = require("tenon.changesets")
local events = require("tenon.events")
local labels = require("tenon.labels")
local message = require("tenon.message")
local panel = require("tenon.panel")
local quickfix = require("tenon.quickfix")

local M = {}

---@class tenon.Task
---@field id string
---@field title string
---@field status string
---@field changeset_id? string
---@field transcript tenon.Transcript

---The task with an id. It may be new, since a task's events can arrive before the answer that names it.
---@param session tenon.Session
---@param id string
---@return tenon.Task
function M.track(session, id)
  if not session.tasks[id] then
    local task = { id = id, title = "", status = "running" }
    task.transcript = Transcript.new(session, task)
    session.tasks[id] = task
  end
  return session.tasks[id]
end

---Fetches a task as the server has recorded it, and writes its transcript afresh.
---@async
---@param session tenon.Session
---@param id string
---@return tenon.Task
local function load(session, id)
  local record = session:request("tenon/task/get", { taskId = id })
  local task = M.track(session, id)
  task.title, task.status, task.changeset_id = record.title, record.status, record.changesetId
  task.transcript:clear()
  for _, event in ipairs(record.events) do
    events.write(task.transcript, event)
  end
  return task
end

---@async
---@param session tenon.Session
---@param task tenon.Task
---@param event tenon.Event
local function finish(session, task, event)
  approvals.withdraw(session, task.transcript)
  task.changeset_id = task.changeset_id or session:request("tenon/task/get", { taskId = task.id }).changesetId
  changesets.refresh(session, task.changeset_id)
  local changeset = session.changesets[task.changeset_id]
  local failing = changeset and changeset.tested == "failed"
  for _, check in ipairs(failing and changeset.checks or {}) do
    if check.current and check.exitCode ~= 0 and check.command == changeset.testCommand then
      quickfix.failures(check)
    end
  end
  local advice = failing and " %s, failing tests: see :Tenon review" or " %s to see in :Tenon review"
  local pending = changeset and advice:format(labels.size(changeset.files)) or ""
  if panel.shown() ~= task.transcript or changeset or event.status == "failed" then
    local show = (failing or event.status == "failed") and message.warn or message.info
    show(("task %s.%s"):format(event.status == "limit" and "stopped" or event.status, pending))
  end
end

---@param session tenon.Session
---@param event tenon.Event
function M.on_event(session, event)
  local task = M.track(session, event.taskId)
  events.write(task.transcript, event)
  if event.type == "prompt" then
    task.status, task.title = "running", task.title ~= "" and task.title or event.text
    session:changed()
  elseif event.type == "toolResult" then
    buffers.check_disk(session) -- a live command may have written under a buffer
  elseif event.type == "done" then
    task.status = event.status
    async.run(finish, session, task, event)
  end
end

---Marks the tasks that ended with their server.
---@param session tenon.Session
function M.abandon(session)
  for _, task in pairs(session.tasks) do
    if task.status == "running" then
      task.status = "failed"
      task.transcript:paragraph("The server stopped. Reply to carry on.", "TenonFailed")
    end
  end
  session:changed()
end

---@param session tenon.Session
---@param started { taskId: string, changesetId: string }
local function show_started(session, started)
  local task = M.track(session, started.taskId)
  task.changeset_id = started.changesetId
  panel.show(task.transcript)
  session:changed()
end

---@async
---@param session tenon.Session
---@param params table those of tenon/task/start
function M.start(session, params)
  show_started(session, session:request("tenon/task/start", params))
end

---@param session tenon.Session
---@param range? [integer, integer]
---@return lsp.Location[]? context the given lines, else the cursor's place in a file of the project
local function context(session, range)
  local buf = vim.api.nvim_get_current_buf()
  if range and not buffers.path(buf) then
    async.stop("a range has to be in a file. Save this buffer in the project, or leave the range out.")
  elseif not range and not buffers.in_root(session, buf) then
    return nil
  end
  local start = { line = (range and range[1] or vim.fn.line(".")) - 1, character = 0 }
  local stop = range and { line = range[2], character = 0 } or start
  return { { uri = vim.uri_from_bufnr(buf), range = { start = start, ["end"] = stop } } }
end

---@async
---@param session tenon.Session
---@param mode "edit"|"ask"|"plan"
---@param prompt? string
---@param range? [integer, integer]
function M.prompt(session, mode, prompt, range)
  local params = { mode = mode, context = context(session, range) }
  params.prompt = prompt or async.input(("Tenon %s: "):format(mode))
  if params.context and not range then
    local started = session:try("tenon/task/start", params)
    if started then
      return show_started(session, started)
    end
    params.context = nil -- the cursor may be in a private file, which is no reason to refuse
  end
  M.start(session, params)
end

---@async
---@param session tenon.Session
---@return table[] entries the latest first
local function list(session)
  local entries = session:request("tenon/task/list").tasks
  if #entries == 0 then
    async.stop("there are no tasks yet. Start one with :Tenon edit {prompt}.")
  end
  return entries
end

---@async
---@param session tenon.Session
---@return string id of the task in the panel, else the latest
local function obvious(session)
  local shown = panel.shown()
  return shown and shown.session.root == session.root and shown.task and shown.task.id or list(session)[1].taskId
end

---@async
---@param session tenon.Session
---@param id string
local function show(session, id)
  panel.show((session.tasks[id] or load(session, id)).transcript)
end

---@async
---@param session tenon.Session
---@param id string
---@param prompt string
function M.send(session, id, prompt)
  show(session, id)
  session:request("tenon/task/send", { taskId = id, prompt = prompt })
end

---@async
---@param session tenon.Session
---@param prompt? string
function M.reply(session, prompt)
  M.send(session, obvious(session), prompt or async.input("Tenon reply: "))
end

---@async
---@param session tenon.Session
---@param id string
---@return integer turn
local function choose_turn(session, id)
  local prompts = {}
  for _, event in ipairs(session:request("tenon/task/get", { taskId = id }).events) do
    if event.type == "prompt" then
      prompts[event.turn] = prompts[event.turn] or event
    end
  end
  if #prompts < 2 then
    async.stop("this task has no earlier turn. To drop its changes, use :Tenon reject all.")
  end
  return async.select("Go back to the end of which turn?", vim.list_slice(prompts, 1, #prompts - 1), function(event)
    return labels.brief(event.text, 70)
  end).turn
end

---@async
---@param session tenon.Session
---@param turn? integer
function M.rewind(session, turn)
  local id = obvious(session)
  turn = turn or choose_turn(session, id)
  session:request("tenon/task/rewind", { taskId = id, turn = turn })
  local task = load(session, id)
  changesets.refresh(session, assert(task.changeset_id))
  panel.show(task.transcript)
  message.info(("the task is back at the end of turn %d."):format(turn))
end

---Cancels the task whose panel has the cursor, else whatever is running.
---@async
---@param session tenon.Session
function M.cancel(session)
  local running = vim.tbl_values(session.runs) ---@type (tenon.Run|tenon.Task)[]
  for _, task in vim.spairs(session.tasks) do
    running[#running + 1] = task.status == "running" and task or nil
  end
  local shown, win = panel.shown()
  if shown and win == vim.api.nvim_get_current_win() and vim.list_contains(running, shown.task) then
    running = { shown.task }
  elseif #running == 0 then
    async.stop("nothing is running.")
  end
  local chosen = async.choose("Cancel which?", running, function(work)
    return labels.brief(work.title, 70)
  end) --[[@as tenon.Run|tenon.Task]]
  if session.tasks[chosen.id] then
    session:request("tenon/task/cancel", { taskId = chosen.id })
  else
    session:cancel(chosen.id --[[@as integer]])
    message.info("the test run is cancelled.")
  end
end

---@async
---@param session tenon.Session
function M.browse(session)
  local chosen = async.select("Show which task?", list(session), function(entry)
    return ("%-9s  %s"):format(entry.status, labels.brief(entry.title, 60))
  end)
  show(session, chosen.taskId)
end

---Closes the panel, or opens it and moves into it.
---@async
---@param session tenon.Session
function M.toggle_panel(session)
  if panel.close() then
    return
  elseif session.questions[1] then
    panel.show(session.questions[1].transcript)
  else
    show(session, obvious(session))
  end
  vim.api.nvim_set_current_win(select(2, panel.shown()) or 0)
end

return M
