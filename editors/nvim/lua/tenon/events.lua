-- Writes a task's events into its transcript.
local labels = require("tenon.labels")

local M = {}

---@param arguments any as the model wrote them
---@return string
local function subject(arguments)
  if type(arguments) ~= "table" then
    return ""
  end
  local parts = {}
  for _, name in ipairs({ "action", "command", "pattern", "name", "path", "symbol", "to" }) do
    parts[#parts + 1] = type(arguments[name]) == "string" and arguments[name] or nil
  end
  return labels.brief(table.concat(parts, " "), 300)
end

local endings = {
  completed = { "Done.", "TenonPrompt" },
  failed = { "Failed.", "TenonFailed" },
  cancelled = { "Cancelled.", "TenonStale" },
  limit = { "Stopped at a limit.", "TenonStale" },
}

---@type table<string, fun(out: tenon.Transcript, event: tenon.Event)>
local writers = {
  prompt = function(out, event)
    out:paragraph("> " .. event.text:gsub("\n", "\n> "), "TenonPrompt")
  end,
  text = function(out, event)
    out:stream("text", event.delta)
  end,
  thinking = function(out, event)
    out:stream("thinking", event.delta, "TenonMuted")
  end,
  toolCall = function(out, event)
    out:line(("● %s %s"):format(event.name, subject(event.arguments)), "TenonTool")
  end,
  toolOutput = function(out, event)
    out:stream(event.callId, event.delta, "TenonMuted")
  end,
  toolResult = function(out, event)
    if not event.ok then
      out:line("  ✗ " .. labels.brief(event.text:match("[^\n]*"), 300), "TenonFailed")
    end
  end,
  notice = function(out, event)
    out:line(event.message, "TenonStale")
  end,
  done = function(out, event)
    local word, group = unpack(endings[event.status] or endings.failed)
    out:paragraph(event.message ~= "" and event.message or word, group)
  end,
}

---@param out tenon.Transcript
---@param event tenon.Event
function M.write(out, event)
  if writers[event.type] then
    writers[event.type](out, event)
  end
end

return M
