-- One file's current and proposed text, side by side in diff mode.
local config = require("tenon.config")
local keys = require("tenon.review.keys")
local labels = require("tenon.labels")
local layout = require("tenon.review.layout")
local places = require("tenon.places")
local text = require("tenon.text")
local virtual = require("tenon.virtual")
local words = require("tenon.words")

local ns = vim.api.nvim_create_namespace("tenon.sides")

---@class tenon.ReviewSides
---@field path string
---@field proposal? string the proposed text as it was loaded; unset for a file that isn't text
---@field current tenon.Pane
---@field proposed tenon.Pane
local Sides = {}
Sides.__index = Sides

---@class tenon.Pane
---@field win integer
---@field buf integer
---@field places tenon.Place[]

---@param root string
---@param win integer
---@param name string
---@param content string
---@return tenon.Pane
local function open_pane(root, win, name, content)
  local buf = layout.buffer(root, name)
  local undolevels = vim.bo[buf].undolevels
  vim.bo[buf].undolevels = -1 -- so that u can't empty the proposal
  vim.bo[buf].fileformat = "unix"
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, (text.lines(content, "unix")))
  vim.bo[buf].undolevels = undolevels
  vim.api.nvim_win_call(win, vim.cmd.diffoff)
  layout.fill(win, buf)
  vim.bo[buf].filetype = vim.filetype.match({ filename = name, buf = buf }) or ""
  keys.bind(buf)
  return { win = win, buf = buf, places = {} }
end

---@param pane tenon.Pane
---@param content string
---@param editable boolean
local function set_text(pane, content, editable)
  vim.bo[pane.buf].modifiable = true
  text.replace(pane.buf, content)
  vim.bo[pane.buf].modifiable = editable
  vim.bo[pane.buf].modified = false
  vim.api.nvim_buf_clear_namespace(pane.buf, ns, 0, -1)
end

---@param root string
---@param windows tenon.Layout
---@param file tenon.ChangedFile
---@param texts tenon.Sides
---@param on { write: fun(), revert: fun() } what :write and :edit! do on the proposed side
---@return tenon.ReviewSides
function Sides.open(root, windows, file, texts, on)
  local self = setmetatable({
    path = file.path,
    current = open_pane(root, windows.current, "current/" .. (file.from or file.path), texts.current),
    proposed = open_pane(root, windows.proposed, "proposed/" .. file.path, texts.proposed),
  }, Sides)
  vim.bo[self.proposed.buf].buftype = "acwrite"
  vim.bo[self.proposed.buf].modified = false
  vim.api.nvim_create_autocmd("BufWriteCmd", { buffer = self.proposed.buf, nested = true, callback = on.write })
  vim.api.nvim_create_autocmd("BufReadCmd", {
    buffer = self.proposed.buf,
    nested = true,
    callback = function()
      set_text(self.proposed, self.proposal or "", self.proposal ~= nil)
      vim.bo.filetype = vim.bo.filetype -- :edit has turned highlighting off
      on.revert()
    end,
  })
  for _, pane in ipairs({ self.current, self.proposed }) do
    vim.api.nvim_win_call(pane.win, vim.cmd.diffthis)
    -- Bound to an empty side, a deleted file would show only its end.
    vim.wo[pane.win][0].scrollbind = file.change ~= "delete"
    vim.wo[pane.win][0].cursorbind = file.change ~= "delete"
    vim.wo[pane.win][0].foldcolumn = "0"
    vim.wo[pane.win][0].signcolumn = "no"
    vim.wo[pane.win][0].fillchars = "diff: ,foldopen: ,foldclose: ,foldsep: "
  end
  vim.wo[self.current.win][0].winhighlight = "DiffAdd:TenonDelete" -- diff mode colours what only one side has as added
  return self
end

---@return boolean
function Sides:is_edited()
  return vim.api.nvim_buf_is_loaded(self.proposed.buf) and vim.bo[self.proposed.buf].modified
end

---@param pane tenon.Pane
---@param place tenon.Place
---@param below tenon.Chunk[][]
local function mark_conflict(pane, place, below)
  local last = vim.api.nvim_buf_line_count(pane.buf) - 1
  for row = place.first, math.min(place.stop - 1, last) do
    vim.api.nvim_buf_set_extmark(pane.buf, ns, row, 0, { line_hl_group = "TenonConflict" })
  end
  vim.api.nvim_buf_set_extmark(pane.buf, ns, math.max(math.min(place.stop - 1, last), 0), 0, { virt_lines = below })
  vim.wo[pane.win][0].foldenable = false -- both sides have the person's lines, so diff mode would fold them away
end

---Shows what each conflict proposed. The other side gets as many lines, to stay level.
---@private
function Sides:draw_conflicts()
  for n, place in ipairs(self.proposed.places) do
    if place.hunk.state == "conflict" then
      local theirs = text.lines(place.hunk.newText)
      local _, spans = words.changed(text.lines(place.hunk.currentText or ""), theirs)
      local key = labels.key(config.keys().resolve or ":Tenon resolve")
      local left = { { { ("conflict: %s to resolve"):format(key), "TenonConflict" } } }
      local right = { { { "theirs: " .. (place.hunk.note or #theirs == 0 and "delete these lines" or ""), "TenonConflict" } } }
      for row, chunks in ipairs(virtual.lines(self.proposed.buf, theirs, spans)) do
        left[row + 1], right[row + 1] = { { "" } }, chunks
      end
      mark_conflict(self.current, self.current.places[n], left)
      mark_conflict(self.proposed, place, right)
    end
  end
end

---@private
function Sides:draw_warnings()
  for _, place in ipairs(self.proposed.places) do
    local warning = labels.warning(place)
    if warning then
      vim.api.nvim_buf_set_extmark(self.proposed.buf, ns, places.row(place), 0, { virt_text = { warning }, strict = false })
    end
  end
end

---@param pane tenon.Pane
---@return boolean overflows whether a changed line runs past the window's edge
local function overflows(pane)
  local width = virtual.width(pane.buf)
  for _, place in ipairs(pane.places) do
    for _, line in ipairs(vim.api.nvim_buf_get_lines(pane.buf, place.first, place.stop, false)) do
      if virtual.cells(pane.buf, line) > width then
        return true
      end
    end
  end
  return false
end

---@param pane tenon.Pane
---@param place tenon.Place
---@return integer rows that wrapping adds to a hunk
local function wrapped_rows(pane, place)
  local stop = math.min(place.stop, vim.api.nvim_buf_line_count(pane.buf))
  if stop <= place.first then
    return 0
  end
  local height = vim.api.nvim_win_text_height(pane.win, { start_row = place.first, end_row = stop - 1 })
  return math.max(height.all - height.fill - (stop - place.first), 0)
end

---Pads the side on which a hunk wraps less, since diff mode keeps only unwrapped lines level.
---@private
function Sides:level()
  for n, place in ipairs(self.current.places) do
    local excess = wrapped_rows(self.current, place) - wrapped_rows(self.proposed, self.proposed.places[n])
    local pane = excess > 0 and self.proposed or self.current
    local row = math.min(pane.places[n].stop, vim.api.nvim_buf_line_count(pane.buf)) - 1
    if excess ~= 0 and row >= 0 then
      local blank = vim.fn["repeat"]({ { { "" } } }, math.abs(excess))
      vim.api.nvim_buf_set_extmark(pane.buf, ns, row, 0, { virt_lines = blank })
    end
  end
end

---Wraps lines only where part of a change would be out of sight.
---@private
function Sides:fit()
  local wrap = overflows(self.current) or overflows(self.proposed)
  for pane, other in pairs({ [self.current] = self.proposed, [self.proposed] = self.current }) do
    for _, option in ipairs({ "wrap", "linebreak", "breakindent" }) do
      vim.wo[pane.win][0][option] = wrap
    end
    -- With one column more, a line that both sides have could wrap on one alone.
    local is_wider = vim.api.nvim_win_get_width(pane.win) == vim.api.nvim_win_get_width(other.win) + 1
    vim.wo[pane.win][0].foldcolumn = wrap and is_wider and "1" or "0"
  end
  if wrap then
    self:level()
  end
end

---@param changeset tenon.Changeset
---@param file tenon.ChangedFile
---@param texts tenon.Sides
---@param is_text boolean false if `texts` only describe the file
function Sides:update(changeset, file, texts, is_text)
  self.proposal = is_text and texts.proposed or nil
  self.current.places, self.proposed.places = places.current(changeset, file), places.proposed(changeset, file)
  set_text(self.current, texts.current, false)
  set_text(self.proposed, texts.proposed, is_text)
  vim.api.nvim_win_call(self.proposed.win, vim.cmd.diffupdate)
  self:fit()
  self:draw_conflicts()
  self:draw_warnings()
  local note = file.hunks[1].note or is_text and "edit it, and :w" or ""
  vim.wo[self.current.win][0].winbar = labels.bar({ { "Current" } })
  vim.wo[self.proposed.win][0].winbar = labels.bar({ { "Proposed" }, { note, "TenonMuted" } })
  vim.wo[self.current.win][0].statusline = labels.bar({ { file.from or file.path } })
  vim.wo[self.proposed.win][0].statusline = labels.bar({ { file.path } }) .. " %m"
end

---@return tenon.Pane pane the one with the cursor, else the proposed one
function Sides:focus()
  return vim.api.nvim_get_current_win() == self.current.win and self.current or self.proposed
end

---@return integer row of the cursor in the pane that has the focus
function Sides:row()
  return vim.api.nvim_win_get_cursor(self:focus().win)[1] - 1
end

---Puts both cursors on the first hunk past a row.
---@param row number
---@param direction 1|-1
---@return boolean found
function Sides:go_beyond(row, direction)
  local focus = self:focus()
  local place = places.beyond(focus.places, row, direction)
  for n, candidate in ipairs(focus.places) do
    if candidate == place then
      local other = focus == self.current and self.proposed or self.current
      places.go(other.win, other.places[n])
      places.go(focus.win, candidate)
    end
  end
  return place ~= nil
end

return Sides
