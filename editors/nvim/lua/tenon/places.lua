-- Where hunks lie in a buffer, and which one a cursor means.
local text = require("tenon.text")

local M = {}

---@class tenon.Place
---@field changeset tenon.Changeset
---@field file tenon.ChangedFile
---@field hunk tenon.Hunk
---@field first integer its first row, from 0
---@field stop integer the row after its last; equal to `first` where it lies between two lines

---@param changeset tenon.Changeset
---@param file tenon.ChangedFile
---@return tenon.Place[] places in the text as it is now
function M.current(changeset, file)
  return vim.tbl_map(function(hunk)
    local start, finish = hunk.range.start, hunk.range["end"]
    local stop = finish.line + math.min(finish.character, 1)
    local first = vim.deep_equal(start, finish) and stop or start.line
    return { changeset = changeset, file = file, hunk = hunk, first = first, stop = stop }
  end, file.hunks)
end

---@param changeset tenon.Changeset
---@param file tenon.ChangedFile
---@return tenon.Place[] places in the proposed text, where a conflict keeps the person's lines
function M.proposed(changeset, file)
  local places, shift = M.current(changeset, file), 0
  for _, place in ipairs(places) do
    local held = place.stop - place.first
    local height = place.hunk.state == "pending" and #text.lines(place.hunk.newText) or held
    place.first, place.stop = place.first + shift, place.first + shift + height
    shift = shift + height - held
  end
  return places
end

---@param place tenon.Place
---@param row integer
---@return integer? rank lower for a better fit
local function fit(place, row)
  if place.hunk.note then
    return 3
  elseif place.first == place.stop then
    return (row == place.first or row == place.first - 1) and 2 or nil
  end
  return row >= place.first and row < place.stop and 1 or nil
end

---The hunks on a row, else those that touch it, else those of the whole file. A changeset has one at most.
---@param places tenon.Place[]
---@param row integer
---@return tenon.Place[]
function M.at(places, row)
  for rank = 1, 3 do
    local found, seen = {}, {}
    for _, place in ipairs(places) do
      if fit(place, row) == rank and not seen[place.changeset] then
        found[#found + 1], seen[place.changeset] = place, true
      end
    end
    if #found > 0 then
      return found
    end
  end
  return {}
end

---@param place tenon.Place
---@return integer row where the cursor goes to be on the hunk
function M.row(place)
  return place.first == place.stop and math.max(place.first - 1, 0) or place.first
end

---@param places tenon.Place[]
---@param row integer
---@param direction 1|-1
---@return tenon.Place? nearest the first hunk past a row
function M.beyond(places, row, direction)
  local nearest, least = nil, math.huge
  for _, place in ipairs(places) do
    local distance = (M.row(place) - row) * direction
    if distance > 0 and distance < least then
      nearest, least = place, distance
    end
  end
  return nearest
end

---Puts a window's cursor on a hunk.
---@param win integer
---@param place tenon.Place
function M.go(win, place)
  vim.api.nvim_win_call(win, function()
    vim.cmd(("normal! %dG^zvzz"):format(math.min(M.row(place) + 1, vim.fn.line("$"))))
    if place.stop == 0 and vim.wo.diff then -- the other side's lines lie above this one's first
      vim.fn.winrestview({ topfill = math.min(vim.fn.diff_filler(1), vim.fn.winheight(0) - 1) })
    end
  end)
end

return M
