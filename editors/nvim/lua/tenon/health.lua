local async = require("tenon.async")
local config = require("tenon.config")

local M = {}

---@return table? status
---@return string? problem
local function ask_server()
  local ok, answer
  local finished = async.block(function()
    ok, answer = pcall(function()
      return require("tenon.sessions").open():request("tenon/status")
    end)
  end)
  if ok then
    return answer
  end
  return nil, finished and (async.explain(answer) or "the server stopped") or "the server didn't answer"
end

---@param status table
local function report(status)
  local health = vim.health
  if status.protocol == 1 then
    health.ok(("server %s, in %s"):format(status.version, status.root))
  else
    health.error(("the server speaks protocol %s, not 1"):format(status.protocol), "Update the plugin.")
  end
  if status.model ~= "" then
    health.ok("model " .. status.model)
  else
    health.warn("no model is set", "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or see :help tenon-setup.")
  end
  if status.shadow == "overlay" then
    health.ok("commands run in an overlay shadow, without asking")
  else
    health.info("commands run in a copy of the project, and ask first. " .. (status.shadowReason or ""))
  end
  for _, problem in ipairs(status.problems) do
    health.warn(problem)
  end
end

function M.check()
  vim.health.start("Tenon")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Tenon needs Neovim 0.11 or later")
  end
  local command = config.command()
  local problem = require("tenon.session").unrunnable(command)
  if problem then
    return vim.health.error(problem)
  end
  vim.health.ok("program " .. vim.fn.exepath(command[1]))
  local status, failure = ask_server()
  if status then
    report(status)
  else
    vim.health.error(assert(failure), { "Run `tenon doctor`.", "Read " .. vim.lsp.log.get_filename() })
  end
end

return M
