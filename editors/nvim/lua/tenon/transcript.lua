-- A read-only buffer that text is streamed into. It is plain text: nothing that a model writes takes effect.
local ns = vim.api.nvim_create_namespace("tenon.transcript")

---Older lines are dropped, so that a command that never stops printing can't exhaust memory.
local most_lines = 20000

---@class tenon.Transcript
---@field session tenon.Session
---@field task? tenon.Task
---@field private buf? integer
---@field private source? string what is streaming into the last line
local Transcript = {}
Transcript.__index = Transcript

---@param session tenon.Session
---@param task? tenon.Task
---@return tenon.Transcript
function Transcript.new(session, task)
  return setmetatable({ session = session, task = task }, Transcript)
end

---@return integer buf made afresh if the person has deleted it
function Transcript:buffer()
  if not (self.buf and vim.api.nvim_buf_is_loaded(self.buf)) then
    self.buf = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_name(self.buf, ("tenon://%d/panel"):format(self.buf))
    vim.b[self.buf].tenon_root = self.session.root
    vim.bo[self.buf].undolevels = -1
    vim.bo[self.buf].modifiable = false
  end
  return self.buf
end

---@private
---@param back integer 1 for the last line
---@return string?
function Transcript:line_from_end(back)
  local buf = self:buffer()
  return vim.api.nvim_buf_line_count(buf) >= back and vim.api.nvim_buf_get_lines(buf, -back - 1, -back, true)[1] or nil
end

---Adds text to the end. A window scrolls along unless the person is reading further up in it.
---@private
---@param text string
---@param group? string
function Transcript:append(text, group)
  local buf = self:buffer()
  local row, column = vim.api.nvim_buf_line_count(buf) - 1, #self:line_from_end(1)
  local following = vim.tbl_filter(function(win)
    return vim.api.nvim_win_get_cursor(win)[1] > row
  end, vim.fn.win_findbuf(buf))
  local lines = vim.split(text, "\r?\n")
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_text(buf, row, column, row, column, lines)
  if group then
    local end_col = #lines[#lines] + (#lines == 1 and column or 0)
    vim.api.nvim_buf_set_extmark(buf, ns, row, column, { end_row = row + #lines - 1, end_col = end_col, hl_group = group })
  end
  local excess = row + #lines - most_lines
  if excess > 0 then
    vim.api.nvim_buf_clear_namespace(buf, ns, 0, excess)
    vim.api.nvim_buf_set_lines(buf, 0, excess, true, {})
  end
  vim.bo[buf].modifiable, vim.bo[buf].modified = false, false
  for _, win in ipairs(following) do
    Transcript.scroll_to_end(win)
  end
end

---@param win integer
function Transcript.scroll_to_end(win)
  vim.api.nvim_win_call(win, function()
    vim.fn.cursor(vim.fn.line("$"), vim.v.maxcol)
    vim.fn.winline() -- scrolls to the cursor, which Neovim does by itself only in the current window
  end)
end

---Continues what a source was saying, or starts a new line if another has spoken since.
---@param source string?
---@param text string
---@param group? string
function Transcript:stream(source, text, group)
  local continues = source and source == self.source
  self:append((continues or self:line_from_end(1) == "") and text or "\n" .. text, group)
  self.source = source
end

---@param text string
---@param group? string
function Transcript:line(text, group)
  self:stream(nil, text, group)
end

---Adds text after a blank line.
---@param text string
---@param group? string
function Transcript:paragraph(text, group)
  if self:line_from_end(1) ~= "" then
    self:append("\n\n")
  elseif (self:line_from_end(2) or "") ~= "" then
    self:append("\n")
  end
  self:line(text, group)
end

function Transcript:clear()
  local buf = self:buffer()
  vim.api.nvim_buf_clear_namespace(buf, ns, 0, -1)
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, {})
  vim.bo[buf].modifiable = false
  self.source = nil
end

return Transcript
