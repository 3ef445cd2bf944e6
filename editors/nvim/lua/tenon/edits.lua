-- Answers workspace/applyEdit. Neovim's own handler checks the version of the first file alone, says yes
-- after skipping it, and saves a renamed file through its formatter.
local buffers = require("tenon.buffers")
local save = require("tenon.save")
local text = require("tenon.text")

local M = {}

---@param change table one of a workspace edit's documentChanges
---@return string
local function uri_of(change)
  return change.oldUri or change.uri or change.textDocument.uri
end

---@param session tenon.Session
---@param change table
---@param buf? integer
---@return string? reason why the change can't be made
local function obstacle(session, change, buf)
  local sent = session.documents[uri_of(change)]
  if not (buf and sent) then
    return "is no longer open; try again"
  elseif sent.text ~= text.of(buf) or change.textDocument and change.textDocument.version ~= sent.version then
    buffers.send(session, buf)
    return "changed at the same moment; try again"
  elseif not vim.bo[buf].modifiable then
    return "has 'modifiable' off"
  elseif change.kind == "rename" and vim.fn.bufloaded(vim.uri_to_fname(change.newUri)) == 1 then
    return "would take the name of another buffer; close that one first"
  end
end

---Deletes a buffer and its file, and leaves its windows open.
---@param buf integer
local function delete(buf)
  local removed, reason, code = vim.uv.fs_unlink(vim.api.nvim_buf_get_name(buf))
  assert(removed or code == "ENOENT", reason)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    local alternate = vim.api.nvim_win_call(win, function()
      return vim.fn.bufnr("#")
    end)
    local usable = alternate ~= buf and vim.fn.buflisted(alternate) == 1 and vim.api.nvim_buf_is_loaded(alternate)
    vim.fn.win_execute(win, "hide buffer " .. (usable and alternate or vim.api.nvim_create_buf(true, false)), true)
  end
  vim.api.nvim_buf_delete(buf, { force = true })
end

---@param path string
local function wipe_unloaded(path)
  if vim.fn.bufexists(path) == 1 and vim.fn.bufloaded(path) == 0 then
    vim.api.nvim_buf_delete(vim.fn.bufadd(path), {})
  end
end

---Moves a file, and its buffer with it.
---@param buf integer
---@param to string
---@param was_saved boolean
local function rename(buf, to, was_saved)
  local from, clients = vim.api.nvim_buf_get_name(buf), vim.lsp.get_clients({ bufnr = buf })
  vim.fn.mkdir(vim.fs.dirname(to), "p")
  local moved, reason, code = vim.uv.fs_rename(from, to)
  assert(moved or code == "ENOENT", reason)
  for _, client in ipairs(clients) do
    vim.lsp.buf_detach_client(buf, client.id)
  end
  wipe_unloaded(to)
  vim.api.nvim_buf_set_name(buf, to)
  wipe_unloaded(from)
  -- Until the buffer has written or read its new file, :write refuses to replace it.
  if was_saved then
    save.write(buf, true)
  else
    local unsaved = text.of(buf)
    vim.api.nvim_buf_call(buf, function()
      vim.cmd("silent keepalt edit!")
    end)
    text.replace(buf, unsaved)
  end
  for _, client in ipairs(clients) do
    vim.lsp.buf_attach_client(buf, client.id)
  end
end

---@param session tenon.Session
---@param change table
---@param buf integer
local function make(session, change, buf)
  if session.edited[buf] == nil then
    session.edited[buf] = not vim.bo[buf].modified
  end
  if change.kind == "delete" then
    delete(buf)
  elseif change.kind == "rename" then
    rename(buf, vim.uri_to_fname(change.newUri), session.edited[buf])
  elseif change.edits then
    text.replace(buf, text.edited(buf, change.edits))
    buffers.send(session, buf)
  end
end

---Makes no change unless all of them look possible. If one fails even so, the server takes the others back.
---@param session tenon.Session
---@param params lsp.ApplyWorkspaceEditParams
---@return lsp.ApplyWorkspaceEditResult
function M.apply(session, params)
  local changes, open = params.edit.documentChanges or {}, buffers.attached(session)
  for _, change in ipairs(changes) do
    local reason = obstacle(session, change, open[uri_of(change)])
    if reason then
      local name = vim.fn.fnamemodify(vim.uri_to_fname(uri_of(change)), ":.")
      return { applied = false, failureReason = name .. " " .. reason }
    end
  end
  for _, change in ipairs(changes) do
    local ok, reason = pcall(make, session, change, open[uri_of(change)])
    if not ok then
      return { applied = false, failureReason = tostring(reason) }
    end
  end
  return { applied = true }
end

return M
