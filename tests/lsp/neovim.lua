-- Uses Neovim as a person would, in the folder that test_editors.py makes.

local function wait_for(what, condition)
  assert(vim.wait(120000, condition, 20), "gave up waiting for " .. what)
end

local function code_line()
  return vim.api.nvim_buf_get_lines(0, 2, 3, true)[1]
end

local function move_to(text)
  vim.api.nvim_win_set_cursor(0, { 3, code_line():find(text, 1, true) - 1 })
end

vim.cmd.edit("main.slang")
wait_for("the error", function() return #vim.diagnostic.get(0) == 1 end)
local found = vim.diagnostic.get(0)[1]
assert(code_line():sub(found.col + 1, found.end_col) == "y", vim.inspect(found))

move_to("y)")
vim.cmd.normal("rx")
wait_for("the error to go", function() return #vim.diagnostic.get(0) == 0 end)

move_to("twice")
vim.lsp.buf.rename("doubled")
wait_for("the rename", function() return code_line():find("doubled") ~= nil end)

vim.lsp.buf.code_action({ filter = function(action) return action.title == "Run f as on line 2" end, apply = true })
wait_for("the result", function()
  return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):any(function(hint)
    return hint.inlay_hint.label == "return = 42"
  end)
end)

vim.cmd.wall()
