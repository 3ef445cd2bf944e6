-- Saves what a decision changed, exactly as it was reviewed.
local buffers = require("tenon.buffers")
local labels = require("tenon.labels")
local text = require("tenon.text")

local M = {}

---Writes with no autocommands, since formatters run both before and after a write, and with no added newline.
---@param buf integer
---@param force? boolean
function M.write(buf, force)
  local fixes = vim.bo[buf].fixendofline
  vim.bo[buf].fixendofline = false
  local ok, reason = pcall(vim.api.nvim_buf_call, buf, function()
    vim.cmd(("silent noautocmd lockmarks write%s ++p"):format(force and "!" or ""))
  end)
  vim.bo[buf].fixendofline = fixes
  if not ok then
    error(tostring(reason):match("E%d+:[^\n]*") or reason, 0)
  end
  for _, client in ipairs(vim.lsp.get_clients({ bufnr = buf })) do
    local wants = vim.tbl_get(client.server_capabilities, "textDocumentSync", "save")
    if wants then
      client:notify("textDocument/didSave", {
        textDocument = { uri = vim.uri_from_bufnr(buf) },
        text = type(wants) == "table" and wants.includeText and text.of(buf) or nil,
      })
    end
  end
end

---Saves each edited buffer that had nothing unsaved before.
---@param session tenon.Session
---@return string? remark what is left unsaved, and why
function M.edited(session)
  local edited, skipped, remarks = session.edited, {}, {}
  session.edited = {}
  for buf, was_saved in pairs(edited) do
    if vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].modified then
      local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buf), ":.")
      if was_saved then
        local ok, reason = pcall(M.write, buf)
        remarks[#remarks + 1] = not ok and ("Couldn't save %s: %s."):format(name, reason) or nil
      else
        table.insert(skipped, name)
      end
    end
  end
  if #skipped > 0 then
    table.insert(remarks, ("Not saved: %s."):format(#skipped == 1 and skipped[1] or labels.count(#skipped, "buffer")))
  end
  return #remarks > 0 and table.concat(remarks, " ") or nil
end

---Answers tenon/save. The server checks what reached the disk.
---@param session tenon.Session
---@param params tenon.SaveParams
---@return tenon.Empty
function M.requested(session, params)
  local open = buffers.attached(session)
  for _, uri in ipairs(params.uris) do
    if open[uri] and vim.bo[open[uri]].modified then
      pcall(M.write, open[uri])
    end
  end
  return vim.empty_dict()
end

return M
