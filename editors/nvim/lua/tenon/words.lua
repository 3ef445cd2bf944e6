-- Finds the words that differ between the two sides of a hunk.
local text = require("tenon.text")

local M = {}

---Past this many words a side, a hunk is a rewrite, and comparing them would only slow typing down.
local most_words = 4000

---@alias tenon.Spans table<integer, [integer, integer][]> ranges of bytes, from 0 and without their end, by line

---@param lines string[]
---@return string[] words
---@return { line: integer, from: integer }[] places
local function split(lines)
  local words, places = {}, {}
  for n, line in ipairs(lines) do
    local at = 1
    while at <= #line and #words <= most_words do
      local word = line:match("^[%w_\128-\255]+", at) or line:match("^%s+", at) or line:sub(at, at)
      words[#words + 1], places[#words + 1] = word, { line = n, from = at - 1 }
      at = at + #word
    end
  end
  return words, places
end

---Marks a word. Changed words with only spaces between them make one span.
---@param spans tenon.Spans
---@param lines string[]
---@param place { line: integer, from: integer }
---@param word string
local function add(spans, lines, place, word)
  local line = spans[place.line] or {}
  local last = line[#line]
  if last and not lines[place.line]:sub(last[2] + 1, place.from):find("%S") then
    last[2] = place.from + #word
  else
    table.insert(line, { place.from, place.from + #word })
  end
  spans[place.line] = line
end

---@param old string[]
---@param new string[]
---@return tenon.Spans removed
---@return tenon.Spans added
function M.changed(old, new)
  local old_words, old_places = split(old)
  local new_words, new_places = split(new)
  local removed, added = {}, {}
  if #old_words == 0 or #new_words == 0 or math.max(#old_words, #new_words) > most_words then
    return removed, added
  end
  for _, change in ipairs(text.diff(old_words, new_words)) do
    for n = change.old + 1, change.old + change.removed do
      add(removed, old, old_places[n], old_words[n])
    end
    for n = change.new + 1, change.new + change.added do
      add(added, new, new_places[n], new_words[n])
    end
  end
  return removed, added
end

return M
