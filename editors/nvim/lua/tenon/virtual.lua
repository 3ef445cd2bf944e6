-- Lays proposed lines out as virtual ones. Neovim would cut those off at the window's edge, and hide part of a change.
local M = {}

---A longer proposal is cut short, and left to the review.
local most_rows = 200

---@param buf integer
---@return integer cells the room for text in the narrowest window that shows a buffer
function M.width(buf)
  local width = vim.o.columns
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    local info = vim.fn.getwininfo(win)[1]
    width = math.min(width, info.width - info.textoff)
  end
  return math.max(width, 10)
end

---@param buf integer
---@param line string
---@return integer cells that it takes there
function M.cells(buf, line)
  local tab = (" "):rep(vim.bo[buf].tabstop)
  return vim.api.nvim_strwidth((line:gsub("\t", tab):gsub("%c", "^@")))
end

---@param spans [integer, integer][]
---@param offset integer
---@return string group
local function group_at(spans, offset)
  for _, span in ipairs(spans) do
    if offset >= span[1] and offset < span[2] then
      return "TenonAddWord"
    end
  end
  return "TenonAdd"
end

---Adds the rows of one line, each padded so that its colour fills the window.
---@param rows tenon.Chunk[][]
---@param line string
---@param spans [integer, integer][]
---@param room { width: integer, tabstop: integer }
local function wrap(rows, line, spans, room)
  local row, column = {}, 0
  local function end_row()
    table.insert(row, { (" "):rep(vim.o.columns - column), "TenonAdd" })
    rows[#rows + 1], row, column = row, {}, 0
  end
  for at, char in line:gmatch("()(.[\128-\191]*)") do
    char = char == "\t" and (" "):rep(room.tabstop - column % room.tabstop) or char:gsub("%z", "^@")
    local cells = char:find("[^ -~]") and vim.fn.strdisplaywidth(char) or #char
    if column + cells > room.width then
      end_row()
    end
    if #rows > most_rows then
      return
    end
    local last, group = row[#row], group_at(spans, at --[[@as integer]] - 1)
    if last and last[2] == group then
      last[1] = last[1] .. char
    else
      table.insert(row, { char, group })
    end
    column = column + cells
  end
  end_row()
end

---@param buf integer where they will be shown
---@param lines string[]
---@param spans tenon.Spans their changed words
---@return tenon.Chunk[][] rows
function M.lines(buf, lines, spans)
  local rows, room = {}, { width = M.width(buf), tabstop = vim.bo[buf].tabstop }
  for n, line in ipairs(lines) do
    wrap(rows, line, spans[n] or {}, room)
    if #rows > most_rows then
      rows[#rows] = { { ("… %d lines in all: see :Tenon review"):format(#lines), "TenonMuted" } }
      break
    end
  end
  return rows
end

return M
