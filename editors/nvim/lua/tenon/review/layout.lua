-- The review's tab page: the list of files above, and the two sides below.
local M = {}

---@class tenon.Layout
---@field tab integer
---@field origin integer the tab page to go back to
---@field list integer a window, as are the next two
---@field current integer
---@field proposed integer

---@param root string
---@param name string
---@return integer buf that goes when it leaves its window
function M.buffer(root, name)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buf, ("tenon://%d/%s"):format(buf, name))
  vim.b[buf].tenon_root = root
  vim.bo[buf].bufhidden = "wipe"
  return buf
end

---Puts a buffer in one of the review's windows, and keeps others out.
---@param win integer
---@param buf integer
function M.fill(win, buf)
  vim.wo[win].winfixbuf = false
  vim.api.nvim_win_set_buf(win, buf)
  vim.wo[win].winfixbuf = true
end

---@param root string
---@param on { close: fun(), resize: fun() } called when any of its windows has closed, and when the screen's size changes
---@return tenon.Layout
function M.open(root, on)
  local origin = vim.api.nvim_get_current_tabpage()
  vim.cmd("tab sbuffer " .. M.buffer(root, "review"))
  local list = vim.api.nvim_get_current_win()
  local current = vim.api.nvim_open_win(M.buffer(root, "current"), false, { win = list, split = "below" })
  local proposed = vim.api.nvim_open_win(M.buffer(root, "proposed"), true, { win = current, split = "right" })
  for name, value in pairs({
    cursorline = true,
    wrap = false,
    number = false,
    relativenumber = false,
    signcolumn = "no",
    colorcolumn = "",
    list = false,
    spell = false,
    winfixheight = true,
    winfixbuf = true,
  }) do
    vim.wo[list][0][name] = value
  end
  local group = vim.api.nvim_create_augroup("tenon.review", {})
  vim.api.nvim_create_autocmd("WinClosed", {
    group = group,
    pattern = vim.tbl_map(tostring, { list, current, proposed }),
    callback = vim.schedule_wrap(on.close),
  })
  vim.api.nvim_create_autocmd("VimResized", {
    group = group,
    callback = vim.schedule_wrap(function()
      if vim.api.nvim_win_is_valid(current) then
        vim.api.nvim_win_set_width(current, math.floor(vim.o.columns / 2))
        on.resize()
      end
    end),
  })
  local tab = vim.api.nvim_get_current_tabpage()
  return { tab = tab, origin = origin, list = list, current = current, proposed = proposed }
end

---@param layout tenon.Layout
---@return boolean
function M.is_whole(layout)
  return vim.iter({ layout.list, layout.current, layout.proposed }):all(vim.api.nvim_win_is_valid)
end

---Closes the windows, except one with edits that would be lost, and the tab page unless it shows a file.
---@param layout tenon.Layout
function M.close(layout)
  vim.api.nvim_create_augroup("tenon.review", {})
  local was_here = vim.api.nvim_get_current_tabpage() == layout.tab
  if was_here and #vim.api.nvim_list_tabpages() == 1 then
    vim.cmd.tabnew()
  end
  for _, win in ipairs(vim.api.nvim_tabpage_is_valid(layout.tab) and vim.api.nvim_tabpage_list_wins(layout.tab) or {}) do
    local buf = vim.api.nvim_win_is_valid(win) and vim.api.nvim_win_get_buf(win)
    if buf and (vim.b[buf].tenon_root or vim.bo[buf].buftype == "quickfix") and not vim.bo[buf].modified then
      pcall(vim.api.nvim_win_close, win, false) -- refused only for Neovim's last window
    end
  end
  if was_here and not vim.api.nvim_tabpage_is_valid(layout.tab) and vim.api.nvim_tabpage_is_valid(layout.origin) then
    vim.api.nvim_set_current_tabpage(layout.origin)
  end
end

return M
