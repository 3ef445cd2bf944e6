-- What the cases share: a person's hands and eyes, and the strings of a scripted model.
local t = { cases = {}, given = vim.json.decode(vim.env.TENON_CASE) }

local patience = 120e9 -- nanoseconds; generous, for a loaded machine
local messages, unread, prompts = {}, {}, {}

function t.case(name, run)
  t.cases[name] = run
end

function t.setup(settings)
  local usual = { task = { check = "" }, shell = { allow = { "sh check.sh" } } }
  require("tenon").setup({
    cmd = t.given.binary,
    settings = vim.tbl_deep_extend("force", t.given.settings, usual, settings or {}),
  })
end

-- Assertions

function t.equal(got, want)
  if not vim.deep_equal(got, want) then
    error(("got %s, want %s"):format(vim.inspect(got), vim.inspect(want)), 2)
  end
end

function t.has(text, phrase)
  if not text:find(phrase, 1, true) then
    error(("no %q in %q"):format(phrase, text), 2)
  end
end

-- Waits until an assertion holds.
function t.eventually(check)
  local deadline = vim.uv.hrtime() + patience
  while true do
    local ok, result = pcall(check)
    if ok then
      return result
    elseif vim.uv.hrtime() > deadline then
      error(result, 2)
    end
    coroutine.yield()
  end
end

function t.becomes(get, want)
  t.eventually(function()
    t.equal(get(), want)
  end)
end

function t.shows(get, phrase)
  t.eventually(function()
    t.has(get(), phrase)
  end)
end

-- The model

local function order(what)
  io.stdout:write(vim.json.encode(what), "\n")
  io.stdout:flush()
  return vim.json.decode(io.stdin:read("*l"))
end

function t.script(...)
  order({ script = { ... } })
end

function t.release(hold)
  order({ release = hold })
end

function t.requests()
  return order(vim.empty_dict())
end

function t.model_saw()
  return vim.iter(t.requests()):last() or ""
end

function t.call(tool, arguments)
  return { tool = tool, arguments = arguments }
end

function t.replace(path, old, new)
  return t.call("str_replace", { path = path, old_str = old, new_str = new })
end

function t.put(path, content)
  return t.call("write_file", { path = path, content = content })
end

-- Hands

-- Types keys, and waits until Neovim has taken them all.
function t.keys(keys)
  vim.g.typed = false
  vim.api.nvim_input(keys .. "<Cmd>let g:typed = v:true<CR>")
  t.becomes(function()
    return vim.g.typed
  end, true)
end

t.builtin_notify = vim.notify

function vim.notify(text, level)
  table.insert(messages, text)
  table.insert(unread, { text = text, level = level })
end

-- Waits for a message that no earlier call has taken.
function t.message(phrase)
  return t.eventually(function()
    for n, message in ipairs(unread) do
      if message.text:find(phrase, 1, true) then
        return table.remove(unread, n).text
      end
    end
    error("no message has " .. phrase)
  end)
end

function t.messages()
  return messages
end

-- Runs :Tenon, and waits for the message that reports on it.
function t.tenon(words, phrase)
  vim.cmd("Tenon " .. words)
  return phrase and t.message(phrase)
end

function vim.ui.select(items, options, choose)
  table.insert(prompts, { items = items, labels = vim.tbl_map(options.format_item, items), answer = choose })
end

function vim.ui.input(_, answer)
  table.insert(prompts, { answer = answer })
end

-- Answers the next prompt with text, or with the choice that holds it. Returns the choices.
function t.answer(text)
  local prompt = t.eventually(function()
    return assert(table.remove(prompts, 1), "nothing was asked")
  end)
  for n, label in ipairs(prompt.labels or {}) do
    if label:find(text, 1, true) then
      prompt.answer(prompt.items[n])
      return prompt.labels
    end
  end
  assert(not prompt.labels, "no such choice in " .. vim.inspect(prompt.labels))
  prompt.answer(text)
end

-- Types into the prompt box once it has opened, and sends that.
function t.write_prompt(text)
  t.becomes(function()
    return vim.bo.filetype
  end, "tenon-prompt")
  t.keys(text .. "<Esc><CR>")
end

function t.files(files)
  for path, content in pairs(files) do
    vim.fn.mkdir(vim.fs.dirname(path), "p")
    local file = assert(io.open(path, "wb"))
    file:write(content)
    file:close()
  end
end

function t.open(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  return vim.api.nvim_get_current_buf()
end

-- Runs a task that makes the given calls, and waits until what it staged is shown.
function t.task(prompt, ...)
  for _, call in ipairs({ ... }) do
    if call.tool == "write_file" and t.disk(call.arguments.path) then
      t.script(t.call("view", { path = call.arguments.path })) -- a model may not replace lines that it hasn't seen
    end
    t.script(call)
  end
  t.script({ text = "That is all." })
  t.tenon("edit " .. prompt, "task completed")
end

-- Eyes

function t.disk(path)
  local file = io.open(path, "rb")
  if file then
    local content = file:read("*a")
    file:close()
    return content
  end
end

function t.text(buf)
  return table.concat(vim.api.nvim_buf_get_lines(buf or 0, 0, -1, true), "\n")
end

-- The window in this tab page whose buffer's name has a part, such as "panel" or "proposed".
function t.window(part)
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(win)
    return vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(win)):find("^tenon://%d+/" .. part) ~= nil
  end)
end

local function window_text(part)
  return function()
    local win = t.window(part)
    return win and t.text(vim.api.nvim_win_get_buf(win)) or ""
  end
end

t.panel, t.list = window_text("panel"), window_text("review")
t.current, t.proposed = window_text("current"), window_text("proposed")

function t.winbar(part)
  local win = t.window(part)
  return vim.api.nvim_eval_statusline(vim.wo[win].winbar, { winid = win, use_winbar = true, maxwidth = 200 }).str
end

function t.status()
  return require("tenon").status()
end

-- The virtual lines of the current buffer, as "LINE+text", with changed words in brackets.
function t.virtual()
  local shown = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    for _, chunks in ipairs(mark[4].virt_lines or {}) do
      local parts = vim.tbl_map(function(chunk)
        return chunk[2] == "TenonAddWord" and "[" .. chunk[1] .. "]" or chunk[1]
      end, chunks)
      table.insert(shown, mark[2] + (mark[4].virt_lines_above and 0 or 1) .. "+" .. vim.trim(table.concat(parts)))
    end
  end
  return shown
end

function t.quickfix()
  return vim.tbl_map(function(item)
    return ("%s:%d %s"):format(vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ":."), item.lnum, item.text)
  end, vim.fn.getqflist())
end

-- The end of a case

function t.describe()
  local log = t.disk(vim.lsp.log.get_filename()) or ""
  return table.concat({ "Messages:", table.concat(messages, "\n"), "Panel:", t.panel(), t.status(), log }, "\n")
end

-- An error that the case didn't expect fails it.
function t.finish()
  t.equal(vim.fn.execute("messages"):match("[^\n]*stack traceback.*"), nil)
  for _, message in ipairs(unread) do
    assert(message.level ~= vim.log.levels.ERROR, message.text)
  end
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
    t.becomes(function()
      return vim.lsp.get_client_by_id(client.id) == nil -- or it would still write while its folder is removed
    end, true)
  end
  order({ passed = true })
end

return t
