-- Tests pending hunks in the shadow.
local approvals = require("tenon.approvals")
local changesets = require("tenon.changesets")
local labels = require("tenon.labels")
local message = require("tenon.message")
local panel = require("tenon.panel")
local quickfix = require("tenon.quickfix")
local target = require("tenon.target")

local M = {}

---@class tenon.Run
---@field id integer its request
---@field title string

---@async
---@param session tenon.Session
---@param params table
---@param title string
---@return tenon.Result
local function request(session, params, title)
  local id
  local ok, result = pcall(session.request, session, "tenon/changeset/verify", params, function(sent)
    id, session.runs[sent] = sent, { id = sent, title = title }
    session:changed()
  end)
  session.runs[id or 0] = nil
  if not ok and not next(session.runs) then
    approvals.withdraw(session, panel.log(session))
  end
  session:changed()
  return ok and result or error(result, 0)
end

---@async
---@param session tenon.Session
---@param scope tenon.Scope
---@param command? string
function M.run(session, scope, command)
  local found = target.find(session, scope)
  local params = vim.tbl_extend("force", target.params(found), { command = command })
  local subject = scope == "all" and "the change" or ("this %s alone"):format(scope)
  message.info(("testing %s…"):format(subject))
  local result = request(session, params, "Testing " .. found.changeset.title)
  changesets.refresh(session, found.changeset.id)

  local evidence = result.data and result.data.evidence ---@type tenon.Evidence?
  if not evidence then
    return message.error(result.text)
  end
  local log = panel.log(session)
  log:paragraph("$ " .. (evidence.command or ""), "TenonTool")
  log:line(result.text)
  local report = ("%s %s: %s"):format(labels.outcome(evidence.outcome)[1], subject, evidence.headline)
  if evidence.outcome == "passed" then
    quickfix.clear_failures()
    return message.info(report)
  end
  local check = vim.iter(result.changeset and result.changeset.checks or {}):find(function(candidate)
    return candidate.id == evidence.checkId
  end)
  if check and quickfix.failures(check) then
    quickfix.open()
  else
    panel.show(log)
  end
  message.warn(report)
end

return M
