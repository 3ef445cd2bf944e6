local M = {}

---@class tenon.Options
---@field cmd? string|string[] the tenon program, or a whole command line that serves
---@field settings? table the server's settings, as nested tables
---@field keys? table<string, string|false> the review's keys, by action

---None of these hides a key of Neovim's own.
local default_keys = {
  next = "]h",
  previous = "[h",
  next_file = "]F",
  previous_file = "[F",
  accept = "<LocalLeader>a",
  accept_file = "<LocalLeader>A",
  accept_all = "<LocalLeader><CR>",
  commit = "<LocalLeader>c",
  reject = "<LocalLeader>r",
  reject_file = "<LocalLeader>R",
  undo = "<LocalLeader>u",
  resolve = "<LocalLeader>m",
  verify = "<LocalLeader>v",
  help = "<LocalLeader>?",
  close = "<LocalLeader>q",
}

---@type tenon.Options
local options = {}

---@param given tenon.Options
function M.set(given)
  vim.validate("options", given, "table")
  vim.validate("cmd", given.cmd, { "string", "table" }, true)
  vim.validate("settings", given.settings, "table", true)
  vim.validate("keys", given.keys, "table", true)
  for name in pairs(given) do
    if not vim.list_contains({ "cmd", "settings", "keys" }, name) then
      require("tenon.message").warn(("setup() takes cmd, settings and keys, not %q."):format(name))
    end
  end
  for action in pairs(given.keys or {}) do
    if not default_keys[action] then
      require("tenon.message").warn(("keys has no %q. See :help tenon-review-keys."):format(action))
    end
  end
  options = given
end

---Prefers the server that was built or installed with this plugin, since their versions agree.
---@return string
local function default_program()
  local plugin = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
  local prefix = plugin:match("^(.*)/editors/nvim$") or plugin:match("^(.*)/share/tenon/nvim$")
  local beside = prefix and prefix .. "/bin/tenon"
  return beside and vim.fn.executable(beside) == 1 and beside or "tenon"
end

---@return string[]
function M.command()
  local cmd = options.cmd
  local words = type(cmd) == "table" and vim.list_slice(cmd) or { cmd }
  local program = vim.fs.normalize(words[1] or default_program())
  words[1] = program:find("/") and vim.fs.abspath(program) or program
  words[2] = words[2] or "serve"
  return words
end

---@return table
function M.settings()
  return options.settings and next(options.settings) and options.settings or vim.empty_dict()
end

---@return table<string, string|false>
function M.keys()
  return vim.tbl_extend("force", default_keys, options.keys or {})
end

return M
