-- Colours a run of Markdown, and the code in it, inside a buffer whose other lines must stay as they are.
local M = {}

---Longer text stays plain, since it is parsed while the person waits.
local most_lines = 2000

---@param buf integer
---@param ns integer
---@param first integer rows from 0, of which `stop` is not included
---@param stop integer
function M.highlight(buf, ns, first, stop)
  if stop - first > most_lines then
    return
  end
  local source = table.concat(vim.api.nvim_buf_get_lines(buf, first, stop, false), "\n") .. "\n"
  local found, parser = pcall(vim.treesitter.get_string_parser, source, "markdown")
  if not found then
    return -- some builds of Neovim come without their parsers
  end
  parser:parse(true)
  parser:for_each_tree(function(tree, language)
    local query = vim.treesitter.query.get(language:lang(), "highlights")
    if not query then
      return
    end
    for id, node, metadata in query:iter_captures(tree:root(), source) do
      local name, top, left, bottom, right = query.captures[id], node:range()
      if name ~= "spell" and name ~= "nospell" and not vim.startswith(name, "_") then
        vim.api.nvim_buf_set_extmark(buf, ns, first + top, left, {
          end_row = first + bottom,
          end_col = right,
          hl_group = "@" .. name .. "." .. language:lang(),
          conceal = metadata.conceal --[[@as string?]],
          strict = false,
        })
      end
    end
  end)
end

return M
