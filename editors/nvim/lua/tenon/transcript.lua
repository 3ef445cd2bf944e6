-- A read-only buffer that text is streamed into. Nothing that a model writes takes effect, beyond colours.
local markdown = require("tenon.markdown")

local ns = vim.api.nvim_create_namespace("tenon.transcript")
local folds_ns = vim.api.nvim_create_namespace("tenon.transcript.folds")

---Older lines are dropped, so that a command that never stops printing can't exhaust memory.
local most_lines = 20000
---How much of the end of a command's output stays in view once something else is said.
local unfolded_lines = 3

---@class tenon.Transcript
---@field session tenon.Session
---@field task? tenon.TaskState
---@field titles table<string, string> of the calls that are running, by id
---@field private rows table<string, integer> the extmark of each line that may be rewritten, by id
---@field private from integer the row at which the source began
---@field private buf? integer
---@field private source? string what is streaming into the last line
local Transcript = {}
Transcript.__index = Transcript

---@param session tenon.Session
---@param task? tenon.TaskState
---@return tenon.Transcript
function Transcript.new(session, task)
  return setmetatable({ session = session, task = task, titles = {}, rows = {}, from = 0 }, Transcript)
end

---@return integer buf made afresh if the person has deleted it
function Transcript:buffer()
  if not (self.buf and vim.api.nvim_buf_is_loaded(self.buf)) then
    self.buf, self.rows, self.source = vim.api.nvim_create_buf(false, true), {}, nil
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
    vim.api.nvim_buf_clear_namespace(buf, -1, 0, excess)
    vim.api.nvim_buf_set_lines(buf, 0, excess, true, {})
    self.from = math.max(self.from - excess, 0)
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
    -- winline scrolls to the cursor, which Neovim does by itself only in the current window.
    if vim.fn.winline() < vim.fn.winheight(0) and vim.fn.line("w0") > 1 then
      vim.cmd("normal! zb") -- a fold has made room for earlier lines
    end
  end)
end

---Folds the long output of commands in a window, from a row on.
---@param win integer
---@param from integer
function Transcript:fold(win, from)
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(self:buffer(), folds_ns, { from, 0 }, -1, { details = true })) do
    vim.fn.win_execute(win, ("%d,%dfold"):format(mark[2] + 1, mark[4].end_row + 1), true)
  end
end

---Colours the model's words, or folds a command's output, which would push those words out of view.
---@private
function Transcript:end_source()
  local buf = self:buffer()
  if self.source == "markdown" then
    markdown.highlight(buf, ns, self.from, vim.api.nvim_buf_line_count(buf))
  elseif self.source and self.source ~= "thinking" then
    local last = vim.api.nvim_buf_call(buf, function()
      return vim.fn.prevnonblank(vim.fn.line("$")) - 1 - unfolded_lines
    end)
    if last > self.from then
      vim.api.nvim_buf_set_extmark(buf, folds_ns, self.from, 0, { end_row = last })
      for _, win in ipairs(vim.fn.win_findbuf(buf)) do
        self:fold(win, self.from)
      end
    end
  end
end

---Continues what a source was saying, or starts a new line if another has spoken since.
---@param source string? "markdown", "thinking", or the id of the call whose output this is
---@param text string
---@param group? string
function Transcript:stream(source, text, group)
  if not source or source ~= self.source then
    self:end_source()
    self:append(self:line_from_end(1) == "" and "" or "\n")
    self.source, self.from = source, vim.api.nvim_buf_line_count(self:buffer()) - 1
  end
  self:append(text, group)
end

---Adds one line that `rewrite` can change later.
---@param id string
---@param text string
---@param group string
function Transcript:row(id, text, group)
  self:line(text)
  local row = vim.api.nvim_buf_line_count(self:buffer()) - 1
  self.rows[id] = vim.api.nvim_buf_set_extmark(self:buffer(), ns, row, 0, { end_col = #text, hl_group = group })
end

---Gives a row its last text, if it is still there.
---@param id? string
---@param text string
---@param group? string
function Transcript:rewrite(id, text, group)
  local buf = self:buffer()
  local mark = self.rows[id]
  local row = mark and vim.api.nvim_buf_get_extmark_by_id(buf, ns, mark, {})[1]
  if not (id and row) then
    return
  end
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_text(buf, row, 0, row, -1, { text })
  vim.bo[buf].modifiable, vim.bo[buf].modified = false, false
  vim.api.nvim_buf_set_extmark(buf, ns, row, 0, { id = mark, end_col = #text, hl_group = group })
  self.rows[id] = nil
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
  vim.api.nvim_buf_clear_namespace(buf, -1, 0, -1)
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, {})
  vim.bo[buf].modifiable = false
  self.source, self.rows = nil, {}
end

return Transcript
