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

  local checks = result.changeset and result.changeset.checks or {}
  local check = result.data and result.data.exitCode and checks[#checks]
  if not check then
    return message.error(result.text)
  end
  local log = panel.log(session)
  log:paragraph("$ " .. check.command, "TenonTool")
  log:line(result.text)
  local outcome = ("%s: %s"):format(subject, labels.brief(check.command, 30))
  if result.ok and not check.doubt then
    quickfix.clear_failures()
    return message.info("✓ passed for " .. outcome)
  end
  if quickfix.failures(check) then
    quickfix.open()
  else
    panel.show(log)
  end
  message.warn(result.ok and "the run proves nothing: " .. check.doubt or "✗ failed for " .. outcome)
end

return M
