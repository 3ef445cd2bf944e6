local t = require("kit")

local numbers = "one\ntwo\nthree\nfour\nfive\n"

local function review()
  t.files({ ["a.txt"] = numbers, ["b.txt"] = "b\n", ["check.sh"] = "true\n" })
  t.setup({ task = { check = "sh check.sh" } })
  t.open("a.txt")
  t.task("shout %{1+1}", t.put("a.txt", "ONE\nand a half\ntwo\nthree\nfour\nFIVE\n"), t.put("b.txt", "B\n"))
  t.tenon("review")
  t.shows(t.proposed, "ONE")
end

local function cursor_text()
  return vim.fn.getline(".")
end

t.case("keys step through the hunks and decide on them", function()
  review()
  t.equal(t.list(), "> M a.txt\n  M b.txt")
  t.has(t.winbar("review"), "✓ Passed  sh check.sh  3 hunks in 2 files  shout %{1+1}")
  t.equal({ t.current() .. "\n", vim.wo.diff, cursor_text() }, { numbers, true, "ONE" })
  for _, step in ipairs({ { "]h", "FIVE" }, { "]h", "B" }, { "[h", "FIVE" }, { "]F", "B" }, { "]h", "ONE" } }) do
    t.keys(step[1])
    t.becomes(cursor_text, step[2])
  end

  t.keys("\\a\\r") -- the second key means the hunk that the first one moves on to
  t.has(t.message("Applied 1 hunk"), "untested")
  t.message("Rejected 1 hunk")
  t.equal(t.disk("a.txt"), "ONE\nand a half\ntwo\nthree\nfour\nfive\n")
  t.equal({ t.list(), cursor_text() }, { "> M b.txt", "B" })
  t.keys("\\a")
  t.answer("Accept anyway") -- what is left was never tested without the rejected hunk
  t.message("Applied 1 hunk")
  t.equal({ t.disk("b.txt"), vim.fn.tabpagenr("$"), vim.fn.expand("%:t"), vim.wo.diff }, { "B\n", 1, "a.txt", false })
end)

t.case("the list shows and decides on whole files", function()
  review()
  t.keys("<C-w>kj")
  t.becomes(t.proposed, "B")
  t.keys("k\\a")
  t.message("Applied 2 hunks to a.txt")
  t.keys("\\q")
  t.becomes(t.list, "")
  t.has(t.status(), "1 hunk")
end)

t.case("an amended proposal is what gets accepted", function()
  review()
  t.keys("A, says I<Esc>:w<CR>")
  t.message("now the proposal")
  t.equal({ t.disk("a.txt"), vim.bo.modified }, { numbers, false })
  t.has(t.winbar("review"), "~ Not tested since")
  t.keys("GA!<Esc>\\A") -- with no :w
  t.answer("Accept anyway")
  t.message("Applied 2 hunks")
  t.equal(t.disk("a.txt"), "ONE, says I\nand a half\ntwo\nthree\nfour\nFIVE!\n")
end)

t.case("edits to a proposal that has moved on are neither lost nor forced", function()
  review()
  t.keys("A!<Esc>")
  t.script(t.replace("a.txt", "three", "THREE"), { text = "More." })
  t.tenon("reply more", "task completed")
  t.keys(":w<CR>")
  t.message("the proposal changed while you edited it")
  t.has(t.proposed(), "ONE!")
  t.keys(":e!<CR>")
  t.becomes(t.proposed, "ONE\nand a half\ntwo\nTHREE\nfour\nFIVE")
  t.equal(vim.bo.modified, false)
end)

t.case("a conflict shows both sides", function()
  review()
  t.keys("gTGA mine<Esc>gt")
  t.shows(t.current, "five mine")
  t.becomes(t.virtual, { "6+theirs:", "6+[FIVE]" })
  t.keys("]h")
  t.becomes(cursor_text, "five mine")
  t.keys("\\m")
  t.answer("theirs:")
  t.message("pending again")
  t.equal({ cursor_text(), t.virtual() }, { "FIVE", {} })
end)

t.case("new, deleted, binary and CRLF files", function()
  t.files({ ["crlf.txt"] = "a\r\nb\r\n", ["gone.txt"] = "gone\n", ["check.sh"] = "printf 'a\\0b' > blob.bin\n" })
  t.task(
    "mix",
    t.call("bash", { command = "sh check.sh" }),
    t.replace("crlf.txt", "b", "B"),
    t.call("delete", { path = "gone.txt" }),
    t.put("new.txt", "new\n")
  )
  t.tenon("review")
  t.shows(t.proposed, "binary file")
  local files = t.list():match("^  %? There is no test command[^\n]*\n(.*)")
  t.equal({ files, vim.bo.modifiable }, { "> A blob.bin\n  M crlf.txt\n  D gone.txt\n  A new.txt", false })
  t.keys("\\a")
  t.message("Applied")
  t.keys("oc<Esc>\\a")
  t.message("Applied")
  t.equal({ t.current(), t.proposed() }, { "gone", "" })
  t.keys("\\a")
  t.message("Applied")
  t.keys("A!<Esc>\\a")
  t.message("Applied")
  t.equal(vim.tbl_map(t.disk, { "blob.bin", "crlf.txt", "new.txt", "gone.txt" }), { "a\0b", "a\r\nB\r\nc\r\n", "new!\n" })
end)

t.case("deleted lines are in sight from their first", function()
  t.files({ ["a.txt"] = numbers, ["b.txt"] = numbers:rep(20) })
  t.task("cut", t.put("a.txt", "five\n"), t.call("delete", { path = "b.txt" }))
  local function top_line()
    vim.cmd.redraw()
    return vim.fn.line("w0", t.window("current"))
  end
  t.tenon("review")
  t.shows(t.current, "one")
  t.keys("l") -- the sides are brought level after a key
  t.equal(top_line(), 1)
  t.keys("]F")
  t.becomes(t.proposed, "")
  t.keys("0")
  t.equal(top_line(), 1)
end)

t.case("the sides stay level where a hunk wraps", function()
  t.files({ ["a.txt"] = "short\nsame\nlast\n" })
  t.task("lengthen", t.put("a.txt", ("long "):rep(20) .. "\nsame\nlast\n"))
  t.tenon("review")
  t.shows(t.proposed, "long")
  local function rows_to_the_end(side)
    return vim.api.nvim_win_text_height(t.window(side), {}).all
  end
  t.equal({ rows_to_the_end("current"), rows_to_the_end("proposed") }, { 5, 5 })
  vim.o.columns = 240
  t.becomes(function()
    return { rows_to_the_end("current"), rows_to_the_end("proposed") }
  end, { 3, 3 })
end)

t.case("a long message needs no press of Enter, which would swallow a key", function()
  review()
  t.keys("gT3GA unsaved<Esc>gt")
  t.shows(t.current, "unsaved")
  vim.notify = t.builtin_notify
  local function floating()
    local win = vim.iter(vim.api.nvim_list_wins()):find(function(win)
      return vim.api.nvim_win_get_config(win).relative ~= ""
    end)
    return win and t.text(vim.api.nvim_win_get_buf(win)) or ""
  end
  t.keys("\\a")
  t.answer("Accept anyway")
  t.shows(floating, "This part alone is untested. Not saved: a.txt.")
  t.has(vim.fn.execute("messages"), floating())
  t.keys("j")
  t.becomes(floating, "")
end)

t.case("closing one window closes the review", function()
  review()
  t.keys(":q<CR>")
  t.becomes(function()
    return vim.fn.tabpagenr("$")
  end, 1)
  t.tenon("review")
  t.shows(t.proposed, "ONE")
end)

t.case("no default key hides one of Neovim's", function()
  review()
  local index = t.disk(vim.env.VIMRUNTIME .. "/doc/index.txt")
  local global = vim.tbl_map(function(map)
    return map.lhs
  end, vim.api.nvim_get_keymap("n"))
  local maps = vim.api.nvim_buf_get_keymap(0, "n")
  assert(#maps > 10)
  for _, map in ipairs(maps) do
    t.equal({ map.lhs, index:find("\n|" .. map.lhs .. "|", 1, true) }, { map.lhs })
    for _, other in ipairs(global) do
      assert(not vim.startswith(other, map.lhs) and not vim.startswith(map.lhs, other), map.lhs .. " hides " .. other)
    end
  end
end)

t.case("every file stays in sight after one is accepted", function()
  t.task("four", t.put("a", "a\n"), t.put("b", "b\n"), t.put("c", "c\n"), t.put("d", "d\n"))
  t.tenon("review")
  t.shows(t.proposed, "a")
  t.keys("<C-w>kjj")
  t.becomes(t.proposed, "c")
  t.keys("\\a")
  t.message("Applied")
  vim.cmd.redraw()
  t.equal({ vim.fn.line("w0"), vim.fn.line("w$") }, { 1, vim.fn.line("$") })
  t.has(t.list(), "> A d")
end)
