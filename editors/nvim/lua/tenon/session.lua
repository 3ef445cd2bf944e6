-- One running server, and what the plugin knows of its project.
local async = require("tenon.async")
local config = require("tenon.config")
local text = require("tenon.text")

---@class tenon.Hooks
---@field handlers table<string, fun(session: tenon.Session, params: any): any> for the server's messages, by method
---@field commands table<string, fun(session: tenon.Session, argument: any)> for code actions
---@field on_change fun(session: tenon.Session, changeset_id: string?)
---@field on_exit fun(session: tenon.Session, crash: string?)

---@class tenon.Session
---@field root string
---@field client vim.lsp.Client set once `starting` has opened
---@field ended boolean
---@field starting tenon.Gate
---@field fetching tenon.Gate
---@field deciding tenon.Gate
---@field documents table<string, { version: integer, text: string }> what the server was last sent, by URI
---@field changesets table<string, tenon.Changeset> those with unresolved hunks, as they are shown
---@field outdated table<string, true> the changesets that are waiting to be fetched
---@field edited table<integer, boolean> the buffers that a decision is changing, and whether each was saved before it
---@field confirmed table<string, string> by changeset, the caution that the person has accepted in spite of
---@field tasks table<string, tenon.TaskState>
---@field questions tenon.Question[] oldest first
---@field runs table<integer, tenon.Run> by request
---@field log? tenon.Transcript for commands that belong to no task
---@field private hooks tenon.Hooks
---@field private waiters table<any, function> for each answer that is awaited
local Session = {}
Session.__index = Session

---@param root string
---@param hooks tenon.Hooks
---@return tenon.Session
function Session.new(root, hooks)
  return setmetatable({
    root = root,
    hooks = hooks,
    ended = false,
    starting = async.gate(),
    fetching = async.gate(),
    deciding = async.gate(),
    documents = {},
    changesets = {},
    outdated = {},
    edited = {},
    confirmed = {},
    tasks = {},
    questions = {},
    runs = {},
    waiters = {},
  }, Session)
end

---@param command string[]
---@return string? problem why the command can't be run
function Session.unrunnable(command)
  if vim.fn.executable(command[1]) == 0 then
    return ("can't find the program %q. Run `make build` in Tenon's repository, or set cmd: see :help tenon-install.")
      :format(command[1])
  end
end

---@private
---@param code integer
---@param signal integer
function Session:exited(code, signal)
  local expected = self.client ~= nil and code == 0 and (signal == 0 or signal == vim.uv.constants.SIGTERM)
  local crash = signal ~= 0 and "signal " .. signal or "exit code " .. code
  self.ended = true
  self.hooks.on_exit(self, not expected and crash or nil)
  for _, resume in pairs(self.waiters) do
    resume()
  end
end

---Keeps a copy of each document on its way to the server. An edit is checked against that, since Neovim's versions
---can repeat. It also mends the text of an empty buffer, which Neovim gives as one newline.
---@private
---@param method string
---@param params table
---@return table params to send
function Session:record(method, params)
  local document = params and params.textDocument
  if method == "textDocument/didClose" then
    self.documents[document.uri] = nil
  elseif method == "textDocument/didOpen" or method == "textDocument/didChange" then
    local content = document.text or params.contentChanges[1].text
    if #content <= 2 and text.is_empty(vim.uri_to_bufnr(document.uri)) then
      content, params = "", vim.deepcopy(params) -- other servers share the original
      local holder = document.text and params.textDocument or params.contentChanges[1]
      holder.text = content
    end
    self.documents[document.uri] = { version = document.version, text = content }
  end
  return params
end

---@private
---@param command string[]
---@param dispatchers vim.lsp.rpc.Dispatchers
---@return vim.lsp.rpc.PublicClient
function Session:connect(command, dispatchers)
  local function on_exit(code, signal)
    dispatchers.on_exit(0, 0) -- or Neovim would add a message of its own
    vim.schedule(function()
      self:exited(code, signal)
    end)
  end
  local rpc = vim.lsp.rpc.start(command, vim.tbl_extend("force", dispatchers, { on_exit = on_exit }), { cwd = self.root })
  local notify = rpc.notify
  rpc.notify = function(method, params)
    return notify(method, self:record(method, params))
  end
  return rpc
end

---@private
---@param command string[]
---@return vim.lsp.ClientConfig
function Session:client_config(command)
  local handlers, commands = {}, {}
  for method, handle in pairs(self.hooks.handlers) do
    handlers[method] = function(_, params)
      return handle(self, params)
    end
  end
  for name, run in pairs(self.hooks.commands) do
    commands[name] = function(call)
      async.run(run, self, call.arguments[1])
    end
  end
  return {
    name = "tenon",
    root_dir = self.root,
    cmd = function(dispatchers)
      return self:connect(command, dispatchers)
    end,
    init_options = config.settings(),
    capabilities = {
      general = { positionEncodings = { "utf-8" } },
      experimental = { tenon = { approve = true, review = true, save = true, omit = { "edit", "diff" } } },
    },
    -- Neovim's incremental changes go wrong at the end of a file that lacks a final newline.
    flags = { allow_incremental_sync = false },
    handlers = handlers,
    commands = commands,
  }
end

---Starts the server, and waits until it is ready.
---@async
function Session:start()
  local command = config.command()
  local problem = Session.unrunnable(command)
  if problem then
    async.stop(problem)
  end
  self.client = async.await(function(resume)
    self.waiters.start = resume
    local client_config = self:client_config(command)
    client_config.on_init = vim.schedule_wrap(resume)
    local function never()
      return false
    end
    if not vim.lsp.start(client_config, { attach = false, reuse_client = never }) then
      resume() -- Neovim has said why
    end
  end) or async.stop()
end

---Sends a request, and returns the answer or else the error.
---@async
---@param method string
---@param params? table
---@param on_sent? fun(id: integer)
---@return any answer
---@return lsp.ResponseError? failure
function Session:try(method, params, on_sent)
  local sent, id
  local failure, answer = async.await(function(resume)
    -- With no buffer number, Neovim first sends the typing that it is holding back in every buffer.
    sent, id = self.client:request(method --[[@as any]], params or vim.empty_dict(), resume, nil)
    if not (sent and id) or self.ended then
      return resume()
    end
    self.waiters[id] = resume
    if on_sent then
      on_sent(id)
    end
  end)
  if id then
    self.waiters[id] = nil
  end
  if not (failure or answer) or failure and self.client:is_stopped() then
    async.stop() -- it was cancelled, the server's end has been reported, or it refuses because it is shutting down
  end
  return answer, failure
end

---Sends a request. An error ends the action.
---@async
---@param method string
---@param params? table
---@param on_sent? fun(id: integer)
---@return any
function Session:request(method, params, on_sent)
  local answer, failure = self:try(method, params, on_sent)
  if failure then
    async.stop(failure.message)
  end
  return answer
end

---Cancels a request and ends the action that awaits it, which Neovim would leave waiting for ever.
---@param id integer
function Session:cancel(id)
  local resume = self.waiters[id]
  if resume then
    self.client:cancel_request(id)
    resume()
  end
end

---Neovim sends all held-back typing ahead of any notification.
---@param method string
---@param params table
function Session:notify(method, params)
  self.client:notify(method --[[@as any]], params)
end

---Has the screen catch up with this session's state.
---@param changeset_id? string the changeset that changed, if one did
function Session:changed(changeset_id)
  self.hooks.on_change(self, changeset_id)
end

return Session
