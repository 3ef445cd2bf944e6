-- Tells the person something, through vim.notify().
local M = {}

local ns = vim.api.nvim_create_namespace("tenon.message")

---@type integer? the window of a message that didn't fit on the command line
local overflow

local function dismiss()
  vim.on_key(nil, ns)
  local win = overflow
  overflow = nil
  vim.schedule(function()
    if win and vim.api.nvim_win_is_valid(win) then
      vim.api.nvim_win_close(win, true)
    end
  end)
end

---Whether Neovim's own vim.notify() would ask for a press of Enter. That prompt swallows the g of a review's next key.
---@param text string
---@return boolean
local function would_prompt(text)
  local is_builtin = debug.getinfo(vim.notify, "S").source:find("^@?vim/") ~= nil
  return is_builtin and vim.fn.strdisplaywidth(text) > vim.v.echospace + (vim.o.cmdheight - 1) * vim.o.columns
end

---Shows a message at the foot of the screen until the next key.
---@param text string
---@param level integer
local function float(text, level)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden = "wipe"
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(text, "\n"))
  overflow = vim.api.nvim_open_win(buf, false, {
    relative = "editor",
    anchor = "SW",
    row = vim.o.lines,
    col = 0,
    width = vim.o.columns,
    height = 1,
    zindex = 201, -- over the command line
    style = "minimal",
    border = "none",
    focusable = false,
    noautocmd = true,
  })
  local wo = vim.wo[overflow][0]
  wo.wrap, wo.linebreak, wo.diff, wo.scrollbind, wo.cursorbind = true, true, false, false, false
  wo.winhighlight = level == vim.log.levels.WARN and "Normal:WarningMsg" or "Normal:MsgArea"
  vim.api.nvim_win_set_height(overflow, vim.api.nvim_win_text_height(overflow, {}).all)
  vim.on_key(dismiss, ns)
end

---@param level integer
---@return fun(text: string)
local function at(level)
  return function(text)
    text = "Tenon: " .. vim.trim((text:gsub("^Tenon: ", "")))
    dismiss()
    if level == vim.log.levels.ERROR or not would_prompt(text) then
      return vim.notify(text, level)
    end
    vim.v.statusmsg = text
    vim.cmd("redraw | echomsg v:statusmsg") -- this shortens it on the screen, and keeps all of it in :messages
    float(text, level)
  end
end

M.info = at(vim.log.levels.INFO)
M.warn = at(vim.log.levels.WARN)
M.error = at(vim.log.levels.ERROR)

return M
