-- The keys of the review's buffers.
local async = require("tenon.async")
local config = require("tenon.config")
local labels = require("tenon.labels")

local M = {}

---@type table<string, { [1]: string, [2]: string, [3]: any }> a module, its function and the argument
local actions = {
  next = { "tenon", "next" },
  previous = { "tenon", "previous" },
  next_file = { "tenon.review", "step_file", 1 },
  previous_file = { "tenon.review", "step_file", -1 },
  accept = { "tenon", "accept" },
  accept_file = { "tenon", "accept", "file" },
  accept_all = { "tenon", "accept", "all" },
  reject = { "tenon", "reject" },
  reject_file = { "tenon", "reject", "file" },
  commit = { "tenon", "commit" },
  undo = { "tenon", "undo" },
  resolve = { "tenon", "resolve" },
  verify = { "tenon", "verify" },
  help = { "tenon.review.keys", "help" },
  close = { "tenon.review", "close" },
}

function M.help()
  vim.cmd("tab help tenon-review-keys")
end

---@param buf integer
function M.bind(buf)
  local keys = config.keys()
  for name, action in pairs(actions) do
    local key = keys[name]
    if key then
      vim.keymap.set("n", key, function()
        async.run(require(action[1])[action[2]], action[3])
      end, { buffer = buf, desc = "Tenon " .. name:gsub("_", " ") })
    end
  end
end

---@return tenon.Chunk[]
function M.hints()
  local keys, hints = config.keys(), {}
  for _, name in ipairs({ "next", "accept", "reject", "accept_all", "undo", "close", "help" }) do
    hints[#hints + 1] = keys[name] and { labels.key(keys[name]) .. " " .. name:gsub("_", " ") } or nil
  end
  return hints
end

return M
