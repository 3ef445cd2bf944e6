local labels = require("tenon.labels")

local M = {}

---@param session? tenon.Session
---@return string
function M.line(session)
  if not session then
    return ""
  end
  local parts, running = {}, vim.tbl_count(session.runs)
  for _, task in pairs(session.tasks) do
    running = running + (task.status == "running" and 1 or 0)
  end
  if #session.questions > 0 then
    table.insert(parts, "waiting for you")
  elseif running > 0 then
    table.insert(parts, running == 1 and "running" or running .. " running")
  end
  for _, changeset in vim.spairs(session.changesets) do
    local title = vim.tbl_count(session.changesets) > 1 and labels.brief(changeset.title, 16) .. ": " or ""
    table.insert(parts, title .. labels.size(changeset.files) .. " " .. labels.verdict(changeset, 30)[1])
  end
  return #parts > 0 and "Tenon: " .. table.concat(parts, " | ") or ""
end

return M
