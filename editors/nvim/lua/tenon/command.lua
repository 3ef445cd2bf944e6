-- Parses and completes :Tenon.
local message = require("tenon.message")
local tenon = require("tenon")

local M = {}

---@class tenon.Subcommand
---@field words? string[] what it completes
---@field run? fun(text: string?, call: vim.api.keyset.create_user_command.command_args) if unset, the function
---of the same name is called with one of `words`, or nothing

local scopes = { "hunk", "file", "all" }

---@param start fun(prompt: string?, options: tenon.TaskOptions)
---@return tenon.Subcommand
local function task(start)
  return {
    run = function(prompt, call)
      start(prompt, { range = call.range > 0 and { call.line1, call.line2 } or nil })
    end,
  }
end

---@param text string
---@return string first
---@return string? rest
local function first_word(text)
  local first, rest = vim.trim(text):match("^(%S*)%s*(.*)$")
  return first, rest ~= "" and rest or nil
end

---@param text? string
local function verify(text)
  local scope, command = first_word(text or "")
  if vim.list_contains(scopes, scope) then
    tenon.verify(scope --[[@as tenon.Scope]], command)
  else
    tenon.verify("all", text)
  end
end

---@param text? string
local function rewind(text)
  if text and not text:match("^%d+$") then
    return message.error(("rewind takes the number of a turn, not %q."):format(text))
  end
  tenon.rewind(tonumber(text))
end

---@type table<string, tenon.Subcommand>
local subcommands = {
  edit = task(tenon.edit),
  ask = task(tenon.ask),
  plan = task(tenon.plan),
  reply = { run = tenon.reply },
  rewind = { run = rewind },
  cancel = {},
  withdraw = {},
  tasks = {},
  panel = {},
  approve = { words = { "once", "always" } },
  deny = {},
  review = {},
  next = {},
  previous = {},
  accept = { words = scopes },
  reject = { words = scopes },
  resolve = { words = { "mine", "theirs", "redo" } },
  verify = { words = scopes, run = verify },
  commit = { run = tenon.commit },
  undo = {},
  grep = { run = tenon.grep },
}

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local name, text = first_word(call.args)
  if name == "" then
    name = call.range > 0 and "edit" or "panel"
  end
  local subcommand = subcommands[name]
  if not subcommand then
    message.error(("there is no %q. Start a task with :Tenon edit {prompt}."):format(name))
  elseif subcommand.run then
    subcommand.run(text, call)
  elseif text and not vim.list_contains(subcommand.words or {}, text) then
    local takes = subcommand.words and table.concat(subcommand.words, ", ") .. " or nothing" or "no argument"
    message.error(("%s takes %s, not %q."):format(name, takes, text))
  else
    tenon[name](text)
  end
end

---@param line string the command line, up to the cursor
---@return string[]
function M.complete(line)
  local words = vim.split(line:match("Te%a*%s+(.*)$") or "", "%s+")
  local candidates = {}
  if #words == 1 then
    candidates = vim.tbl_keys(subcommands)
    table.sort(candidates)
  elseif #words == 2 and subcommands[words[1]] then
    candidates = subcommands[words[1]].words or {}
  end
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, words[#words])
  end, candidates)
end

return M
