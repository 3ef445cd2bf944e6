-- Remembers which projects have pending changes, so that their hunks show as soon as Neovim opens a file there.
local M = {}

local folder = vim.fs.joinpath(vim.fn.stdpath("state") --[[@as string]], "tenon")

---@param root string
---@return string
local function marker(root)
  return vim.fs.joinpath(folder, vim.fn.sha256(root))
end

---@param session tenon.Session
function M.remember(session)
  if session.ended then
    return
  elseif not next(session.changesets) then
    vim.uv.fs_unlink(marker(session.root))
    vim.uv.fs_rmdir(folder) -- only if it is empty, which spares the next start from loading this module
  elseif not vim.uv.fs_stat(marker(session.root)) then
    pcall(function() -- without it, hunks show after the first command
      vim.fn.mkdir(folder, "p")
      vim.fn.writefile({ session.root }, marker(session.root))
    end)
  end
end

---The repository of a file, else that of the working directory, else the working directory.
---@param path? string
---@return string
function M.root_of(path)
  local cwd = vim.fn.getcwd()
  local root = path and vim.fs.root(path, ".git") or vim.fs.root(cwd, ".git") or cwd
  return vim.uv.fs_realpath(root) or root
end

---@type table<string, true>
local started = {}

---Starts the server of the current buffer's project, once, if that had pending changes.
function M.start()
  local root = M.root_of(require("tenon.buffers").path(0))
  if not started[root] and vim.uv.fs_stat(marker(root)) then
    started[root] = true
    require("tenon.async").run(require("tenon.sessions").open)
  end
end

return M
