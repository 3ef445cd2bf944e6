-- The prompt box: its mode and model, what is attached, and completion of @files and /commands.
local async = require("tenon.async")
local compose = require("tenon.compose")
local labels = require("tenon.labels")

local M = {}

---@class tenon.Prompt
---@field taskId? string unset for a new task
---@field prompt? string
---@field mode? tenon.Mode
---@field model? string
---@field context? tenon.Location[]

local next_mode = { edit = "ask", ask = "plan", plan = "edit" }

---The files, images included, that a text names with @. A backslash escapes a space.
---@param root string
---@param text string
---@return tenon.Location[]
function M.mentioned(root, text)
  local found = {}
  for name in (" " .. text):gsub("\\ ", "\1"):gmatch("%s@([^ \t\n]+)") do
    name = vim.fs.normalize((name:gsub("\1", " ")), { expand_env = false })
    local path = vim.startswith(name, "/") and name or vim.fs.joinpath(root, name)
    path = vim.iter({ path, (path:gsub("%p+$", "")) }):find(function(candidate)
      return vim.fn.filereadable(candidate) == 1
    end)
    found[#found + 1] = path and { uri = vim.uri_from_fname(path) }
  end
  return found
end

---@param location tenon.Location
---@return string
local function describe(location)
  local name, range = vim.fs.basename(vim.uri_to_fname(location.uri)), location.range
  if not range then
    return name
  end
  local first, last = range.start.line + 1, range["end"].line
  return last > first and ("%s:%d-%d"):format(name, first, last) or ("%s:%d"):format(name, first)
end

---@async
---@param session tenon.Session
---@param word string what has been typed, with its @ or /
---@return table[] items for complete()
local function candidates(session, word)
  if vim.startswith(word, "@") then
    return vim.tbl_map(function(file)
      return { word = "@" .. file.path:gsub(" ", "\\ "), abbr = file.path, equal = 1 }
    end, session:request("tenon/file/find", { query = word:sub(2) }).files)
  end
  return vim.tbl_map(function(command)
    return { word = "/" .. command.name, menu = labels.brief(command.description, 50) }
  end, session:request("tenon/command/list").commands)
end

---@return string? word the @file or the /command that ends at the cursor
local function word_being_typed()
  local before = vim.fn.getline("."):sub(1, vim.fn.col(".") - 1)
  return (" " .. before):match("%s(@%S*)$") or vim.fn.line(".") == 1 and before:match("^/%S*$") or nil
end

---@async
---@param session tenon.Session
local function complete(session)
  local word = word_being_typed()
  if not word or vim.fn.complete_info({ "selected" }).selected >= 0 or vim.v.completed_item.word == word then
    return
  end
  local items = candidates(session, word)
  if word == word_being_typed() and vim.startswith(vim.fn.mode(), "i") then
    vim.fn.complete(vim.fn.col(".") - #word, items)
  end
end

---@async
---@param session tenon.Session
---@return string name
local function choose_model(session)
  local names = vim.tbl_map(function(model)
    return model.name
  end, session:request("tenon/model/list").models)
  local another = "another…"
  local name = async.choose("Which model?", vim.list_extend(names, { another }), tostring)
  return name == another and async.input("Model: ") or name
end

---Lets the person write a prompt, and change its mode and model.
---@async
---@param session tenon.Session
---@param params tenon.Prompt
---@param send async fun(params: tenon.Prompt)
---@param task? tenon.TaskState the one that it goes to
function M.open(session, params, send, task)
  local model = task and task.model or session:request("tenon/model/list").current
  local function mode()
    return params.mode or task and task.mode or "edit"
  end
  compose.open(session, {
    name = "prompt" .. (task and "/" .. task.id or ""),
    title = function()
      return ("%s · %s · %s"):format(task and "Reply" or "New task", mode(), params.model or model)
    end,
    footer = function(text)
      local attached = vim.list_extend(vim.list_slice(params.context or {}), M.mentioned(session.root, text))
      local with = #attached > 0 and "With " .. table.concat(vim.tbl_map(describe, attached), ", ") or "@ attaches"
      return ("%s · Normal mode: <CR> send  %s mode  %s model"):format(
        with,
        labels.key("<LocalLeader>m"),
        labels.key("<LocalLeader>M")
      )
    end,
    submit = function(text)
      send(vim.tbl_extend("force", params, { prompt = text }))
    end,
    prepare = function(buf, redraw)
      vim.bo[buf].completeopt = "menuone,noselect"
      vim.api.nvim_create_autocmd({ "TextChangedI", "TextChangedP" }, {
        buffer = buf,
        callback = function()
          async.run(complete, session)
        end,
      })
      vim.keymap.set("n", "<LocalLeader>m", function()
        params.mode = next_mode[mode()]
        redraw()
      end, { buffer = buf, desc = "Tenon mode" })
      vim.keymap.set("n", "<LocalLeader>M", function()
        async.run(function()
          params.model = choose_model(session)
          redraw()
        end)
      end, { buffer = buf, desc = "Tenon model" })
    end,
  })
end

return M
