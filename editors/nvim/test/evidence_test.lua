local t = require("kit")

local tests = [[
import unittest
from calc import add, mul


class T(unittest.TestCase):
    def test_old(self):
        self.fail("always")

    def test_mul(self):
        self.assertEqual(mul(2, 3), 6)
]]

local function project()
  t.files({ ["calc.py"] = "def add(a, b):\n    return a + b\n\n\ndef mul(a, b):\n    return a * b\n", ["test_calc.py"] = tests })
  t.setup({ task = { check = "python3 -B -m unittest" }, shell = { allow = { "python3" } } })
end

local function stubborn_task(call)
  t.script(call, { text = "Done." }, { text = "It stays." }, { text = "It stays." }, { text = "It stays." })
  t.tenon("edit change it", "task completed")
  t.tenon("review")
end

t.case("the review leads from a broken test to its line, and an accept asks first", function()
  project()
  stubborn_task(t.replace("calc.py", "a * b", "a ** b"))
  t.shows(t.list, "✗ breaks")
  t.has(t.list(), "~ failed already")
  t.has(t.winbar("review"), "Breaks")

  t.keys("\\a")
  t.answer("Don't accept")
  t.keys("gg<C-w>kgg<CR>")
  t.becomes(function()
    return { vim.fn.expand("%:t"), vim.fn.line(".") }
  end, { "test_calc.py", 10 })
  t.has(t.disk("calc.py"), "a * b")
  t.tenon("accept all")
  t.answer("Accept anyway")
  t.message("Applied 1 hunk")
end)

t.case("a warning marks its hunk", function()
  project()
  stubborn_task(t.replace("test_calc.py", "    def test_old", '    @unittest.skip("later")\n    def test_old'))
  t.shows(t.list, "! warning")
  t.eventually(function()
    local marks = vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true, type = "virt_text" })
    t.has(marks[1][4].virt_text[1][1], "test_old")
  end)
  t.keys("gg<C-w>kgg<CR>")
  t.shows(function()
    return vim.fn.getline(".")
  end, "unittest.skip")
end)
