-- Works out which hunks a command means, from what the person is looking at.
local async = require("tenon.async")
local changesets = require("tenon.changesets")
local inline = require("tenon.inline")
local places = require("tenon.places")
local review = require("tenon.review")

local M = {}

---@alias tenon.Scope "hunk"|"file"|"all"

---@class tenon.Target
---@field changeset tenon.Changeset as it was shown
---@field file? tenon.ChangedFile unset for the whole changeset
---@field hunks? tenon.Hunk[] likewise

---@async
---@param candidates tenon.Place[]
---@return tenon.Place
local function choose(candidates)
  local by_changeset, choices = {}, {}
  for _, place in ipairs(candidates) do
    if not by_changeset[place.changeset] then
      by_changeset[place.changeset] = place
      table.insert(choices, place.changeset)
    end
  end
  return by_changeset[changesets.choose(choices)]
end

---@async
---@param session tenon.Session
---@param scope tenon.Scope
---@return tenon.Target
function M.find(session, scope)
  if scope ~= "hunk" and scope ~= "file" and scope ~= "all" then
    async.stop(("the scope is hunk, file or all, not %s."):format(vim.inspect(scope)))
  end
  session.deciding:wait() -- a key typed ahead means what the one before it leaves under the cursor
  local shown, in_list = review.places(session)
  if scope == "all" then
    return { changeset = shown and shown[1].changeset or changesets.pick(session) }
  end
  shown = shown or inline.places(session, vim.api.nvim_get_current_buf())
  if #shown == 0 then
    async.stop("nothing is pending in this buffer. See :Tenon review.")
  elseif scope == "file" or in_list then
    local place = choose(shown)
    return { changeset = place.changeset, file = place.file, hunks = place.file.hunks }
  end
  local here = places.at(shown, vim.fn.line(".") - 1)
  if #here == 0 then
    async.stop("no hunk is under the cursor. Move to one, or add `file` or `all`.")
  end
  local place = choose(here)
  return { changeset = place.changeset, file = place.file, hunks = { place.hunk } }
end

---A hunk's id stands for its text. With no ids, the revision keeps out whatever was staged unseen.
---@param target tenon.Target
---@return { changesetId: string, hunkIds?: string[], revision?: integer }
function M.params(target)
  local ids = target.hunks and vim.tbl_map(function(hunk)
    return hunk.id
  end, target.hunks)
  return { changesetId = target.changeset.id, hunkIds = ids, revision = not ids and target.changeset.revision or nil }
end

return M
