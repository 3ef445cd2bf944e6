-- Draws pending hunks over the buffers that they would change.
local buffers = require("tenon.buffers")
local labels = require("tenon.labels")
local places = require("tenon.places")
local text = require("tenon.text")
local virtual = require("tenon.virtual")
local words = require("tenon.words")

local M = {}

---What each buffer shows: its hunks, by the extmark that follows each as the person types.
---@alias tenon.Drawing table<integer, table<integer, tenon.Place>>

---@type table<tenon.Session, tenon.Drawing>
local drawings = setmetatable({}, { __mode = "k" })

---@param session tenon.Session
---@return integer
local function namespace(session)
  return vim.api.nvim_create_namespace("tenon.inline " .. session.root)
end

---Neovim shows virtual lines above the first line only when it is scrolled up to them.
---@param buf integer
---@param height integer
local function reveal_top(buf, height)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    vim.api.nvim_win_call(win, function()
      if vim.fn.line("w0") == 1 then
        vim.fn.winrestview({ topfill = height })
      end
    end)
  end
end

---@param buf integer
---@param ns integer
---@param place tenon.Place
---@param footer? tenon.Chunk[] a row to follow the proposed lines
local function draw_lines(buf, ns, place, footer)
  local conflict = place.hunk.state == "conflict"
  local old = vim.api.nvim_buf_get_lines(buf, place.first, place.stop, false)
  local new = text.lines(place.hunk.newText)
  local removed, added = words.changed(old, new)
  local function highlight(row, from, to, group, priority)
    vim.api.nvim_buf_set_extmark(buf, ns, row, from, { end_col = to, hl_group = group, priority = priority })
  end
  for n, line in ipairs(old) do
    highlight(place.first + n - 1, 0, #line, conflict and "TenonConflict" or "TenonDelete", 200)
    for _, span in ipairs(removed[n] or {}) do
      highlight(place.first + n - 1, span[1], span[2], "TenonDeleteWord", 201)
    end
  end
  local shown, above = virtual.lines(buf, new, added), place.stop == 0
  shown[#shown + 1] = footer
  local row = math.max(math.min(place.stop, vim.api.nvim_buf_line_count(buf)) - 1, 0)
  vim.api.nvim_buf_set_extmark(buf, ns, row, 0, { virt_lines = shown, virt_lines_above = above })
  if above and #shown > 0 then
    reveal_top(buf, #shown)
  end
end

---@param place tenon.Place
---@return tenon.Chunk[]
local function label(place)
  if place.hunk.state == "conflict" then
    return { { " conflict: :Tenon resolve ", "TenonConflict" } }
  end
  local note = place.file.change == "move" and place.hunk.note and "move to " .. place.file.path or place.hunk.note
  local verdict = labels.warning(place) or labels.verdict(place.changeset, 30)
  return { { note and " " .. note .. "  " or " ", "TenonConflict" }, verdict }
end

---@param buf integer
---@param row integer
---@param chunks tenon.Chunk[]
---@return boolean
local function fits_beside(buf, row, chunks)
  local line = vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1] or ""
  for _, chunk in ipairs(chunks) do
    line = line .. chunk[1]
  end
  return virtual.cells(buf, line) < virtual.width(buf)
end

---@param buf integer
---@param ns integer
---@param place tenon.Place
---@return integer extmark
local function draw_hunk(buf, ns, place)
  local chunks = label(place)
  local beside = fits_beside(buf, places.row(place), chunks)
  draw_lines(buf, ns, place, not beside and chunks or nil)
  return vim.api.nvim_buf_set_extmark(buf, ns, places.row(place), 0, {
    virt_text = beside and chunks or nil,
    virt_text_pos = "eol_right_align",
    hl_mode = "combine",
    strict = false,
  })
end

---@param session tenon.Session
function M.draw(session)
  local ns, open, drawing = namespace(session), buffers.attached(session), {}
  for buf in pairs(drawings[session] or {}) do
    if vim.api.nvim_buf_is_valid(buf) then
      vim.api.nvim_buf_clear_namespace(buf, ns, 0, -1)
    end
  end
  drawings[session] = drawing
  for _, changeset in vim.spairs(session.changesets) do
    for _, file in ipairs(changeset.files) do
      local buf = open[file.fromUri or file.uri]
      if buf then
        drawing[buf], vim.b[buf].tenon_width = drawing[buf] or {}, virtual.width(buf)
        for _, place in ipairs(places.current(changeset, file)) do
          drawing[buf][draw_hunk(buf, ns, place)] = place
        end
      end
    end
  end
end

---The hunks that a buffer shows, at the rows where it shows them now.
---@param session tenon.Session
---@param buf integer
---@return tenon.Place[]
function M.places(session, buf)
  local shown = {}
  for mark, place in vim.spairs(vim.tbl_get(drawings, session, buf) or {}) do
    local row = vim.api.nvim_buf_get_extmark_by_id(buf, namespace(session), mark, {})[1]
    if row then
      local shift = row - places.row(place)
      table.insert(shown, vim.tbl_extend("force", place, { first = place.first + shift, stop = place.stop + shift }))
    end
  end
  return shown
end

---Draws again when a buffer with hunks gets a window, or a window of another width.
---@param session tenon.Session
---@param group integer
function M.watch(session, group)
  vim.api.nvim_create_autocmd({ "BufWinEnter", "WinResized" }, {
    group = group,
    callback = function(event)
      local drawing = drawings[session] or {}
      local due = next(session.changesets) and session.client.attached_buffers[event.buf] and not drawing[event.buf]
      for buf in pairs(drawing) do
        due = due or vim.api.nvim_buf_is_valid(buf) and vim.b[buf].tenon_width ~= virtual.width(buf)
      end
      if due then
        M.draw(session)
      end
    end,
  })
end

return M
