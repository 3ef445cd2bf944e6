-- The wording that several views share.
local M = {}

---@alias tenon.Chunk [string, string?] text and its highlight group

local outcomes = {
  passed = { "✓", "TenonPassed" },
  no_new_failures = { "✓", "TenonStale" },
  broken = { "✗", "TenonFailed" },
  failing = { "✗", "TenonFailed" },
  stale = { "~", "TenonStale" },
  untested = { "?", "TenonStale" },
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

---@param key string
---@return string key as it is typed
function M.key(key)
  return (key:gsub("<LocalLeader>", vim.fn.keytrans(vim.g.maplocalleader or "\\"):gsub("<Bslash>", "\\") .. ""))
end

---@param outcome? string
---@return tenon.Chunk
function M.outcome(outcome)
  return outcomes[outcome] or outcomes.untested
end

---@param changeset tenon.Changeset
---@param limit? integer the most characters of the headline
---@return tenon.Chunk
function M.verdict(changeset, limit)
  local evidence = changeset.evidence
  local sign, group = unpack(M.outcome(evidence.outcome))
  group = group == "TenonPassed" and #evidence.warnings > 0 and "TenonStale" or group
  return { sign .. " " .. M.brief(evidence.headline, limit or 50), group }
end

---@param place tenon.Place
---@return tenon.Chunk? warning the first that is about its hunk
function M.warning(place)
  for _, warning in ipairs(place.changeset.evidence.warnings) do
    if vim.list_contains(warning.hunkIds or {}, place.hunk.id) then
      return { "! " .. M.brief(warning.message, 100), "TenonStale" }
    end
  end
end

---@param usage tenon.Usage
---@return string text such as "$0.12  8% full"
function M.usage(usage)
  local fill = ("%d%% full"):format(math.floor(100 * usage.contextTokens / math.max(usage.window, 1)))
  return usage.cost and ("$%.2f  %s"):format(usage.cost, fill) or fill
end

---@param files tenon.ChangedFile[]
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
