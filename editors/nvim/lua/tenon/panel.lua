-- The window that shows a transcript. It never takes the cursor, so typing can't answer a question by accident.
local Transcript = require("tenon.transcript")
local labels = require("tenon.labels")

local M = {}

---@type table<integer, tenon.Transcript> by buffer
local transcripts = {}

---A key, the function that it calls, and its argument. The letters would only edit, which the panel doesn't allow.
---@type { [1]: string, [2]: string, [3]: string? }[]
local keys = {
  { "i", "reply" },
  { "a", "reply" },
  { "r", "review" },
  { "<LocalLeader>x", "cancel" },
  { "<LocalLeader>w", "withdraw" },
  { "<LocalLeader>y", "approve" },
  { "<LocalLeader>Y", "approve", "always" },
  { "<LocalLeader>n", "deny" },
  { "<LocalLeader>q", "panel" },
}

local window_options = {
  wrap = true,
  linebreak = true,
  breakindent = true,
  conceallevel = 2,
  concealcursor = "",
  smoothscroll = true,
  scrolloff = 0,
  number = false,
  relativenumber = false,
  signcolumn = "no",
  foldcolumn = "0",
  foldenable = true,
  foldmethod = "manual",
  foldtext = "'… ' .. (v:foldend - v:foldstart + 1) .. ' lines of output (zo)'",
  colorcolumn = "",
  list = false,
  spell = false,
  diff = false,
  scrollbind = false,
  cursorbind = false,
  winfixbuf = true,
}

---@return tenon.Transcript? transcript what the current tab page's panel shows
---@return integer? win
function M.shown()
  for _, win in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    local transcript = transcripts[vim.api.nvim_win_get_buf(win)]
    if transcript then
      return transcript, win
    end
  end
end

---@param session tenon.Session
---@return tenon.Transcript log for commands that belong to no task
function M.log(session)
  session.log = session.log or Transcript.new(session)
  return session.log
end

---@param transcript tenon.Transcript
---@return tenon.Chunk[]
local function heading(transcript)
  local task, question = transcript.task, transcript.session.questions[1]
  if question and question.transcript == transcript then
    local always = question.approval.kind == "command" and "  <LocalLeader>Y always" or ""
    local hints = "<LocalLeader>y approve" .. always .. "  <LocalLeader>n deny"
    return { { "Waiting for you", "TenonQuestion" }, { labels.key(hints) } }
  elseif not task then
    return { { "Commands" } }
  end
  local changeset = transcript.session.changesets[task.changeset_id]
  local running = task.status == "running"
  local chunks = { { task.status, running and "TenonTool" or nil } }
  if changeset then
    vim.list_extend(chunks, { labels.verdict(changeset, 40), { labels.size(changeset.files) } })
  end
  local hints = (changeset and "r review  " or "") .. "i reply" .. (running and labels.key("  <LocalLeader>x cancel") or "")
  return vim.list_extend(chunks, { { hints, "TenonMuted" } })
end

---@param task? tenon.TaskState
---@return tenon.Chunk[]
local function footing(task)
  if not task then
    return { { "Tenon" } }
  end
  local chunks = { { labels.brief(task.title, 30) } }
  chunks[#chunks + 1] = task.mode and { task.mode }
  chunks[#chunks + 1] = task.model and { task.model }
  chunks[#chunks + 1] = task.usage and { labels.usage(task.usage) }
  return chunks
end

---Opens the file that is named under the cursor, at the line that follows its name, in the previous window.
---@param root string
local function open_named_file(root)
  local name = vim.fn.expand("<cfile>"):gsub("%.$", "")
  local path = vim.startswith(name, "/") and name or vim.fs.joinpath(root, name)
  if vim.fn.filereadable(path) == 0 then
    return require("tenon.message").warn("no file is named under the cursor.")
  end
  local line = vim.fn.expand("<cWORD>"):match(":(%d+)")
  vim.cmd.wincmd("p")
  vim.cmd((vim.wo.winfixbuf and "tabedit " or "hide edit ") .. vim.fn.fnameescape(path))
  vim.cmd(line or "")
end

---Brings the heading of every panel up to date.
function M.draw()
  for _, win in ipairs(vim.api.nvim_list_wins()) do
    local transcript = transcripts[vim.api.nvim_win_get_buf(win)]
    if transcript then
      vim.wo[win][0].winbar = labels.bar(heading(transcript))
      vim.wo[win][0].statusline = labels.bar(footing(transcript.task))
    end
  end
end

---@param transcript tenon.Transcript
---@return integer buf
local function prepare(transcript)
  local buf = transcript:buffer()
  if not transcripts[buf] then
    transcripts[buf] = transcript
    for _, key in ipairs(keys) do
      vim.keymap.set("n", key[1], function()
        require("tenon")[key[2]](key[3])
      end, { buffer = buf, desc = "Tenon " .. table.concat(key, " ", 2) })
    end
    vim.keymap.set("n", "<CR>", function()
      open_named_file(transcript.session.root)
    end, { buffer = buf, desc = "Tenon: open the file under the cursor" })
    vim.bo[buf].filetype = "tenon"
  end
  return buf
end

---@param buf integer
---@return integer win at the side if that leaves room for code, else below
local function open_window(buf)
  local beside = vim.o.columns >= 140 and not vim.wo.diff
  local win = vim.api.nvim_open_win(buf, false, {
    win = -1,
    split = beside and "right" or "below",
    width = beside and math.min(math.floor(vim.o.columns * 0.4), 90) or nil,
    height = not beside and math.max(math.floor(vim.o.lines * 0.35), 3) or nil,
  })
  vim.wo[win][beside and "winfixwidth" or "winfixheight"] = true
  return win
end

---@param transcript tenon.Transcript
---@return integer? win nil while the command-line window puts it off
function M.show(transcript)
  if vim.fn.getcmdwintype() ~= "" then
    local retry = vim.schedule_wrap(function()
      M.show(transcript)
    end)
    vim.api.nvim_create_autocmd("CmdwinLeave", { once = true, callback = retry })
    return nil
  end
  local buf = prepare(transcript)
  local _, win = M.shown()
  if win then
    vim.wo[win][0].winfixbuf = false
    vim.api.nvim_win_set_buf(win, buf)
  else
    win = open_window(buf)
  end
  for name, value in pairs(window_options) do
    vim.wo[win][0][name] = value
  end
  vim.fn.win_execute(win, "normal! zE")
  transcript:fold(win, 0)
  Transcript.scroll_to_end(win)
  M.draw()
  return win
end

---@return boolean closed false if no panel was open
function M.close()
  local _, win = M.shown()
  if win and not pcall(vim.api.nvim_win_hide, win) then -- it is the last window
    vim.wo[win][0].winfixbuf = false
    vim.cmd.enew()
  end
  return win ~= nil
end

return M
