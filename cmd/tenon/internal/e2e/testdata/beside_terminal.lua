-- Keeps two files open with the plugin while the terminal works on the same project, and prints what the buffers
-- then hold. Argument: the binary.
local patience = 120000

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n") .. "\n"
end

local function await(what, condition)
  assert(vim.wait(patience, condition), "waited in vain for " .. what)
end

local function terminal(...)
  local ended
  vim.system({ arg[1], ... }, { text = true }, function(result)
    ended = result
  end)
  await("the terminal", function()
    return ended ~= nil
  end)
  assert(ended.code == 0, ended.stdout .. ended.stderr)
end

vim.cmd.runtime("plugin/tenon.lua")
require("tenon").setup({ cmd = arg[1] })
vim.cmd.edit("notes.txt")
local notes = vim.api.nvim_get_current_buf()
vim.cmd.split("price.py")
local price = vim.api.nvim_get_current_buf()
vim.api.nvim_feedkeys(vim.keycode("ggO# typed, not saved<Esc>"), "ntx", false)

require("tenon.async").run(require("tenon.sessions").open)
local client
await("the server", function()
  client = vim.lsp.get_clients({ name = "tenon", bufnr = price })[1]
  return client ~= nil and client.initialized and vim.lsp.buf_is_attached(notes, client.id)
end)
local status = assert(client:request_sync("tenon/status", vim.empty_dict(), patience, price)).result

-- The check passes only on the unsaved text. The editor shows the hunk, and accepts it.
terminal("task", "Fix the total")
await("the hunk's mark", function()
  return #vim.api.nvim_buf_get_extmarks(price, -1, 0, -1, {}) > 0
end)
vim.api.nvim_set_current_buf(price)
vim.api.nvim_win_set_cursor(0, { 3, 0 })
vim.cmd("Tenon accept")
await("the accept", function()
  return not text(price):find("[1:]", 1, true)
end)

-- The terminal accepts, in a buffer with nothing unsaved.
terminal("task", "--apply", "Finish the notes")

io.stdout:write(vim.json.encode({ price = text(price), notes = text(notes), pid = status.pid }))
