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

---Whether a buffer has no lines. It shows one empty line then, just as it does for a file of one newline.
---@param buf integer
---@return boolean
function M.is_empty(buf)
  return vim.deep_equal(vim.api.nvim_buf_get_lines(buf, 0, 2, false), { "" })
    and vim.api.nvim_buf_call(buf, vim.fn.wordcount).bytes == 0
end

---@param buf integer
---@return string
function M.of(buf)
  if M.is_empty(buf) then
    return ""
  end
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

---Where a column's character is once its line has changed.
---@param column integer
---@param old string
---@param new string
---@return integer
local function follow_column(column, old, new)
  local rest = old:sub(column + 1)
  if old:sub(1, column + 1) ~= new:sub(1, column + 1) and rest ~= "" and vim.endswith(new, rest) then
    return #new - #rest
  end
  return column
end

---Changes a line in place. In Neovim 0.11 the API's functions would drop its marks, and any fold that ends on it.
---@param buf integer
---@param line integer from 1
---@param old string
---@param new string
local function change_line(buf, line, old, new)
  local columns = {}
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    local cursor = vim.api.nvim_win_get_cursor(win)
    columns[win] = cursor[1] == line and follow_column(cursor[2], old, new) or nil
  end
  assert(vim.fn.setbufline(buf, line, (new:gsub("%z", "\n"))) == 0, "the buffer can't be changed just now")
  for win, column in pairs(columns) do
    vim.api.nvim_win_set_cursor(win, { line, column })
  end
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
  if #new > 0 and M.is_empty(buf) then
    vim.api.nvim_buf_set_lines(buf, 0, -1, true, old) -- the line that it shows becomes a real one
  end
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
      change_line(buf, change.old + n, old[change.old + n], new[change.new + n])
    end
  end
  if vim.bo[buf].endofline ~= ended then
    vim.bo[buf].endofline = ended
    vim.bo[buf].modified = true
  end
  end_undo_step(buf)
end

return M
