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
local prompts = require("tenon.prompt")
local quickfix = require("tenon.quickfix")

local M = {}

---@class tenon.TaskState
---@field id string
---@field title string
---@field status string
---@field changeset_id? string
---@field mode? tenon.Mode
---@field model? string
---@field usage? tenon.Usage
---@field own? boolean whether its turn was begun here, and so ends when Neovim does
---@field is_whole? boolean whether its transcript has every event
---@field waiting string[] the ids of the prompts that the model has yet to get
---@field transcript tenon.Transcript

---The task with an id. It may be new, since a task's events can arrive before the answer that names it.
---@param session tenon.Session
---@param id string
---@return tenon.TaskState
function M.track(session, id)
  if not session.tasks[id] then
    local task = { id = id, title = "", status = "running", waiting = {} }
    task.transcript = Transcript.new(session, task)
    session.tasks[id] = task
  end
  return session.tasks[id]
end

---Fetches a task as the server has recorded it, and writes its transcript afresh.
---@async
---@param session tenon.Session
---@param id string
---@return tenon.TaskState
local function load(session, id)
  local record = session:request("tenon/task/get", { taskId = id })
  local task = M.track(session, id)
  task.title, task.status, task.changeset_id = record.title, record.status, record.changesetId
  task.mode, task.model, task.usage, task.is_whole = record.mode, record.model, record.usage, true
  task.transcript:clear()
  for _, event in ipairs(record.events) do
    events.write(task.transcript, event)
  end
  return task
end

---@async
---@param session tenon.Session
---@param task tenon.TaskState
---@param event tenon.TaskEvent
local function finish(session, task, event)
  approvals.withdraw(session, task.transcript)
  task.changeset_id = task.changeset_id or session:request("tenon/task/get", { taskId = task.id }).changesetId
  changesets.refresh(session, task.changeset_id)
  local changeset = session.changesets[task.changeset_id]
  local failing = changeset and changeset.tested == "failed"
  for _, check in ipairs(failing and changeset.checks or {}) do
    if check.id == changeset.evidence.checkId then
      quickfix.failures(check)
    end
  end
  local advice = " %s in :Tenon review. %s"
  local pending = changeset and advice:format(labels.size(changeset.files), changeset.evidence.headline) or ""
  if panel.shown() ~= task.transcript or changeset or event.status == "failed" then
    local show = (failing or event.status == "failed") and message.warn or message.info
    show(("task %s.%s"):format(event.status == "limit" and "stopped" or event.status, pending))
  end
end

---@param session tenon.Session
---@param event tenon.TaskEvent
function M.on_event(session, event)
  local task = M.track(session, event.taskId)
  events.write(task.transcript, event)
  if event.type == "waiting" then
    table.insert(task.waiting, event.promptId)
  elseif event.promptId then
    task.waiting = vim.tbl_filter(function(id)
      return id ~= event.promptId
    end, task.waiting)
  end
  if event.type == "usage" then
    task.usage = event.total
    session:changed()
  elseif event.type == "prompt" then
    task.mode, task.model, task.is_whole = event.mode, event.model, task.is_whole or event.seq <= 1
    task.status, task.title = "running", task.title ~= "" and task.title or assert(event.text)
    session:changed()
  elseif event.type == "toolResult" then
    buffers.check_disk(session) -- a live command may have written under a buffer
  elseif event.type == "done" then
    task.status, task.own = assert(event.status), false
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
  task.changeset_id, task.own, task.is_whole = started.changesetId, task.status == "running", true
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
---@param mode tenon.Mode
---@param prompt? string
---@param range? [integer, integer]
function M.prompt(session, mode, prompt, range)
  local place = context(session, range)
  ---@param params tenon.Prompt
  local function start(params)
    local mentioned = prompts.mentioned(session.root, params.prompt)
    params.context = vim.list_extend(vim.list_slice(place or {}), mentioned)
    if place and not range then
      local started = session:try("tenon/task/start", params)
      if started then
        return show_started(session, started)
      end
      params.context = mentioned -- the cursor may be in a private file, which is no reason to refuse
    end
    M.start(session, params)
  end
  if prompt then
    return start({ mode = mode, prompt = prompt })
  end
  prompts.open(session, { mode = mode, context = place }, start)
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
---@return tenon.TaskState
local function show(session, id)
  local task = session.tasks[id]
  task = task and task.is_whole and task or load(session, id)
  panel.show(task.transcript)
  return task
end

---Shows a task, and makes a request that steers it or starts its next turn.
---@async
---@param session tenon.Session
---@param id string
---@param method string
---@param params table
function M.steer(session, id, method, params)
  local task = show(session, id)
  local was_idle = task.status ~= "running"
  session:request(method, params)
  task.own = task.own or was_idle
end

---@async
---@param session tenon.Session
---@param prompt? string
function M.reply(session, prompt)
  local id = obvious(session)
  ---@param params tenon.Prompt
  local function send(params)
    params.context = prompts.mentioned(session.root, params.prompt)
    M.steer(session, id, "tenon/task/send", params)
  end
  if prompt then
    return send({ taskId = id, prompt = prompt })
  end
  prompts.open(session, { taskId = id }, send, show(session, id))
end

---Takes back the latest prompt that the model has yet to get.
---@async
---@param session tenon.Session
function M.withdraw(session)
  local task = show(session, obvious(session))
  local id = task.waiting[#task.waiting] or async.stop("no prompt is waiting.")
  session:request("tenon/task/withdraw", { taskId = task.id, promptId = id })
  message.info("the prompt is withdrawn.")
end

---@async
---@param session tenon.Session
---@param id string
---@return integer turn
local function choose_turn(session, id)
  local firsts = {}
  for _, event in ipairs(session:request("tenon/task/get", { taskId = id }).events) do
    if event.type == "prompt" then
      firsts[event.turn] = firsts[event.turn] or event
    end
  end
  if #firsts < 2 then
    async.stop("this task has no earlier turn. To drop its changes, use :Tenon reject all.")
  end
  return async.select("Go back to the end of which turn?", vim.list_slice(firsts, 1, #firsts - 1), function(event)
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
  local running = vim.tbl_values(session.runs) ---@type (tenon.Run|tenon.TaskState)[]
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
  end) --[[@as tenon.Run|tenon.TaskState]]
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
