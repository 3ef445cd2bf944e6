-- Accepts, commits, rejects and takes back changes, and resolves conflicts.
local async = require("tenon.async")
local buffers = require("tenon.buffers")
local changesets = require("tenon.changesets")
local compose = require("tenon.compose")
local inline = require("tenon.inline")
local labels = require("tenon.labels")
local message = require("tenon.message")
local places = require("tenon.places")
local review = require("tenon.review")
local save = require("tenon.save")
local target = require("tenon.target")
local tasks = require("tenon.tasks")

local M = {}

---Has the server act on a changeset, saves what that edited, and says how it went.
---@async
---@param session tenon.Session
---@param action "apply"|"commit"|"reject"|"settle"|"takeBack"
---@param params { changesetId: string? }
---@return boolean ok
local function decide(session, action, params)
  local ok = false
  session.deciding:hold(function()
    session.edited = {} -- what another client applied is not ours to save
    buffers.check_disk(session)
    ---@type tenon.Result?
    local result, failure = session:try("tenon/changeset/" .. action, params)
    local unsaved = save.edited(session)
    local id = params.changesetId or result and result.changeset and result.changeset.id
    if id then
      changesets.refresh(session, id)
    end
    review.wait()
    ok = result ~= nil and result.ok
    local show = not ok and message.error or unsaved and message.warn or message.info
    show(table.concat({ result and result.text or assert(failure).message, unsaved }, " "))
  end)
  return ok
end

---Has the person confirm the server's caution about a change, once for as long as it stays the same.
---@async
---@param session tenon.Session
---@param id string
local function confirm(session, id)
  local caution = session:request("tenon/changeset/get", { changesetId = id, omit = { "edit", "diff", "files" } }).caution
  if caution and caution ~= session.confirmed[id] then
    if async.select(caution, { "Don't accept", "Accept anyway" }, tostring) ~= "Accept anyway" then
      async.stop()
    end
    session.confirmed[id] = caution
  end
end

---Outside the review, which does so itself, this moves on to the buffer's next hunk.
---@param session tenon.Session
---@param buf integer
local function move_on(session, buf)
  if vim.api.nvim_get_current_buf() == buf and vim.fn.mode() == "n" then
    local shown = inline.places(session, buf)
    local place = places.beyond(shown, vim.fn.line(".") - 2, 1) or places.beyond(shown, -1, 1)
    if place then
      places.go(0, place)
    end
  end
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

---@alias tenon.Side "mine"|"theirs"|"redo"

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
    tasks.steer(session, task_id, "tenon/changeset/redo", target.params(found))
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
    local buf = vim.api.nvim_get_current_buf()
    session.deciding:hold(function()
      confirm(session, found.changeset.id)
    end)
    if decide(session, "apply", target.params(found)) then
      move_on(session, buf)
    end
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

---Accepts all that is pending of a change, or else takes the latest accepted one, and commits its files.
---@async
---@param session tenon.Session
---@param text? string the message; without it the person edits a proposed one
function M.commit(session, text)
  local params
  if #changesets.load(session) > 0 then
    params = target.params(target.find(session, "all"))
    confirm(session, params.changesetId)
  else
    local latest = session:request("tenon/changeset/history").changesets[1] or async.stop("nothing is pending or accepted.")
    params = { changesetId = latest.id }
  end
  ---@type tenon.CommitProposal
  local proposal = session:request("tenon/changeset/commitMessage", params)
  if proposal.caution and async.select(proposal.caution, { "Don't commit", "Commit anyway" }, tostring) ~= "Commit anyway" then
    return
  end
  local function commit(words)
    return decide(session, "commit", vim.tbl_extend("force", params, { message = words })) or async.stop()
  end
  if text then
    return commit(text)
  end
  compose.open(session, {
    name = "commit/" .. params.changesetId,
    text = vim.trim(proposal.message),
    title = function()
      return "Accept and commit " .. labels.count(#proposal.paths, "file")
    end,
    footer = function()
      return "Normal mode: <CR> commit  :q cancel"
    end,
    submit = commit,
  })
end

---@async
---@param session tenon.Session
---@return string? id of the changeset whose review has the cursor
local function under_review(session)
  session.deciding:wait()
  local shown = review.places(session)
  return shown and shown[1].changeset.id
end

---Takes back the latest accept or reject: in a review, the latest of its changeset.
---@async
---@param session tenon.Session
function M.undo(session)
  decide(session, "takeBack", { changesetId = under_review(session), omit = { "edit", "diff", "files" } })
end

return M
