local t = require("kit")

local function health()
  vim.cmd("checkhealth tenon")
  return t.text()
end

t.case("start-up loads nothing, and each subcommand has a map, a function and help", function()
  t.equal(t.status(), "")
  t.equal(
    vim.tbl_filter(function(name)
      return name:find("^tenon%.")
    end, vim.tbl_keys(package.loaded)),
    { "tenon.config" }
  )
  t.equal(vim.fn.getcompletion("'<,'>Tenon accept f", "cmdline"), { "file" })
  local names = vim.fn.getcompletion("Tenon ", "cmdline")
  t.has(table.concat(names, " "), "accept approve ask")
  local tags = t.disk(t.given.plugin .. "/doc/tags")
  for _, name in ipairs(names) do
    t.has(vim.fn.maparg(("<Plug>(tenon-%s)"):format(name), "n"), "Tenon " .. name)
    t.equal(type(require("tenon")[name]), "function")
    t.has(tags, ":Tenon-" .. name .. "\t")
  end
  vim.fn.mkdir("doc")
  t.files({ ["doc/tenon.txt"] = t.disk(t.given.plugin .. "/doc/tenon.txt") })
  vim.cmd.helptags("doc")
  t.equal(tags, t.disk("doc/tags"))
end)

t.case("bad arguments are explained, and start nothing", function()
  t.tenon("fix it", 'there is no "fix"')
  t.tenon("accept everything", "hunk, file, all")
  t.tenon("rewind last", "number of a turn")
  require("tenon").setup({ setings = {} })
  t.message('not "setings"')
  t.equal(vim.lsp.get_clients(), {})
end)

t.case("a missing binary gives one message", function()
  require("tenon").setup({ cmd = "/no/such/tenon" })
  t.has(t.tenon("edit anything", 'can\'t find the program "/no/such/tenon"'), "make build")
  t.equal(#t.messages(), 1)
  t.has(health(), "can't find the program")
end)

t.case("a missing model gives one message, and new settings take effect", function()
  require("tenon").setup({ cmd = t.given.binary })
  t.tenon("edit anything", "model.provider")
  t.equal(#t.messages(), 1)
  t.has(health(), "no model is set")
  t.setup()
  t.has(health(), "model openai/scripted")
end)

t.case("a server that exits at once gives one message", function()
  require("tenon").setup({ cmd = { "sh", "-c", "exit 3" } })
  t.tenon("review", "exit code 3")
  t.becomes(function()
    return vim.lsp.get_clients({ _uninitialized = true })
  end, {})
  t.equal(#t.messages(), 1)
end)

t.case("a crash gives one message, and loses nothing", function()
  t.files({ ["a.txt"] = "one\n" })
  t.open("a.txt")
  require("tenon").setup({
    cmd = { "sh", "-c", 'echo $$ > ../pid; exec "$0" serve', t.given.binary },
    settings = t.given.settings,
  })
  t.task("shout", t.replace("a.txt", "one", "ONE"))
  local before = #t.messages()
  vim.uv.kill(tonumber(t.disk("../pid")), "sigkill")
  t.has(t.message("the server stopped"), ":Tenon review")
  t.becomes(vim.lsp.get_clients, {})
  t.equal({ t.virtual(), t.status(), #t.messages() }, { {}, "", before + 1 })

  t.tenon("accept", "Applied 1 hunk")
  t.equal(t.disk("a.txt"), "ONE\n")
  t.script({ text = "Still here." })
  t.tenon("reply are you there?")
  t.shows(t.panel, "Still here.")
  t.has(t.panel(), "> shout")
end)

t.case("each repository has a server of its own", function()
  t.files({ ["one/.git/HEAD"] = "", ["one/a.txt"] = "a\n", ["two/.git/HEAD"] = "", ["two/a.txt"] = "a\n" })
  t.open("one/a.txt")
  t.task("first", t.put("a.txt", "first\n"))
  t.open("two/a.txt")
  t.equal(t.status(), "")
  t.task("second", t.put("a.txt", "second\n"))
  t.tenon("accept all", "Applied 1 hunk")
  t.equal({ t.disk("one/a.txt"), t.disk("two/a.txt") }, { "a\n", "second\n" })
end)

t.case("pending hunks show after a restart, with no command", function()
  t.files({ ["a.txt"] = "one\n" })
  t.task("shout", t.replace("a.txt", "one", "ONE"))
  vim.lsp.get_clients()[1]:stop()
  vim.api.nvim_exec_autocmds("FocusGained", {}) -- a refresh that comes too late must not forget the hunks
  t.becomes(t.status, "")
  t.open("a.txt")
  t.becomes(t.virtual, { "1+[ONE]" })
end)

t.case("quitting asks while a task runs", function()
  t.script({ text = "This never ends.", hold = "for ever" })
  t.tenon("edit long job")
  t.shows(t.panel, "long job")
  local asked
  vim.fn.confirm = function(question)
    asked = question
    return 2
  end
  t.keys(":qa<CR>")
  t.has(asked, "long job")
  t.has(t.status(), "running")
  t.tenon("cancel")
  t.becomes(t.status, "")
end)
