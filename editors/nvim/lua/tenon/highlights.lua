local M = {}

local links = {
  TenonAdd = "DiffAdd",
  TenonAddWord = "DiffText",
  TenonDelete = "DiffDelete",
  TenonConflict = "DiagnosticWarn",
  TenonPassed = "DiagnosticOk",
  TenonFailed = "DiagnosticError",
  TenonStale = "DiagnosticWarn",
  TenonPrompt = "Title",
  TenonTool = "Function",
  TenonQuestion = "DiagnosticWarn",
  TenonMuted = "Comment",
}

local function set()
  for name, link in pairs(links) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
  vim.api.nvim_set_hl(0, "TenonDeleteWord", { reverse = true, cterm = { reverse = true }, default = true })
end

function M.define()
  set()
  vim.api.nvim_create_autocmd("ColorScheme", { group = vim.api.nvim_create_augroup("tenon", {}), callback = set })
end

return M
