local M = {}

---@param level integer
---@return fun(text: string)
local function at(level)
  return function(text)
    vim.notify("Tenon: " .. vim.trim((text:gsub("^Tenon: ", ""))), level)
  end
end

M.info = at(vim.log.levels.INFO)
M.warn = at(vim.log.levels.WARN)
M.error = at(vim.log.levels.ERROR)

return M
