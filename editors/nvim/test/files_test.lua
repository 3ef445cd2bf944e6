local t = require("kit")

t.case("a rename across 40 files", function()
  local names = {}
  for n = 1, 40 do
    names[n] = ("src/f%02d.txt"):format(n)
    t.files({ [names[n]] = "call oldName()\n" })
    if n % 2 == 0 then
      t.open(names[n])
    end
  end
  t.files({ ["check.sh"] = "for f in src/*; do echo 'call newName()' > $f; done\n" })
  t.task("rename", t.call("bash", { command = "sh check.sh" }))
  t.tenon("review")
  t.shows(t.list, "src/f40.txt")
  t.has(t.winbar("review"), "40 hunks in 40 files")
  t.keys("\\<CR>")
  t.message("Applied 40 hunks")
  t.equal(vim.tbl_map(t.disk, names), vim.fn["repeat"]({ "call newName()\n" }, 40))
  t.equal({ vim.fn.execute("ls +"), vim.fn.tabpagenr("$") }, { "", 1 })
  t.equal(vim.fn.bufexists(names[1]), 0)
  t.tenon("undo", "Undid 40 hunks")
  t.equal(vim.tbl_map(t.disk, names), vim.fn["repeat"]({ "call oldName()\n" }, 40))
end)

t.case("new and deleted files", function()
  t.files({ ["open.txt"] = "open\n", ["closed.txt"] = "closed\n" })
  t.open("sub/unwritten.txt")
  local doomed = t.open("open.txt")
  t.task(
    "tidy",
    t.put("deep/new.txt", "new\n"),
    t.put("sub/unwritten.txt", "written\n"),
    t.call("delete", { path = "open.txt" }),
    t.call("delete", { path = "closed.txt" })
  )
  local windows = vim.api.nvim_list_wins()
  t.equal(t.disk("deep/new.txt"), nil)
  t.tenon("accept all", "Applied")
  t.equal({ t.disk("deep/new.txt"), t.disk("sub/unwritten.txt") }, { "new\n", "written\n" })
  t.equal(vim.fn.glob("*.txt"), "")
  t.equal({ vim.api.nvim_buf_is_valid(doomed), vim.api.nvim_list_wins() }, { false, windows })

  t.open("deep/new.txt")
  t.tenon("undo", "Undid")
  t.equal({ t.disk("open.txt"), t.disk("closed.txt"), t.disk("deep/new.txt") }, { "open\n", "closed\n" })
end)

t.case("empty, CRLF and other forms keep their bytes", function()
  local forms = {
    ["empty.txt"] = { "", "filled\n", "filled\n" },
    ["blank.txt"] = { "", "\n", "\n" },
    ["emptied.txt"] = { "full\n", "", "" },
    ["crlf.txt"] = { "a\r\nb\r\n", "a\nB\nc\n", "a\r\nB\r\nc\r\n" },
    ["mixed.txt"] = { "a\r\nb\nc\r\n", "a\nB\nc\n", "a\r\nB\nc\r\n" },
    ["bom.txt"] = { "\239\187\191é 😀\n", "è 😁\n", "\239\187\191è 😁\n" },
    ["unended.txt"] = { "a\nb", "a\nb\nc", "a\nb\nc" },
    ["gains.txt"] = { "a", "a\n", "a\n" },
    ["loses.txt"] = { "a\n", "a", "a" },
    ["odd #1 [x] 100%.txt"] = { "a\n", "a\nb\n", "a\nb\n" },
  }
  local calls = {}
  for name, form in pairs(forms) do
    t.files({ [name] = form[1] })
    t.open(name)
    table.insert(calls, t.put(name, form[2]))
  end
  t.task("change them", unpack(calls))
  t.tenon("accept all", "Applied")
  for name, form in pairs(forms) do
    t.equal({ name, t.disk(name) }, { name, form[3] })
  end
  t.tenon("undo", "Undid")
  for name, form in pairs(forms) do
    t.equal({ name, t.disk(name) }, { name, form[1] })
  end
end)

t.case("a moved file takes its buffer along", function()
  t.files({ ["a.txt"] = "one\ntwo\n", ["b.txt"] = "saved\n" })
  local unsaved = t.open("b.txt")
  t.keys("ounsaved<Esc>")
  local saved = t.open("a.txt")
  t.task(
    "move",
    t.replace("a.txt", "two", "TWO"),
    t.call("move", { path = "a.txt", to = "sub/c.txt" }),
    t.call("move", { path = "b.txt", to = "d.txt" })
  )
  t.has(t.tenon("accept all", "Applied"), "Not saved: d.txt")
  t.equal({ vim.fn.fnamemodify(vim.fn.bufname(saved), ":."), t.disk("sub/c.txt") }, { "sub/c.txt", "one\nTWO\n" })
  t.equal({ vim.fn.glob("*.txt"), t.disk("d.txt"), t.text(unsaved) }, { "d.txt", "saved\n", "saved\nunsaved" })
  t.open("d.txt")
  vim.cmd.write()
  t.equal(t.disk("d.txt"), "saved\nunsaved\n")
  t.tenon("undo", "Undid")
  t.equal({ t.disk("a.txt"), t.disk("b.txt"), t.disk("sub/c.txt") }, { "one\ntwo\n", "saved\nunsaved\n" })
end)

t.case("a file opened later shows its hunks, and a reload keeps them", function()
  t.files({ ["a.txt"] = "one\ntwo\n" })
  t.task("shout", t.replace("a.txt", "two", "TWO"))
  t.tenon("next")
  t.equal({ vim.fn.expand("%:t"), vim.fn.line("."), t.virtual() }, { "a.txt", 2, { "2+[TWO]" } })
  t.files({ ["a.txt"] = "zero\none\ntwo\n" })
  vim.cmd.edit()
  t.becomes(t.virtual, { "3+[TWO]" })
  t.keys("G")
  t.tenon("accept", "Applied")
  t.equal(t.disk("a.txt"), "zero\none\nTWO\n")
end)

t.case("a long proposed line wraps to its window", function()
  t.files({ ["a.txt"] = "short\n" })
  t.open("a.txt")
  t.task("lengthen", t.replace("a.txt", "short", "short " .. ("世"):rep(45)))
  t.equal(t.virtual(), { "1+short[ " .. ("世"):rep(37) .. "]", "1+[" .. ("世"):rep(8) .. "]" })
  t.tenon("review")
  t.shows(t.proposed, "世")
  t.equal(vim.wo.wrap, true)
end)

t.case("a verdict that has no room beside its line gets a row of its own", function()
  local long = ("word "):rep(14)
  t.files({ ["a.txt"] = long .. "end\n" })
  t.open("a.txt")
  t.task("shout", t.replace("a.txt", "end", "END"))
  t.equal(t.virtual(), { "1+" .. long .. "[END]", "1+? Not tested" })
end)

t.case("grep sees unsaved text under each buffer's present name", function()
  t.files({ ["a.txt"] = "hay\n", ["b.go"] = "package b\n\nfunc Find() { needle() }\n" })
  t.open("a.txt")
  t.tenon("grep nothing", "nothing matches")
  t.keys("oneedle<Esc>:file c.txt<CR>")
  t.tenon("grep need[l]e")
  t.becomes(t.quickfix, { "b.go:3 [Find] func Find() { needle() }", "c.txt:2 needle" })
  t.tenon("grep (", "(")
end)

t.case("any text can be made from any other", function()
  local text = require("tenon.text")
  local pieces = { "a", "b", "é", "è", "😀", "😁", " ", "\n", "\n", "\n" }
  local function random_text(line_end)
    local parts = { "x" }
    for n = 2, math.random(30) do
      parts[n] = pieces[math.random(#pieces)]
    end
    return (table.concat(parts):gsub("\n", line_end))
  end
  math.randomseed(1)
  for fileformat, line_end in vim.spairs({ unix = "\n", dos = "\r\n" }) do
    vim.bo.fileformat = fileformat
    for _ = 1, 500 do
      local lines, wanted = t.text(), random_text(line_end)
      text.replace(vim.api.nvim_get_current_buf(), wanted)
      t.equal(text.of(0), wanted)
      if t.text() ~= lines then
        vim.cmd("silent undo")
        t.equal(t.text(), lines)
        vim.cmd("silent redo")
      end
    end
  end
end)
