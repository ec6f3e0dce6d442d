-- A short editing session, run by neovim.rs in a scratch project. Its argument is the folder of the shipped settings.
local GIVE_UP_AFTER_MS = 120000

local function await(what, condition)
  assert(vim.wait(GIVE_UP_AFTER_MS, condition, 20), "never happened: " .. what)
end

local function open(path)
  vim.cmd.edit(path)
  await("attaching to " .. path, function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "keylint" }) == 1
  end)
  return vim.api.nvim_get_current_buf()
end

local function leak_in(buffer)
  return vim.iter(vim.diagnostic.get(buffer)):find(function(diagnostic)
    return diagnostic.code == "missing-ttl"
  end)
end

vim.opt.runtimepath:append(arg[1])
vim.cmd("filetype on")
vim.lsp.enable("keylint")

local app = open("app.py")
await("the warning", function()
  return leak_in(app) ~= nil
end)
assert(leak_in(app).lnum == 6 and leak_in(app).col == 7, vim.inspect(leak_in(app)))
await("the inlay hint", function()
  local hint = vim.lsp.inlay_hint.get({ bufnr = app })[1]
  return hint ~= nil and hint.inlay_hint.label:find("B/key") ~= nil
end)

vim.fn.search("session:")
vim.lsp.buf.hover()
await("the hover", function()
  local window = vim.b[app].lsp_floating_preview
  return window ~= nil and vim.fn.getbufoneline(vim.fn.winbufnr(window), 1) == "`session:{token}` (string)"
end)

local touch = open("touch.py")
vim.api.nvim_buf_set_lines(touch, 6, 7, true, { '    print("😀"); db.expire(f"session:{sid}", 60)' })
await("an unsaved EXPIRE clearing the warning in the other buffer", function()
  return leak_in(app) == nil
end)
vim.cmd("silent undo")
await("the warning coming back", function()
  return leak_in(app) ~= nil
end)

open("app.py")
vim.fn.search("session:")
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return vim.startswith(action.title, "Suppress missing-ttl")
  end,
})
await("the suppression", function()
  return leak_in(app) == nil and vim.fn.search([[keylint: ignore\[missing-ttl]], "n") == 7
end)

io.stdout:write("every step passed\n")
