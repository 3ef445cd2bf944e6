-- The window that shows a transcript. It never takes the cursor, so typing can't answer a question by accident.
local Transcript = require("tenon.transcript")
local labels = require("tenon.labels")

local M = {}

---@type table<integer, tenon.Transcript> by buffer
local transcripts = {}

---@type { [1]: string, [2]: string, [3]: string? }[] a key, the function that it calls, and its argument
local keys = {
  { "i", "reply" },
  { "a", "reply" },
  { "r", "review" },
  { "<C-c>", "cancel" },
  { "gy", "approve" },
  { "gY", "approve", "always" },
  { "gn", "deny" },
  { "q", "panel" },
}

local window_options = {
  wrap = true,
  linebreak = true,
  breakindent = true,
  smoothscroll = true,
  scrolloff = 0,
  number = false,
  relativenumber = false,
  signcolumn = "no",
  foldcolumn = "0",
  foldenable = false,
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
    local always = question.approval.kind == "command" and "  gY always" or ""
    return { { "Waiting for you", "TenonQuestion" }, { "gy approve" .. always .. "  gn deny" } }
  elseif not task then
    return { { "Commands" } }
  end
  local changeset = transcript.session.changesets[task.changeset_id]
  local running = task.status == "running"
  local chunks = { { task.status, running and "TenonTool" or nil } }
  if changeset then
    vim.list_extend(chunks, { labels.verdict(changeset, 24), { labels.size(changeset.files) } })
  end
  local hints = (changeset and "r review  " or "") .. "i reply" .. (running and "  ^C cancel" or "")
  return vim.list_extend(chunks, { { hints, "TenonMuted" } })
end

---Brings the heading of every panel up to date.
function M.draw()
  for _, win in ipairs(vim.api.nvim_list_wins()) do
    local transcript = transcripts[vim.api.nvim_win_get_buf(win)]
    if transcript then
      vim.wo[win][0].winbar = labels.bar(heading(transcript))
      local title = transcript.task and transcript.task.title or ""
      vim.wo[win][0].statusline = labels.bar({ { "Tenon" }, { labels.brief(title, 200) } })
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
      end, { buffer = buf, nowait = true, desc = "Tenon " .. table.concat(key, " ", 2) })
    end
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
