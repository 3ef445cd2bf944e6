if vim.g.loaded_tenon then
  return
end
vim.g.loaded_tenon = true
if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Tenon: the plugin needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command("Tenon", function(call)
  require("tenon.command").run(call)
end, {
  nargs = "*",
  range = true,
  desc = "Start, review or decide on a Tenon task",
  complete = function(_, line, cursor)
    return require("tenon.command").complete(line:sub(1, cursor))
  end,
})

---@param mode string
---@param before string the keys that open the command line
---@param commands string what follows :Tenon in each map, with commas between
local function plug(mode, before, commands)
  for words in commands:gmatch("%a[%a ]*") do
    local name = ("<Plug>(tenon-%s)"):format((words:gsub(" ", "-")))
    vim.keymap.set(mode, name, before .. "Tenon " .. words .. "<CR>", { silent = true, desc = "Tenon " .. words })
  end
end

plug("x", ":", "edit, ask, plan")
plug("n", "<Cmd>", [[
  edit, ask, plan, reply, rewind, cancel, tasks, panel, approve, approve always, deny, review, next, previous,
  accept, accept file, accept all, reject, reject file, reject all, resolve, verify, undo, grep,
  commit, withdraw
]])

-- The folder exists only while some project has pending changes.
local resume = vim.schedule_wrap(function()
  if vim.uv.fs_stat(vim.fn.stdpath("state") .. "/tenon") then
    require("tenon.resume").start()
  end
end)
vim.api.nvim_create_autocmd("BufReadPost", { group = vim.api.nvim_create_augroup("tenon.resume", {}), callback = resume })
resume()
