-- The review's list: the verdict, its evidence, and then the files.
local evidence = require("tenon.review.evidence")
local keys = require("tenon.review.keys")
local labels = require("tenon.labels")
local text = require("tenon.text")

local M = {}

local ns = vim.api.nvim_create_namespace("tenon.list")

local letters = {
  modify = { "M", "TenonTool" },
  create = { "A", "TenonPassed" },
  delete = { "D", "TenonFailed" },
  move = { "R", "TenonTool" },
}

---@param file tenon.ChangedFile
---@return string
local function name(file)
  return ((file.from and file.from .. " → " .. file.path or file.path):gsub("%c", "?"))
end

---@param file tenon.ChangedFile
---@return tenon.Chunk[]
local function details(file)
  local added, removed, conflict = 0, 0, false
  for _, hunk in ipairs(file.hunks) do
    added, removed = added + #text.lines(hunk.newText), removed + #text.lines(hunk.oldText)
    conflict = conflict or hunk.state == "conflict"
  end
  local note = file.change ~= "move" and file.hunks[1].note
  return {
    { ("+%d "):format(added), "TenonPassed" },
    { ("-%d  "):format(removed), "TenonFailed" },
    { not conflict and #file.hunks == 1 and note or labels.size({ file }), conflict and "TenonConflict" or "TenonMuted" },
  }
end

---@param changeset tenon.Changeset
---@return tenon.Chunk[]
local function heading(changeset)
  local size = ("%s in %s"):format(labels.size(changeset.files), labels.count(#changeset.files, "file"))
  local chunks, command = { labels.verdict(changeset, 200) }, changeset.evidence.command
  chunks[2] = command and { labels.brief(command, 30), "TenonMuted" }
  return vim.list_extend(chunks, { { size }, { labels.brief(changeset.title, 200), "TenonMuted" } })
end

---@type tenon.EvidenceRow[] those that are shown, since there is one review at a time
local rows = {}

---What the list's cursor is on.
---@param win integer
---@return integer? file its index
---@return tenon.EvidenceRow? row
function M.selected(win)
  local line = vim.api.nvim_win_get_cursor(win)[1]
  return line > #rows and line - #rows or nil, rows[line]
end

---Sizes the window, and scrolls it so that no row is hidden while there is room for it.
---@param win integer
---@param count integer of rows
---@param resize boolean
local function fit(win, count, resize)
  if resize then
    local most = math.min(#rows, math.floor(vim.o.lines / 4)) + math.max(math.floor(vim.o.lines / 6), 1)
    vim.api.nvim_win_set_height(win, math.min(count, most) + 1)
  end
  vim.api.nvim_win_call(win, function()
    vim.fn.winrestview({ topline = math.min(vim.fn.line("w0"), math.max(count - vim.fn.winheight(0) + 1, 1)) })
  end)
end

---@param win integer
---@param changeset tenon.Changeset
---@param index integer the file that is shown below
---@param cursor? integer the file to put the cursor on
function M.draw(win, changeset, index, cursor)
  local buf, lines, width = vim.api.nvim_win_get_buf(win), {}, 0
  rows = evidence.rows(changeset)
  for n, row in ipairs(rows) do
    lines[n] = ("  %s %s"):format(row.mark[1], row.text)
  end
  for n, file in ipairs(changeset.files) do
    table.insert(lines, ("%s %s %s"):format(n == index and ">" or " ", letters[file.change][1], name(file)))
    width = math.max(width, vim.fn.strdisplaywidth(lines[#lines]))
  end
  local resize = vim.api.nvim_buf_line_count(buf) ~= #lines or not vim.b[buf].tenon_drawn
  vim.b[buf].tenon_drawn = true
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  vim.bo[buf].modifiable = false
  vim.api.nvim_buf_clear_namespace(buf, ns, 0, -1)
  for n, row in ipairs(rows) do
    vim.api.nvim_buf_set_extmark(buf, ns, n - 1, 2, { end_col = 2 + #row.mark[1], hl_group = row.mark[2] })
  end
  for n, file in ipairs(changeset.files) do
    local gap = math.max(math.min(width, vim.o.columns - 32) - vim.fn.strdisplaywidth(lines[#rows + n]), 0) + 1
    vim.api.nvim_buf_set_extmark(buf, ns, #rows + n - 1, 2, {
      end_col = 3,
      hl_group = letters[file.change][2],
      virt_text = { { (" "):rep(gap) }, unpack(details(file)) },
      hl_mode = "combine",
    })
  end
  vim.wo[win][0].winbar = labels.bar(heading(changeset))
  vim.wo[win][0].statusline = labels.bar(keys.hints())
  if cursor then
    vim.api.nvim_win_set_cursor(win, { #rows + math.min(cursor, #changeset.files), 0 })
  end
  fit(win, #lines, resize)
end

return M
