-- Keeps every file buffer under a root attached to its server, and in step with the disk.
local text = require("tenon.text")

local M = {}

---@param buf integer
---@return string? path nil unless the buffer is an ordinary file's
function M.path(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  if vim.bo[buf].buftype == "" and name ~= "" and not name:match("^%a[%w+.-]*://") then
    return name
  end
end

---@param session tenon.Session
---@param buf integer
---@return boolean
function M.in_root(session, buf)
  local path = M.path(buf)
  if not path or vim.fn.isdirectory(path) == 1 then
    return false
  end
  return (vim.fs.relpath(session.root, path) or vim.fs.relpath(session.root, vim.fn.resolve(path))) ~= nil
end

---@param session tenon.Session
---@return table<string, integer> buffers the attached ones, by URI
function M.attached(session)
  local by_uri = {}
  for buf in pairs(session.client.attached_buffers) do
    if vim.api.nvim_buf_is_loaded(buf) then
      by_uri[vim.uri_from_bufnr(buf)] = buf
    end
  end
  return by_uri
end

---@param session tenon.Session
---@param buf integer
local function attach(session, buf)
  if vim.api.nvim_buf_is_loaded(buf) and M.in_root(session, buf) then
    vim.lsp.buf_attach_client(buf, session.client.id)
  end
end

---Sends a buffer's text now, if the server's copy differs. Neovim would wait, or never notice a change of line ends.
---@param session tenon.Session
---@param buf integer
function M.send(session, buf)
  local uri, now = vim.uri_from_bufnr(buf), text.of(buf)
  if session.documents[uri] and session.documents[uri].text ~= now then
    session:notify("textDocument/didChange", {
      textDocument = { uri = uri, version = vim.api.nvim_buf_get_changedtick(buf) },
      contentChanges = { { text = now } },
    })
  end
end

---@param session tenon.Session
---@param group integer
function M.attach_all(session, group)
  ---@param events string|string[]
  ---@param pattern? string[]
  ---@param callback fun(session: tenon.Session, buf: integer)
  local function on(events, pattern, callback)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      pattern = pattern,
      nested = true,
      callback = function(event)
        callback(session, event.buf == 0 and vim.api.nvim_get_current_buf() or event.buf)
      end,
    })
  end
  on({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost", "BufEnter" }, nil, attach)
  on("OptionSet", { "fileformat", "endofline" }, M.send)
  on("BufFilePre", nil, function(_, buf)
    if vim.lsp.buf_is_attached(buf, session.client.id) then
      vim.lsp.buf_detach_client(buf, session.client.id)
    end
  end)
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    attach(session, buf)
  end
end

---Has Neovim notice files that changed on disk under buffers with nothing unsaved.
---@param session tenon.Session
function M.check_disk(session)
  for _, buf in pairs(M.attached(session)) do
    if not vim.bo[buf].modified then
      vim.cmd("silent! checktime " .. buf)
    end
  end
end

return M
