-- The review's list of files, headed by the verdict of the tests.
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

---@param file tenon.File
---@return string
local function name(file)
  return ((file.from and file.from .. " → " .. file.path or file.path):gsub("%c", "?"))
end

---@param file tenon.File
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
  return { labels.verdict(changeset, vim.o.columns - 14), { size }, { labels.brief(changeset.title, 200), "TenonMuted" } }
end

---@param win integer
---@param changeset tenon.Changeset
---@param index integer the file that is shown below
function M.draw(win, changeset, index)
  local buf, lines, width = vim.api.nvim_win_get_buf(win), {}, 0
  for n, file in ipairs(changeset.files) do
    lines[n] = ("%s %s %s"):format(n == index and ">" or " ", letters[file.change][1], name(file))
    width = math.max(width, vim.fn.strdisplaywidth(lines[n]))
  end
  if vim.api.nvim_buf_line_count(buf) ~= #lines or not vim.b[buf].tenon_drawn then
    vim.api.nvim_win_set_height(win, math.min(#lines, math.max(math.floor(vim.o.lines / 6), 1)) + 1)
    vim.b[buf].tenon_drawn = true
  end
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  vim.bo[buf].modifiable = false
  vim.api.nvim_buf_clear_namespace(buf, ns, 0, -1)
  for n, file in ipairs(changeset.files) do
    local gap = math.max(math.min(width, vim.o.columns - 32) - vim.fn.strdisplaywidth(lines[n]), 0) + 1
    vim.api.nvim_buf_set_extmark(buf, ns, n - 1, 2, {
      end_col = 3,
      hl_group = letters[file.change][2],
      virt_text = { { (" "):rep(gap) }, unpack(details(file)) },
      hl_mode = "combine",
    })
  end
  vim.wo[win][0].winbar = labels.bar(heading(changeset))
  vim.wo[win][0].statusline = labels.bar(keys.hints())
end

return M
