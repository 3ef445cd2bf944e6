-- The rows of evidence that stand above the review's files.
local labels = require("tenon.labels")

local M = {}

---@class tenon.EvidenceRow
---@field mark tenon.Chunk
---@field text string
---@field path? string where it leads
---@field line? integer

---Of each list of tests, so that the files stay in sight.
local most_tests = 4

---@param rows tenon.EvidenceRow[]
---@param mark tenon.Chunk
---@param tests tenon.Test[]
local function add_tests(rows, mark, tests)
  for _, test in ipairs(vim.list_slice(tests, 1, most_tests)) do
    local text = test.message and test.name .. ": " .. test.message or test.name
    table.insert(rows, { mark = mark, text = text, path = test.path, line = test.line })
  end
  if #tests > most_tests then
    table.insert(rows, { mark = mark, text = ("and %d more"):format(#tests - most_tests) })
  end
end

---@param changeset tenon.Changeset
---@param warning tenon.Warning
---@return integer? line of the first hunk that it is about
local function line_of(changeset, warning)
  for _, file in ipairs(changeset.files) do
    for _, place in ipairs(require("tenon.places").proposed(changeset, file)) do
      if vim.list_contains(warning.hunkIds or {}, place.hunk.id) then
        return place.first + 1
      end
    end
  end
end

---@param changeset tenon.Changeset
---@return tenon.EvidenceRow[]
function M.rows(changeset)
  local evidence, rows = changeset.evidence, {}
  for _, warning in ipairs(evidence.warnings) do
    local mark = { "! warning", "TenonStale" }
    table.insert(rows, { mark = mark, text = warning.message, path = warning.path, line = line_of(changeset, warning) })
  end
  add_tests(rows, { evidence.outcome == "broken" and "✗ breaks" or "✗ fails", "TenonFailed" }, evidence.newFailures)
  add_tests(rows, { "~ failed already", "TenonMuted" }, evidence.knownFailures)
  add_tests(rows, { "✓ proves the change", "TenonPassed" }, evidence.proven)
  add_tests(rows, { "✓ fixed", "TenonPassed" }, evidence.fixed)
  rows[#rows + 1] = evidence.detail and { mark = { "?", "TenonStale" }, text = evidence.detail }
  for _, row in ipairs(rows) do
    row.text = labels.brief(row.text, 300)
  end
  return rows
end

return M
