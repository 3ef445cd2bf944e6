-- Reads a buffer as one string, and changes it to another while disturbing as little as possible.
local M = {}

local line_ends = { unix = "\n", dos = "\r\n", mac = "\r" }

---Compares two lists of strings that hold no newline.
---@param old string[]
---@param new string[]
---@param linematch? integer the size up to which a change is split so that similar lines face each other
---@return { old: integer, removed: integer, new: integer, added: integer }[] changes with offsets from 0
function M.diff(old, new, linematch)
  local function joined(items)
    return #items == 0 and "" or table.concat(items, "\n") .. "\n"
  end
  ---@diagnostic disable-next-line: deprecated, undefined-field -- its name in Neovim 0.11 is vim.diff
  local diff = vim.text.diff or vim.diff
  local changes = diff(joined(old), joined(new), { result_type = "indices", linematch = linematch })
  return vim.tbl_map(function(change)
    local from, removed, to, added = unpack(change)
    return { old = from - math.min(removed, 1), removed = removed, new = to - math.min(added, 1), added = added }
  end, changes --[[@as integer[][] ]])
end

---@param content string
---@param fileformat? string if unset, a line may end in LF or CRLF
---@return string[] lines
---@return boolean ended whether the last line has a line end
function M.lines(content, fileformat)
  local lines = vim.split(content, ({ unix = "\n", mac = "[\r\n]" })[fileformat] or "\r?\n")
  local ended = lines[#lines] == ""
  if ended then
    table.remove(lines)
  end
  return lines, ended
end

---@param buf integer
---@return string text as Neovim sends it to a server
function M.of(buf)
  local line_end = line_ends[vim.bo[buf].fileformat]
  local content = table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, true), line_end)
  return vim.bo[buf].endofline and content .. line_end or content
end

---@param buf integer
---@param edits lsp.TextEdit[] sorted, and counted in bytes
---@return string text what the buffer would hold after them
function M.edited(buf, edits)
  local content, starts = M.of(buf), { [0] = 0 }
  for after in content:gmatch(line_ends[vim.bo[buf].fileformat] .. "()") do
    starts[#starts + 1] = after - 1
  end
  local function offset(position)
    return (starts[position.line] or #content) + position.character
  end
  local parts, done = {}, 0
  for _, edit in ipairs(edits) do
    vim.list_extend(parts, { content:sub(done + 1, offset(edit.range.start)), edit.newText })
    done = offset(edit.range["end"])
  end
  return table.concat(parts) .. content:sub(done + 1)
end

---Replaces only the middle of a line, so that a cursor or extmark on either side stays on its character.
---@param buf integer
---@param row integer
---@param old string
---@param new string
local function change_line(buf, row, old, new)
  local shortest, head, tail = math.min(#old, #new), 0, 0
  while head < shortest and old:byte(head + 1) == new:byte(head + 1) do
    head = head + 1
  end
  while head + tail < shortest and old:byte(-tail - 1) == new:byte(-tail - 1) do
    tail = tail + 1
  end
  -- Other servers are told of the change, and can't take half a character.
  head = head < #old and head + vim.str_utf_start(old, head + 1) or head
  while tail > 0 and vim.str_utf_start(old, #old - tail + 1) ~= 0 do
    tail = tail - 1
  end
  vim.api.nvim_buf_set_text(buf, row, head, row, #old - tail, { new:sub(head + 1, #new - tail) })
end

---Deletes lines. Their marks go to the line that follows, where Neovim would drop them.
---@param buf integer
---@param first integer
---@param stop integer
local function delete_lines(buf, first, stop)
  local marks = vim.list_extend(vim.fn.getmarklist(buf), vim.fn.getmarklist())
  vim.api.nvim_buf_set_lines(buf, first, stop, true, {})
  local line = math.min(first + 1, vim.api.nvim_buf_line_count(buf))
  for _, mark in ipairs(marks) do
    if mark.mark:match("^'%a$") and mark.pos[1] == buf and mark.pos[2] > first and mark.pos[2] <= stop then
      vim.api.nvim_buf_set_mark(buf, mark.mark:sub(2), line, 0, {})
    end
  end
end

---@param buf integer
local function end_undo_step(buf)
  vim.api.nvim_buf_call(buf, function()
    vim.cmd("noautocmd let &l:undolevels = &l:undolevels")
  end)
end

---Makes a buffer hold `content`, in one undo step. Lines change in place, which keeps cursors, marks and folds.
---@param buf integer
---@param content string
function M.replace(buf, content)
  local old = vim.api.nvim_buf_get_lines(buf, 0, -1, true)
  local new, ended = M.lines(content, vim.bo[buf].fileformat)
  end_undo_step(buf)
  for change in vim.iter(M.diff(old, new, 60)):rev() do
    local paired = math.min(change.removed, change.added)
    local rest = change.old + paired
    if change.removed > paired then
      delete_lines(buf, rest, change.old + change.removed)
    elseif change.added > paired then
      local added = vim.list_slice(new, change.new + paired + 1, change.new + change.added)
      vim.api.nvim_buf_set_lines(buf, rest, rest, true, added)
    end
    for n = paired, 1, -1 do
      change_line(buf, change.old + n - 1, old[change.old + n], new[change.new + n])
    end
  end
  if vim.bo[buf].endofline ~= ended then
    vim.bo[buf].endofline = ended
    vim.bo[buf].modified = true
  end
  end_undo_step(buf)
end

return M
