-- Takes the person to what is pending.
local async = require("tenon.async")
local changesets = require("tenon.changesets")
local inline = require("tenon.inline")
local places = require("tenon.places")
local review = require("tenon.review")

local M = {}

---Opens the review, at the current file if it has a part in the change.
---@async
---@param session tenon.Session
function M.review(session)
  local uri = vim.uri_from_bufnr(0)
  local id = changesets.pick(session).id
  changesets.refresh(session, id)
  review.open(session, id, uri)
end

---@param file tenon.ChangedFile
---@param buf integer
---@return boolean
local function is_in(file, buf)
  return (file.fromUri or file.uri) == vim.uri_from_bufnr(buf)
end

---The file with hunks to show that comes after the current one, going round at the ends.
---@param session tenon.Session
---@param direction 1|-1
---@return tenon.ChangedFile?
local function neighbour(session, direction)
  local by_path, buf = {}, vim.api.nvim_get_current_buf()
  for _, changeset in pairs(session.changesets) do
    for _, file in ipairs(changeset.files) do
      by_path[file.from or file.path] = file.change ~= "create" and file or by_path[file.path]
    end
  end
  local files, here = {}, direction == 1 and 0 or 1
  for _, file in vim.spairs(by_path) do
    table.insert(files, file)
    here = is_in(file, buf) and #files or here
  end
  return #files > 0 and files[(here - 1 + direction) % #files + 1] or nil
end

---Moves to the next or the previous hunk, in this file or another.
---@async
---@param session tenon.Session
---@param direction 1|-1
function M.step(session, direction)
  session.deciding:wait()
  if review.is_current() then
    return review.step(direction)
  end
  local place = places.beyond(inline.places(session, vim.api.nvim_get_current_buf()), vim.fn.line(".") - 1, direction)
  if not place then
    local file = neighbour(session, direction)
    if not file or vim.wo.winfixbuf then
      return M.review(session)
    end
    local buf = vim.uri_to_bufnr(file.fromUri or file.uri)
    vim.bo[buf].buflisted = true
    vim.cmd("hide buffer " .. buf)
    place = places.beyond(inline.places(session, buf), direction == 1 and -1 or vim.fn.line("$"), direction)
  end
  places.go(0, place or async.stop("this change can't be shown here. See :Tenon review."))
end

return M
