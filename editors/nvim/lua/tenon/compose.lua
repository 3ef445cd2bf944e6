-- A window for writing several lines of text. What is left unsent stays as a draft for the same purpose.
local async = require("tenon.async")

local M = {}

---@class tenon.Form
---@field name string its purpose, which names its buffer
---@field text? string to start from, unless there is a draft
---@field title fun(): string
---@field footer fun(text: string): string
---@field submit async fun(text: string) an error leaves the window open
---@field prepare? fun(buf: integer, redraw: fun()) adds keys and autocommands

---@type table<string, string> by project and purpose
local drafts = {}

---@param buf integer
---@return string
local function text_of(buf)
  return vim.trim(table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, true), "\n"))
end

---@param form tenon.Form
---@param buf integer
---@return vim.api.keyset.win_config
local function frame(form, buf)
  local width = math.min(vim.o.columns - 4, 100)
  local height = math.min(math.max(vim.api.nvim_buf_line_count(buf) + 1, 4), math.ceil(vim.o.lines / 2))
  return {
    relative = "editor",
    width = width,
    height = height,
    row = math.max(vim.o.lines - height - 5, 0),
    col = math.floor((vim.o.columns - width) / 2) - 1,
    border = "rounded",
    title = " " .. form.title() .. " ",
    footer = " " .. require("tenon.labels").brief(form.footer(text_of(buf)), width - 2) .. " ",
  }
end

---@param session tenon.Session
---@param form tenon.Form
function M.open(session, form)
  local key, buf = session.root .. " " .. form.name, vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buf, ("tenon://%d/%s"):format(buf, form.name))
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(drafts[key] or form.text or "", "\n"))
  vim.b[buf].tenon_root = session.root
  vim.bo[buf].buftype, vim.bo[buf].bufhidden, vim.bo[buf].modified = "acwrite", "wipe", false
  local win = vim.api.nvim_open_win(buf, true, vim.tbl_extend("force", frame(form, buf), { style = "minimal" }))
  local wo = vim.wo[win][0]
  wo.wrap, wo.linebreak, wo.diff, wo.scrollbind, wo.cursorbind = true, true, false, false, false

  local function redraw()
    vim.bo[buf].modified = false -- closing loses nothing, since the draft is kept
    vim.api.nvim_win_set_config(win, frame(form, buf))
  end
  local sending, sent = false, false
  local function submit()
    local text = text_of(buf)
    if text == "" or sending then
      return
    end
    sending = true
    async.run(function()
      local ok, failure = pcall(form.submit, text)
      sending, sent = false, ok
      if not ok then
        error(failure, 0)
      end
      drafts[key] = nil
      pcall(vim.api.nvim_win_close, win, true) -- :wq has closed it already
    end)
  end
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, { buffer = buf, callback = callback })
  end
  on({ "TextChanged", "TextChangedI", "TextChangedP", "QuitPre" }, redraw)
  on("BufWriteCmd", submit)
  on("BufUnload", function()
    local text = text_of(buf)
    drafts[key] = not sent and text ~= "" and text ~= form.text and text or nil
  end)
  vim.keymap.set("n", "<CR>", submit, { buffer = buf, desc = "Tenon send" })
  if form.prepare then
    form.prepare(buf, redraw)
  end
  vim.bo[buf].filetype = "tenon-prompt"
  if text_of(buf) == "" then
    vim.cmd.startinsert()
  end
end

return M
