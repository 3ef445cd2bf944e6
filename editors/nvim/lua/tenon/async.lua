-- Lets an action be written as straight-line code that waits for the server or the person without blocking Neovim.
local message = require("tenon.message")

local M = {}

---Ends the running action, with a message unless the person already knows why.
---@param text? string
---@return any never so that it can follow `or`
function M.stop(text)
  error({ reason = text })
end

---@param failure any what an action threw
---@return string? text nil for a silent stop
function M.explain(failure)
  if type(failure) == "table" then
    return failure.reason
  end
  return tostring(failure)
end

---@param thread thread
local function step(thread, ...)
  local ok, failure = coroutine.resume(thread, ...)
  local text = not ok and M.explain(failure)
  if text then
    message.error(type(failure) == "table" and text or debug.traceback(thread, text))
  end
end

---Runs an action up to its first wait, and the rest of it later.
---@param action async fun(...)
function M.run(action, ...)
  step(coroutine.create(action), ...)
end

---Runs an action and blocks until it ends, for callers that Neovim expects to finish, such as :write.
---@param action async fun()
---@return boolean finished false if it took too long or was interrupted
function M.block(action)
  local finished = false
  M.run(function()
    local ok, failure = pcall(action)
    finished = true
    if not ok then
      error(failure, 0)
    end
  end)
  return (vim.wait(60000, function()
    return finished
  end, 10))
end

---Waits until `start` calls back, and returns what it passed. Later calls are ignored.
---@async
---@param start fun(resume: fun(...))
---@return any ...
function M.await(start)
  local thread = assert(coroutine.running(), "await needs async.run")
  local answer, waiting
  start(function(...)
    if not answer then
      answer = vim.F.pack_len(...)
      if waiting then
        step(thread)
      end
    end
  end)
  if not answer then
    waiting = true
    coroutine.yield()
  end
  return vim.F.unpack_len(answer)
end

---@async
---@param ask fun(answer: function)
---@return any
local function await_person(ask)
  local answer = M.await(function(resume)
    ask(vim.schedule_wrap(resume))
  end)
  vim.cmd.redraw() -- or the prompt and the next message would together need a press of Enter
  return answer
end

---Asks which item is meant. A dismissal ends the action.
---@async
---@generic T
---@param prompt string
---@param items T[]
---@param label fun(item: T): string
---@return T
function M.select(prompt, items, label)
  return await_person(function(answer)
    vim.ui.select(items, { prompt = prompt, format_item = label, kind = "tenon" }, answer)
  end) or M.stop()
end

---Like select, but takes an only item without asking.
---@async
---@generic T
---@param prompt string
---@param items T[]
---@param label fun(item: T): string
---@return T
function M.choose(prompt, items, label)
  return #items == 1 and items[1] or M.select(prompt, items, label)
end

---Asks for a line of text. A blank one ends the action.
---@async
---@param prompt string
---@return string
function M.input(prompt)
  local text = vim.trim(await_person(function(answer)
    vim.ui.input({ prompt = prompt }, answer)
  end) or "")
  if text == "" then
    M.stop()
  end
  return text
end

---Lets one action through at a time.
---@class tenon.Gate
---@field private held boolean
---@field private waiting function[]
local Gate = {}
Gate.__index = Gate

---@return tenon.Gate
function M.gate()
  return setmetatable({ held = false, waiting = {} }, Gate)
end

---@async
function Gate:wait()
  while self.held do
    M.await(function(resume)
      table.insert(self.waiting, resume)
    end)
  end
end

---@async
---@param work async fun()
function Gate:hold(work)
  self:wait()
  self.held = true
  local ok, failure = pcall(work)
  local waiting = self.waiting
  self.held, self.waiting = false, {}
  for _, resume in ipairs(waiting) do
    vim.schedule(resume)
  end
  if not ok then
    error(failure, 0)
  end
end

return M
