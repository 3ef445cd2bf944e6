-- Passes on what other servers and linters report, for the model to read.
local buffers = require("tenon.buffers")

local M = {}

---@param diagnostic vim.Diagnostic
---@return lsp.Diagnostic
local function to_lsp(diagnostic)
  return {
    range = {
      start = { line = diagnostic.lnum, character = diagnostic.col },
      ["end"] = { line = diagnostic.end_lnum or diagnostic.lnum, character = diagnostic.end_col or diagnostic.col },
    },
    severity = diagnostic.severity --[[@as lsp.DiagnosticSeverity]],
    source = diagnostic.source,
    message = diagnostic.message,
  }
end

---@param session tenon.Session
---@param buf integer
local function send(session, buf)
  if vim.api.nvim_buf_is_valid(buf) and buffers.in_root(session, buf) then
    local diagnostics = vim.tbl_map(to_lsp, vim.diagnostic.get(buf))
    session:notify("tenon/diagnostics", { uri = vim.uri_from_bufnr(buf), diagnostics = diagnostics })
  end
end

---@param session tenon.Session
---@param group integer
function M.forward(session, group)
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    group = group,
    callback = function(event)
      send(session, event.buf)
    end,
  })
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if next(vim.diagnostic.count(buf)) then
      send(session, buf)
    end
  end
end

return M
