-- Puts the server's questions in the panel, one at a time, and answers only the one that is on the screen.
local async = require("tenon.async")
local message = require("tenon.message")
local panel = require("tenon.panel")

local M = {}

---@class tenon.Question
---@field approval tenon.Approval
---@field transcript tenon.Transcript
---@field reply fun(decision: tenon.Decision)

local places = {
  overlay = "in the shadow, where nothing lasts",
  copy = "in a private copy of the project",
  network = "in the shadow, with the network",
  live = "on your real files, with the network",
}

local outcomes = { once = "Approved.", always = "Approved from now on.", deny = "Denied." }

---@param question tenon.Question
---@return integer line where it starts
local function write(question)
  local approval, out = question.approval, question.transcript
  if approval.kind == "plan" then
    out:paragraph("? Go ahead with this plan?", "TenonQuestion")
    out:stream("markdown", approval.summary)
  else
    out:paragraph("? " .. approval.summary, "TenonQuestion")
  end
  local first = math.max(vim.api.nvim_buf_line_count(out:buffer()) - select(2, approval.summary:gsub("\n", "")), 1)
  if approval.command and not approval.summary:find(approval.command, 1, true) then
    out:line("    " .. approval.command:gsub("\n", "\n    "), "TenonPrompt")
  end
  if places[approval.where] then
    local from = approval.cwd and approval.cwd ~= "." and ", from " .. approval.cwd or ""
    out:line(("Where: %s%s."):format(places[approval.where], from))
  end
  if approval.reason ~= "" then
    out:line("Why: " .. approval.reason)
  end
  return first
end

---Shows the oldest question from its first line, in a panel that has grown to fit it where there is room.
---@param session tenon.Session
local function present(session)
  local question = session.questions[1]
  if not question then
    return
  end
  local first = write(question)
  local win = panel.show(question.transcript)
  if win then
    local height = vim.api.nvim_win_text_height(win, { start_row = first - 1 }).all + 1
    if height > vim.api.nvim_win_get_height(win) then
      vim.api.nvim_win_set_height(win, math.min(height, vim.o.lines - 8))
      vim.fn.win_execute(win, ("normal! %dGzt"):format(first))
    end
  end
  message.warn("a question waits in the panel: :Tenon approve, or :Tenon deny")
end

---Answers tenon/approve. Neovim runs a handler in a coroutine, and sends its result whenever that ends.
---@async
---@param session tenon.Session
---@param approval tenon.Approval
---@param transcript? tenon.Transcript that of the task that asks
---@return { decision: tenon.Decision }
function M.ask(session, approval, transcript)
  local decision = async.await(function(reply)
    table.insert(session.questions, { approval = approval, transcript = transcript or panel.log(session), reply = reply })
    if #session.questions == 1 then
      present(session)
    end
    session:changed()
  end)
  return { decision = decision }
end

---@param session tenon.Session
---@param decision tenon.Decision
function M.answer(session, decision)
  local question = session.questions[1]
  if not outcomes[decision] then
    async.stop(("approve takes once or always, not %s."):format(vim.inspect(decision)))
  elseif not question then
    async.stop("no question is waiting.")
  elseif panel.shown() ~= question.transcript and decision ~= "deny" then
    return present(session)
  end
  if decision == "always" and question.approval.kind ~= "command" then
    decision = "once"
  end
  table.remove(session.questions, 1)
  question.transcript:line(outcomes[decision], "TenonMuted")
  message.info(outcomes[decision])
  panel.show(question.transcript)
  question.reply(decision)
  present(session)
  session:changed()
end

---Drops questions that no longer need an answer.
---@param session tenon.Session
---@param transcript? tenon.Transcript only those asked there
function M.withdraw(session, transcript)
  local all = session.questions
  session.questions = {}
  for _, question in ipairs(all) do
    if transcript and question.transcript ~= transcript then
      table.insert(session.questions, question)
    else
      question.reply("deny")
    end
  end
  if session.questions[1] ~= all[1] then
    present(session)
  end
  session:changed()
end

return M
