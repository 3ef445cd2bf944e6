-- Keeps a session's copy of the pending changesets up to date.
local async = require("tenon.async")
local buffers = require("tenon.buffers")
local labels = require("tenon.labels")

local M = {}

---@param session tenon.Session
---@return integer stamp rises with any change to a buffer
local function typing_stamp(session)
  local stamp = 0
  for _, buf in pairs(buffers.attached(session)) do
    stamp = stamp + vim.api.nvim_buf_get_changedtick(buf)
  end
  return stamp
end

---@async
---@param session tenon.Session
---@param id string
function M.refresh(session, id)
  session.fetching:hold(function()
    local changeset ---@type tenon.Changeset?
    repeat -- typing meanwhile would leave its ranges on the wrong lines
      local stamp = typing_stamp(session)
      session.outdated[id] = nil
      changeset = session:try("tenon/changeset/get", { changesetId = id })
    until stamp == typing_stamp(session)
    session.changesets[id] = changeset and #changeset.files > 0 and changeset or nil
    session:changed(id)
  end)
end

---@param session tenon.Session
---@param id string
function M.refresh_soon(session, id)
  if session.client and not session.outdated[id] then
    session.outdated[id] = true
    async.run(M.refresh, session, id)
  end
end

---Fetches the pending changesets that the session doesn't have yet.
---@async
---@param session tenon.Session
---@return tenon.Changeset[] pending oldest first
---@return integer elsewhere how many more another server holds
function M.load(session)
  local pending, elsewhere = {}, 0
  for _, entry in ipairs(session:request("tenon/changeset/list").changesets) do
    if entry.elsewhere then
      elsewhere = elsewhere + 1
    elseif not session.changesets[entry.id] then
      M.refresh(session, entry.id)
    end
    pending[#pending + 1] = session.changesets[entry.id]
  end
  return pending, elsewhere
end

---@async
---@param candidates tenon.Changeset[]
---@return tenon.Changeset
function M.choose(candidates)
  return async.choose("Which change?", candidates, labels.changeset)
end

---The only pending changeset, or the one that the person picks.
---@async
---@param session tenon.Session
---@return tenon.Changeset
function M.pick(session)
  local pending, elsewhere = M.load(session)
  if #pending == 0 and elsewhere > 0 then
    async.stop("another Tenon holds the pending changes. Decide on them there, or quit it.")
  elseif #pending == 0 then
    async.stop("nothing is pending. Start a task with :Tenon edit {prompt}.")
  end
  return M.choose(pending)
end

---Catches up with whatever happened to the files while the person was in another program.
---@param session tenon.Session
---@param group integer
function M.watch(session, group)
  vim.api.nvim_create_autocmd({ "FocusGained", "VimResume", "TermLeave", "ShellCmdPost" }, {
    group = group,
    callback = function()
      for id in pairs(session.changesets) do
        M.refresh_soon(session, id)
      end
    end,
  })
end

---@param session tenon.Session
function M.forget(session)
  for id in pairs(session.changesets) do
    session.changesets[id] = nil
    session:changed(id)
  end
end

return M
