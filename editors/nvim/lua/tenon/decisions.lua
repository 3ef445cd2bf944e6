-- Accepts, rejects and undoes changes, and resolves conflicts.
local async = require("tenon.async")
local buffers = require("tenon.buffers")
local changesets = require("tenon.changesets")
local labels = require("tenon.labels")
local message = require("tenon.message")
local review = require("tenon.review")
local save = require("tenon.save")
local target = require("tenon.target")
local tasks = require("tenon.tasks")

local M = {}

---Has the server act on a changeset, saves what that edited, and says how it went.
---@async
---@param session tenon.Session
---@param action "apply"|"reject"|"settle"|"undo"
---@param params { changesetId: string }
local function decide(session, action, params)
  session.deciding:hold(function()
    buffers.check_disk(session)
    ---@type tenon.Result?
    local result, failure = session:try("tenon/changeset/" .. action, params)
    local unsaved = save.edited(session)
    changesets.refresh(session, params.changesetId)
    review.wait()
    local show = not (result and result.ok) and message.error or unsaved and message.warn or message.info
    show(table.concat({ result and result.text or assert(failure).message, unsaved }, " "))
  end)
end

---@param found tenon.Target
---@return tenon.Hunk[]
local function conflicts(found)
  local conflicting = {}
  for _, part in ipairs(found.hunks and { found } or found.changeset.files) do
    for _, hunk in ipairs(part.hunks) do
      conflicting[#conflicting + 1] = hunk.state == "conflict" and hunk or nil
    end
  end
  return conflicting
end

---@param found tenon.Target
---@return string
local function redo_prompt(found)
  local lines = vim.tbl_map(function(hunk)
    return tostring(hunk.range.start.line + 1)
  end, found.hunks)
  return ("I edited %s at line %s, where you had a change. Read it again, and redo your change on top of mine."):format(
    found.file.from or found.file.path,
    table.concat(lines, " and ")
  )
end

local sides = {
  mine = "mine: keep my lines, and drop the proposal",
  theirs = "theirs: propose its lines in place of mine",
  redo = "redo: have the task make its change on top of mine",
}

---@async
---@param session tenon.Session
---@param found tenon.Target of conflicts only
---@param side? tenon.Side
local function resolve(session, found, side)
  local task_id = found.changeset.taskId
  side = side
    or async.select("You changed these lines too.", { "mine", "theirs", task_id and "redo" }, function(name)
      return sides[name]
    end)
  if side == "mine" or side == "theirs" then
    decide(session, side == "mine" and "reject" or "settle", target.params(found))
  elseif side ~= "redo" then
    async.stop(("a conflict takes mine, theirs or redo, not %s."):format(vim.inspect(side)))
  elseif task_id then
    tasks.send(session, task_id, redo_prompt(found))
  else
    async.stop("no task made this change, so none can redo it. Choose mine or theirs.")
  end
end

---@async
---@param session tenon.Session
---@param side? tenon.Side
function M.resolve(session, side)
  local found = target.find(session, "hunk")
  found.hunks = conflicts(found)
  if #found.hunks == 0 then
    async.stop("no conflict is under the cursor.")
  end
  resolve(session, found, side)
end

---@async
---@param session tenon.Session
---@param scope tenon.Scope
function M.accept(session, scope)
  local found = target.find(session, scope)
  local conflicting = #conflicts(found)
  if conflicting == 0 then
    decide(session, "apply", target.params(found))
  elseif found.hunks and conflicting == #found.hunks then
    resolve(session, found)
  else
    async.stop(("nothing was accepted. First :Tenon resolve %s."):format(labels.count(conflicting, "conflict")))
  end
end

---@async
---@param session tenon.Session
---@param scope tenon.Scope
function M.reject(session, scope)
  decide(session, "reject", target.params(target.find(session, scope)))
end

---Reverses the latest accept: in a review, the latest of its changeset.
---@async
---@param session tenon.Session
function M.undo(session)
  session.deciding:wait()
  local shown = review.places(session)
  local latest = shown and shown[1].changeset or session:request("tenon/changeset/history").changesets[1]
  if not latest then
    async.stop("there is no accept to undo.")
  end
  decide(session, "undo", { changesetId = latest.id })
end

return M
