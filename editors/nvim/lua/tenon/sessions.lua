-- Keeps one session for each project, and joins sessions to the rest of the plugin.
local Session = require("tenon.session")
local approvals = require("tenon.approvals")
local async = require("tenon.async")
local buffers = require("tenon.buffers")
local changesets = require("tenon.changesets")
local config = require("tenon.config")
local diagnostics = require("tenon.diagnostics")
local edits = require("tenon.edits")
local inline = require("tenon.inline")
local message = require("tenon.message")
local panel = require("tenon.panel")
local quit = require("tenon.quit")
local resume = require("tenon.resume")
local review = require("tenon.review")
local save = require("tenon.save")
local tasks = require("tenon.tasks")

local M = {}

---@type table<string, tenon.Session> by root
local sessions = {}

require("tenon.highlights").define()

---@param session tenon.Session
---@return string
local function group_name(session)
  return "tenon " .. session.root
end

---@param session tenon.Session
---@param changeset_id? string
local function on_change(session, changeset_id)
  if changeset_id then
    inline.draw(session)
    review.follow(session, changeset_id)
    resume.remember(session)
  end
  panel.draw()
  vim.cmd.redrawstatus({ bang = true })
  vim.api.nvim_exec_autocmds("User", { pattern = "TenonUpdate", modeline = false, data = { root = session.root } })
end

---@param session tenon.Session
---@param crash? string
local function on_exit(session, crash)
  sessions[session.root] = nil
  if vim.v.exiting ~= vim.NIL then
    return
  end
  vim.api.nvim_create_augroup(group_name(session), { clear = true })
  approvals.withdraw(session)
  tasks.abandon(session)
  changesets.forget(session)
  if crash then
    local advice = "Pending changes are kept, and :Tenon review starts it again. Its log is "
    message.error(("the server stopped with %s. %s%s"):format(crash, advice, vim.lsp.log.get_filename()))
  end
end

---@type tenon.Hooks
local hooks = {
  on_change = on_change,
  on_exit = on_exit,
  commands = { ["tenon.task"] = tasks.start },
  handlers = {
    ["workspace/applyEdit"] = edits.apply,
    ["tenon/approve"] = function(session, approval)
      return approvals.ask(session, approval, approval.taskId and tasks.track(session, approval.taskId).transcript)
    end,
    ["tenon/save"] = save.requested,
    ["tenon/task/event"] = tasks.on_event,
    ["tenon/changeset/changed"] = function(session, params)
      changesets.refresh_soon(session, params.changesetId)
    end,
    ["window/showMessage"] = function(_, params)
      local show = ({ message.error, message.warn })[params.type] or message.info
      show(params.message)
    end,
  },
}

---@async
---@param session tenon.Session
local function start(session)
  local ok, failure = pcall(session.start, session)
  if not ok then
    session.ended, sessions[session.root] = true, nil
    error(failure, 0)
  end
  local group = vim.api.nvim_create_augroup(group_name(session), { clear = true })
  buffers.attach_all(session, group)
  diagnostics.forward(session, group)
  inline.watch(session, group)
  changesets.watch(session, group)
  quit.guard(session, group)
  changesets.load(session)
  resume.remember(session)
end

---The session that the current buffer belongs to, if its server has been started.
---@return tenon.Session?
function M.current()
  local found = sessions[vim.b.tenon_root]
  if found or not next(sessions) then
    return found
  end
  local path = buffers.path(0) or vim.fn.getcwd()
  for root, session in pairs(sessions) do
    if vim.fs.relpath(root, path) and (not found or #root > #found.root) then
      found = session
    end
  end
  return found
end

---@return string
local function find_root()
  return vim.b.tenon_root or resume.root_of(buffers.path(0))
end

---The session of the current buffer's project, started if need be.
---@async
---@return tenon.Session
function M.open()
  local session = M.current() or sessions[find_root()]
  if not session then
    session = Session.new(find_root(), hooks)
    sessions[session.root] = session
    session.starting:hold(function()
      start(session)
    end)
  end
  session.starting:wait()
  if session.ended then
    async.stop()
  end
  return session
end

---Passes new settings to the servers that are running.
function M.reconfigure()
  for _, session in pairs(sessions) do
    async.run(function()
      session.starting:wait()
      if not session.ended then
        session:notify("workspace/didChangeConfiguration", { settings = { tenon = config.settings() } })
      end
    end)
  end
end

return M
