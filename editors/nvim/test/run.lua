-- Runs the case that $TENON_CASE names. cmd/tenon/internal/neovim starts this, and plays the model:
--
--   go test ./cmd/tenon/internal/neovim -run 'TestPlugin/review'
local setup = vim.json.decode(vim.env.TENON_CASE)
package.path = setup.plugin .. "/test/?.lua;" .. package.path
vim.opt.runtimepath:prepend(setup.plugin)
vim.cmd.runtime("plugin/tenon.lua")

local t = require("kit")
dofile(setup.file)

-- A case yields whenever it waits, so that Neovim's own loop takes its keys as it would a person's.
local case = coroutine.create(function()
  t.setup()
  t.cases[setup.name]()
  t.finish()
end)

local function step()
  local ok, failure = coroutine.resume(case)
  if not ok then
    io.stderr:write("\n", debug.traceback(case, tostring(failure)), "\n", t.describe(), "\n")
    vim.cmd("cquit")
  elseif coroutine.status(case) == "dead" then
    vim.cmd("qall!")
  else
    vim.defer_fn(step, 5)
  end
end

vim.schedule(step)
