-- The review of one changeset. There is one at a time, and it follows its changeset until nothing is left.
local Sides = require("tenon.review.sides")
local async = require("tenon.async")
local changesets = require("tenon.changesets")
local keys = require("tenon.review.keys")
local layout = require("tenon.review.layout")
local list = require("tenon.review.list")
local message = require("tenon.message")
local places = require("tenon.places")
local text = require("tenon.text")

local M = {}

---@class tenon.Review
---@field session tenon.Session
---@field id string
---@field windows tenon.Layout
---@field changeset tenon.Changeset as it is shown
---@field index integer the file that is shown
---@field sides? tenon.ReviewSides

---@type tenon.Review?
local active

---Held while the review loads or saves a file, so that its text and its hunks agree.
local gate = async.gate()

---@param review tenon.Review
local function close(review)
  if active == review then
    active = nil
    layout.close(review.windows)
  end
end

---Makes the person's edits to the proposed side the proposal. The gate must be held.
---@async
---@param review tenon.Review
---@param force? boolean even if the proposal has changed under those edits
---@return boolean amended
local function amend(review, force)
  local sides, session = review.sides, review.session
  if not (sides and sides:is_edited()) then
    return false
  end
  local params = { changesetId = review.id, path = sides.path }
  if not force and session:request("tenon/changeset/file", params).proposed ~= sides.proposal then
    async.stop("the proposal changed while you edited it. :w! replaces it with yours, and :e! drops your edits.")
  end
  local tick = vim.api.nvim_buf_get_changedtick(sides.proposed.buf)
  params.text = text.of(sides.proposed.buf)
  ---@type tenon.Result
  local result = session:request("tenon/changeset/amend", params)
  if not result.ok then
    async.stop(result.text)
  end
  sides.proposal = params.text
  if sides:is_edited() and tick == vim.api.nvim_buf_get_changedtick(sides.proposed.buf) then
    vim.bo[sides.proposed.buf].modified = false
  end
  changesets.refresh(session, review.id)
  message.info(result.text)
  return true
end

---@param changeset tenon.Changeset
---@param matches fun(file: tenon.ChangedFile): boolean
---@return integer?
local function find_file(changeset, matches)
  return (vim.iter(ipairs(changeset.files)):find(function(_, file)
    return matches(file)
  end))
end

---@param sides tenon.ReviewSides
---@return string? id of the hunk under the cursor
local function hunk_at_cursor(sides)
  local place = places.at(sides:focus().places, sides:row())[1]
  return place and place.hunk.id
end

---Brings a file that is already shown up to date. If the hunk under the cursor has gone, it moves on to the next.
---@param sides tenon.ReviewSides
---@param update fun()
local function update_in_place(sides, update)
  local before = hunk_at_cursor(sides)
  update()
  if before and not hunk_at_cursor(sides) and not sides:go_beyond(sides:row(), 1) then
    sides:go_beyond(-1, 1)
  end
end

---Shows a file: the one at `index`, else the one that was shown, else the one that took its place. The gate must be held.
---@async
---@param review tenon.Review
---@param index? integer
local function load(review, index)
  local changeset, sides = review.session.changesets[review.id], review.sides
  if not changeset then
    return close(review)
  end
  index = math.min(index or find_file(changeset, function(file)
    return sides ~= nil and file.path == sides.path
  end) or review.index, #changeset.files)
  local file = changeset.files[index]
  local texts, failure = review.session:try("tenon/changeset/file", { changesetId = review.id, path = file.path })
  if active ~= review or not layout.is_whole(review.windows) then
    return
  end
  -- If the person has moved to another file meanwhile, that one is about to be loaded.
  local selected = list.selected(review.windows.list)
  local cursor = (not sides or selected == review.index) and index or selected
  review.changeset, review.index = changeset, index
  list.draw(review.windows.list, changeset, index, cursor)
  texts = texts or { current = "", proposed = (file.hunks[1].note or assert(failure).message) .. "\n" }
  if sides and sides:is_edited() then
    return -- the person's edits stay until they are written
  elseif sides and sides.path == file.path then
    return update_in_place(sides, function()
      sides:update(changeset, file, texts, not failure)
    end)
  end
  review.sides = Sides.open(review.session.root, review.windows, file, texts, {
    write = M.write,
    revert = function()
      M.follow(review.session, review.id)
    end,
  })
  review.sides:update(changeset, file, texts, not failure)
  review.sides:go_beyond(-1, 1)
end

---Runs work on the review, if one is open, once any edits to the proposed side have become the proposal.
---@async
---@param work? async fun(review: tenon.Review)
---@param force? boolean
local function with_review(work, force)
  gate:hold(function()
    local review = active
    if review and amend(review, force) then
      load(review)
    end
    if work and review and review == active then
      work(review)
    end
  end)
end

function M.write()
  local force = vim.v.cmdbang == 1
  async.block(function()
    with_review(nil, force)
  end)
end

---@async
function M.close()
  with_review(close)
end

---@async
function M.wait()
  gate:wait()
end

---@return boolean
function M.is_current()
  local win = vim.api.nvim_get_current_win()
  return active ~= nil and (win == active.windows.list or win == active.windows.current or win == active.windows.proposed)
end

---@param session tenon.Session
---@param id string a changeset that has changed
function M.follow(session, id)
  local review = active
  if review and review.session == session and review.id == id then
    async.run(gate.hold, gate, function()
      load(review)
    end)
  end
end

---Shows the file that the list's cursor is on. The gate must be held.
---@async
---@param review tenon.Review
local function load_selected(review)
  local index = layout.is_whole(review.windows) and list.selected(review.windows.list)
  if index and index ~= review.index then
    load(review, index)
  end
end

---Goes to what the list's cursor is on. The gate must be held.
---@async
---@param review tenon.Review
local function enter(review)
  local selected, row = list.selected(review.windows.list)
  local path = row and (row.path or async.stop("this names no place."))
  local index = selected or find_file(review.changeset, function(file)
    return file.path == path
  end)
  if index then
    load(review, index)
    vim.api.nvim_set_current_win(review.windows.proposed)
  else
    vim.cmd.tabedit(vim.fn.fnameescape(vim.fs.joinpath(review.session.root, path)))
  end
  if row and row.line then
    vim.cmd(("normal! %dGzv"):format(row.line))
  end
end

---@param review tenon.Review
local function bind_list(review)
  local buf = vim.api.nvim_win_get_buf(review.windows.list)
  keys.bind(buf)
  vim.keymap.set("n", "<CR>", function()
    async.run(with_review, enter)
  end, { buffer = buf, desc = "Tenon: go to the diff, or to a test's line" })
  vim.api.nvim_create_autocmd("CursorMoved", {
    buffer = buf,
    callback = function()
      async.run(with_review, load_selected)
    end,
  })
  vim.bo[buf].filetype = "tenon-review"
end

---@async
---@param session tenon.Session
---@param id string
---@param uri string the file to start at, if the changeset has it
function M.open(session, id, uri)
  M.close()
  gate:hold(function()
    local changeset = session.changesets[id] or async.stop("nothing of that change is pending any more.")
    local review = { session = session, id = id, changeset = changeset, index = 1 }
    review.windows = layout.open(session.root, {
      close = function()
        async.run(M.close)
      end,
      resize = function()
        M.follow(session, id)
      end,
    })
    active = review
    bind_list(review)
    load(review, find_file(changeset, function(file)
      return (file.fromUri or file.uri) == uri
    end))
  end)
end

---The hunks of the file under review, if the cursor is in the review.
---@async
---@param session tenon.Session
---@return tenon.Place[]? places in the window that has the cursor
---@return boolean? in_list whether that is the list of files
function M.places(session)
  if not (M.is_current() and assert(active).session == session) then
    return nil
  end
  local shown, in_list
  with_review(function(review)
    in_list = vim.api.nvim_get_current_win() == review.windows.list
    load_selected(review)
    shown = review.sides and review.sides:focus().places
  end)
  return shown or async.stop(), in_list
end

---@async
---@param review tenon.Review
---@param direction 1|-1
local function step_file(review, direction)
  load(review, (review.index - 1 + direction) % #review.changeset.files + 1)
end

---@async
---@param direction 1|-1
function M.step_file(direction)
  with_review(function(review)
    step_file(review, direction)
  end)
end

---Moves to the next or the previous hunk, through the files and round at the ends.
---@async
---@param direction 1|-1
function M.step(direction)
  with_review(function(review)
    if not review.sides:go_beyond(review.sides:row(), direction) then
      step_file(review, direction)
      if active == review then
        review.sides:go_beyond(direction == 1 and -1 or 2 ^ 31, direction)
      end
    end
  end)
end

return M
