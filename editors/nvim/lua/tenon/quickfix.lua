-- Puts grep hits and test failures in the quickfix list.
local async = require("tenon.async")
local message = require("tenon.message")

local M = {}

local failures_title = "Tenon failures: "

---@return boolean
local function showing_failures()
  return vim.startswith(vim.fn.getqflist({ title = true }).title, failures_title)
end

local function enter()
  vim.cmd("botright copen " .. math.min(#vim.fn.getqflist(), math.ceil(vim.o.lines / 5)))
end

---Opens the list, and leaves the cursor where it is.
function M.open()
  local win = vim.api.nvim_get_current_win()
  enter()
  vim.api.nvim_set_current_win(win)
end

---Lists a check's failures, in place of an earlier check's.
---@param check tenon.Check
---@return boolean listed false if its output names no place
function M.failures(check)
  if #check.failures == 0 then
    M.clear_failures()
    return false
  end
  local items = vim.tbl_map(function(failure)
    local filename = vim.uri_to_fname(failure.uri)
    return { filename = filename, lnum = failure.line, col = failure.column, text = failure.message, type = "E" }
  end, check.failures)
  vim.fn.setqflist({}, showing_failures() and "r" or " ", { title = failures_title .. check.command, items = items })
  return true
end

function M.clear_failures()
  if showing_failures() then
    vim.fn.setqflist({}, "r", { items = {} })
    vim.cmd.cclose()
  end
end

---@async
---@param session tenon.Session
---@param pattern? string if unset, the word under the cursor
function M.grep(session, pattern)
  local arguments = { pattern = pattern or vim.fn.expand("<cword>"), literal = not pattern, max_results = 10000 }
  if arguments.pattern == "" then
    async.stop("grep takes a pattern, or the word under the cursor.")
  end
  ---@type tenon.Result
  local result = session:request("tenon/tool/call", { name = "grep", arguments = arguments })
  if not result.ok then
    async.stop(result.text)
  elseif #result.data.matches == 0 then
    return message.info(("nothing matches %s"):format(arguments.pattern))
  end
  local items = vim.tbl_map(function(match)
    return {
      filename = vim.startswith(match.path, "/") and match.path or vim.fs.joinpath(session.root, match.path),
      lnum = match.line,
      text = (match.symbol and "[" .. match.symbol .. "] " or "") .. vim.trim(match.text),
    }
  end, result.data.matches)
  vim.fn.setqflist({}, " ", { title = "Tenon grep: " .. arguments.pattern, items = items })
  enter()
  if result.data.truncated then
    message.warn(("these are only the first %d matches. Narrow the pattern."):format(#items))
  end
end

return M
