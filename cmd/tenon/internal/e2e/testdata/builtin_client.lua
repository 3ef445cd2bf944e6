-- Does the main job with Neovim's own LSP client and no plugin, and prints the
-- buffer after the accept and after one undo. Arguments: the binary, and its settings as JSON.
local patience = 120000

vim.cmd.edit("price.py")
local buffer = vim.api.nvim_get_current_buf()
local done
local client = assert(vim.lsp.get_client_by_id(assert(vim.lsp.start({
  name = "tenon",
  cmd = { arg[1], "serve" },
  root_dir = vim.fn.getcwd(),
  init_options = vim.json.decode(arg[2]),
  handlers = {
    ["tenon/task/event"] = function(_, event)
      done = event.type == "done" and event or done
    end,
  },
}))))
assert(vim.wait(patience, function() return client.initialized end), "the server did not start")

local function request(method, params)
  local answer = assert(client:request_sync(method, params, patience, buffer))
  assert(not answer.err, vim.inspect(answer.err))
  return answer.result
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n") .. "\n"
end

vim.api.nvim_feedkeys(vim.keycode("ggO# 🙂 typed, not saved<Esc>"), "ntx", false)
local task = request("tenon/task/start", { prompt = "Fix the total" })
assert(vim.wait(patience, function() return done ~= nil end), "the task did not end")
assert(done.status == "completed", done.message)

local changeset = request("tenon/changeset/get", { changesetId = task.changesetId })
local applied
vim.keymap.set("n", "ga", function()
  applied = request("tenon/changeset/apply", { changesetId = changeset.id, revision = changeset.revision })
end)
vim.api.nvim_feedkeys("ga", "mtx", false)
assert(applied.ok, applied.text)
local accepted = text()
vim.api.nvim_feedkeys("u", "ntx", false)
io.stdout:write(vim.json.encode({ tested = changeset.tested, accepted = accepted, undone = text() }))

client:stop()
vim.wait(patience, function() return vim.lsp.get_client_by_id(client.id) == nil end)
