-- Writes a task's events into its transcript.
local labels = require("tenon.labels")

local M = {}

local endings = {
  completed = { "Done.", "TenonPrompt" },
  failed = { "Failed.", "TenonFailed" },
  cancelled = { "Cancelled.", "TenonStale" },
  limit = { "Stopped at a limit.", "TenonStale" },
}

---@param out tenon.Transcript
---@param event tenon.TaskEvent
local function begin_call(out, event)
  out:row(event.callId, "● " .. labels.brief(event.activity or event.title or "", 300), "TenonTool")
  out.titles[event.callId] = event.title
end

---@param out tenon.Transcript
---@param event tenon.TaskEvent
local function end_call(out, event)
  local title = labels.brief(event.title or out.titles[event.callId] or "", 300)
  local summary = event.summary and " · " .. labels.brief(event.summary, 80) or ""
  out:rewrite(event.callId, (event.ok and "● " or "✗ ") .. title .. summary, event.ok and "TenonTool" or "TenonFailed")
  out.titles[event.callId] = nil
end

---@type table<string, fun(out: tenon.Transcript, event: tenon.TaskEvent)>
local writers = {
  prompt = function(out, event)
    out:rewrite(event.promptId, "")
    out:paragraph("> " .. assert(event.text):gsub("\n", "\n> "), "TenonPrompt")
    if event.paths then
      out:line("  with " .. labels.brief(table.concat(event.paths, ", "), 300), "TenonMuted")
    end
  end,
  waiting = function(out, event)
    out:row(assert(event.promptId), "> waiting: " .. labels.brief(assert(event.text), 200), "TenonMuted")
  end,
  withdrawn = function(out, event)
    out:rewrite(event.promptId, "")
  end,
  text = function(out, event)
    out:stream("markdown", assert(event.delta))
  end,
  thinking = function(out, event)
    out:stream("thinking", assert(event.delta), "TenonMuted")
  end,
  toolCall = begin_call,
  toolOutput = function(out, event)
    out:stream(event.callId, assert(event.delta), "TenonMuted")
  end,
  toolResult = end_call,
  check = function(out, event)
    if event.delta then
      out:stream(event.callId, event.delta, "TenonMuted")
    elseif event.status == "running" then
      begin_call(out, event)
    else
      -- Tests that fail on the old code are good news, so only the verdict that follows has a colour.
      end_call(out, vim.tbl_extend("force", event, { ok = event.status == "completed", summary = event.text }))
    end
  end,
  notice = function(out, event)
    out:line(event.message, "TenonStale")
  end,
  done = function(out, event)
    local word, group = unpack(endings[event.status] or endings.failed)
    local is_verdict = event.status == "completed" and event.outcome and event.message ~= ""
    -- The headline that follows this line says how the tests went.
    local said = event.message:gsub("%f[^\n%z]Tests %l+: (`[^\n]*)%.\n", "Ran %1.\n")
    out:paragraph(said ~= "" and said or word, is_verdict and labels.outcome(event.outcome)[2] or group)
  end,
}

---@param out tenon.Transcript
---@param event tenon.TaskEvent
function M.write(out, event)
  if writers[event.type] then
    writers[event.type](out, event)
  end
end

return M
