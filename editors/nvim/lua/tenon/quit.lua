-- Asks before Neovim quits and takes a running task with it.
local labels = require("tenon.labels")

local M = {}

---An ExitPre handler has no way to say no, but Neovim gives up quitting if the current window has gone.
---So this puts an equal window in its place.
local function stay()
  local win, sizes = vim.api.nvim_get_current_win(), vim.fn.winrestcmd()
  if vim.api.nvim_win_get_config(win).relative == "" then
    vim.cmd.split()
  end
  vim.api.nvim_win_close(win, true)
  vim.cmd(sizes)
end

---@param session tenon.Session
---@param group integer
function M.guard(session, group)
  vim.api.nvim_create_autocmd("ExitPre", {
    group = group,
    callback = function()
      local running = vim.tbl_filter(function(task)
        return task.own and task.status == "running"
      end, vim.tbl_values(session.tasks))
      if #running == 0 then
        return
      end
      local question = ("Quitting stops Tenon's task %q. What it has staged is kept."):format(
        labels.brief(running[1].title, 40)
      )
      local default = #vim.api.nvim_list_uis() == 0 and 1 or 2 -- a script has nobody to ask
      if vim.fn.confirm(question, "&Quit\n&Stay", default, "Warning") ~= 1 then
        stay()
      end
    end,
  })
end

return M
