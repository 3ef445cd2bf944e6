local t = require("kit")

local numbers = "one\ntwo\nthree\nfour\nfive\n"

local function shout_at_both_ends()
  t.files({
    ["a.txt"] = numbers,
    ["a.c"] = "",
    ["check.sh"] = 'grep -q ONE a.txt && grep -q FIVE a.txt || { echo "a.c:5: error: too quiet"; exit 1; }\n',
  })
  t.setup({ task = { check = "sh check.sh" } })
  t.open("a.txt")
  t.task("shout", t.put("a.txt", "ONE\ntwo\nthree\nfour\nFIVE\n"))
end

t.case("a partial accept says that it is untested, and undo saves", function()
  shout_at_both_ends()
  t.has(t.status(), "passed")
  t.keys("3G")
  t.tenon("accept", "no hunk is under the cursor")
  t.keys("<Plug>(tenon-next)")
  t.has(t.tenon("accept", "Applied 1 hunk"), "untested")
  t.equal({ t.disk("a.txt"), t.virtual() }, { "one\ntwo\nthree\nfour\nFIVE\n", { "1+[ONE]" } })

  t.tenon("undo", "Undid 1 hunk")
  t.equal({ t.disk("a.txt"), vim.bo.modified }, { numbers, false })
  t.equal(t.virtual(), { "1+[ONE]", "5+[FIVE]" })
  t.tenon("undo", "no accept to undo")
end)

t.case("verify fills the quickfix list, and typing makes a pass stale", function()
  shout_at_both_ends()
  t.tenon("verify hunk", "✗ failed for this hunk alone")
  t.equal(t.quickfix(), { "a.c:5 too quiet" })
  t.tenon("verify", "✓ passed for the change: sh check.sh")
  t.equal(t.quickfix(), {})
  t.has(t.status(), "✓ passed")
  t.keys("3GAx<Esc>")
  t.shows(t.status, "~ stale: sh check.sh")
  t.equal(t.disk("a.txt"), numbers)
end)

t.case("a verify can be cancelled", function()
  t.files({ ["a.txt"] = numbers, ["check.sh"] = "sleep 600\n" })
  t.task("shout", t.replace("a.txt", "one", "ONE"))
  t.tenon("verify sh check.sh")
  t.shows(t.status, "running")
  t.tenon("cancel", "cancelled")
  t.equal(t.status():find("running"), nil)
  t.tenon("accept all", "Applied 1 hunk")
end)

local function conflict()
  t.files({ ["a.txt"] = numbers })
  t.open("a.txt")
  t.task("shout", t.replace("a.txt", "two", "TWO"))
  t.keys("2GA mine<Esc>")
  t.shows(t.status, "1 conflict")
  t.tenon("accept all", "conflict")
  t.equal(vim.fn.getline(2), "two mine")
  t.tenon("accept")
end

t.case("a conflict, and mine", function()
  conflict()
  t.equal(#t.answer("mine:"), 3)
  t.message("Rejected 1 hunk")
  t.equal({ vim.fn.getline(2), t.status() }, { "two mine", "" })
end)

t.case("a conflict, and theirs", function()
  conflict()
  t.answer("theirs:")
  t.message("pending again")
  t.tenon("accept", "Applied 1 hunk")
  t.equal(vim.fn.getline(2), "TWO")
end)

t.case("a conflict, and redo", function()
  conflict()
  t.script(t.replace("a.txt", "two mine", "TWO mine"), { text = "Redone." })
  t.answer("redo:")
  t.message("task completed")
  t.has(t.model_saw(), "a.txt at line 2")
  t.tenon("accept", "Applied 1 hunk")
  t.equal(vim.fn.getline(2), "TWO mine")
end)

t.case("an accept is one undo step, and keeps the cursor, marks and folds", function()
  local before = "head\nlet x = 1 + tail\ngone\nkeep\nfold a\nfold b\nlast\n"
  t.files({ ["a.txt"] = before })
  t.open("a.txt")
  t.task("edit", t.put("a.txt", "new\nhead\nlet total = 1 + tail\nkeep\nfold a!\nfold b!\nlast\nmore\n"))
  t.keys("5GzfjGmc3Gmb2GmaftA<Esc>b")
  t.tenon("accept file", "Applied")
  t.equal({ vim.fn.line("."), vim.fn.expand("<cword>") }, { 3, "tail" })
  t.equal({ vim.fn.line("'a"), vim.fn.line("'b"), vim.fn.line("'c") }, { 3, 4, 7 })
  t.equal({ vim.fn.foldclosed(5), vim.fn.foldclosedend(5) }, { 5, 6 })
  t.keys("u")
  t.equal(t.text() .. "\n", before)
end)

t.case("the save runs no formatter", function()
  t.files({ ["a.txt"] = "body\n" })
  t.open("a.txt")
  vim.api.nvim_create_autocmd({ "BufWritePre", "BufWritePost" }, { command = "silent g/^import/d" })
  t.task("import", t.put("a.txt", "import os\nbody\n"))
  t.equal(t.virtual(), { "0+import os" })
  t.tenon("accept", "Applied 1 hunk")
  t.equal({ t.disk("a.txt"), t.text(), vim.bo.modified }, { "import os\nbody\n", "import os\nbody", false })
  vim.cmd.write()
  t.equal(t.disk("a.txt"), "body\n")
end)

t.case("a buffer that can't change stops the whole accept", function()
  t.files({ ["a.txt"] = "a\n", ["b.txt"] = "b\n", ["c.txt"] = "c\n" })
  local a, b = t.open("a.txt"), t.open("b.txt")
  t.task("shout", t.put("a.txt", "A\n"), t.put("b.txt", "B\n"), t.put("c.txt", "C\n"))
  vim.bo[b].modifiable = false
  t.tenon("accept all", "b.txt has 'modifiable' off")
  t.equal({ t.text(a), t.disk("a.txt"), t.disk("c.txt") }, { "a", "a\n", "c\n" })
end)

t.case("typing that crosses an accept is never overwritten", function()
  t.files({ ["a.txt"] = "a\n", ["b.txt"] = "b\n" })
  local a, b = t.open("a.txt"), t.open("b.txt")
  t.task("shout", t.put("a.txt", "A\n"), t.put("b.txt", "B\n"))
  local handlers = vim.lsp.get_clients({ name = "tenon" })[1].handlers
  local apply = handlers["workspace/applyEdit"]
  handlers["workspace/applyEdit"] = function(...)
    handlers["workspace/applyEdit"] = apply
    vim.api.nvim_buf_set_lines(b, 0, 0, true, { "typed" })
    return apply(...)
  end
  t.tenon("accept all", "b.txt changed at the same moment")
  t.equal({ t.text(a), t.text(b) }, { "a", "typed\nb" })
  t.tenon("accept all", "Applied 2 hunks")
  t.equal({ t.disk("a.txt"), t.text(b) }, { "A\n", "typed\nB" })
end)
