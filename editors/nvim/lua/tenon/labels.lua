-- The wording that several views share.
local M = {}

local verdicts = {
  passed = { "✓ passed", "TenonPassed" },
  failed = { "✗ failed", "TenonFailed" },
  stale = { "~ stale", "TenonStale" },
  untested = { "? untested", "TenonStale" },
}

---@param n integer
---@param thing string
---@return string
function M.count(n, thing)
  return ("%d %s%s"):format(n, thing, n == 1 and "" or "s")
end

---@param text string
---@param limit integer in characters
---@return string line
function M.brief(text, limit)
  local line = vim.trim((text:gsub("[%s%c]+", " ")))
  return vim.fn.strchars(line) > limit and vim.fn.strcharpart(line, 0, limit - 1) .. "…" or line
end

---@param changeset tenon.Changeset
---@param limit? integer the most characters of the test's command
---@return tenon.Chunk
function M.verdict(changeset, limit)
  local word, group = unpack(verdicts[changeset.tested] or verdicts.untested)
  return { changeset.testCommand and word .. ": " .. M.brief(changeset.testCommand, limit or 40) or word, group }
end

---@param files tenon.File[]
---@return string size such as "3 hunks, 1 conflict"
function M.size(files)
  local hunks, conflicts = 0, 0
  for _, file in ipairs(files) do
    for _, hunk in ipairs(file.hunks) do
      hunks, conflicts = hunks + 1, conflicts + (hunk.state == "conflict" and 1 or 0)
    end
  end
  return M.count(hunks, "hunk") .. (conflicts > 0 and ", " .. M.count(conflicts, "conflict") or "")
end

---@param changeset tenon.Changeset
---@return string
function M.changeset(changeset)
  return ("%s (%s; %s)"):format(M.brief(changeset.title, 40), M.size(changeset.files), M.verdict(changeset)[1])
end

---Formats text for 'winbar' or 'statusline', where a % in a title or a path would otherwise run as code.
---@param chunks tenon.Chunk[]
---@return string
function M.bar(chunks)
  local parts = {}
  for n, chunk in ipairs(chunks) do
    local text = chunk[1]:gsub("%c", " "):gsub("%%", "%%%%")
    parts[n] = chunk[2] and ("%%#%s#%s%%*"):format(chunk[2], text) or text
  end
  return " " .. table.concat(parts, "  ") .. "%<" -- a narrow window loses the end, not the beginning
end

return M
