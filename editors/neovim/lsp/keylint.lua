-- For Neovim 0.11 or later. Copy to lsp/keylint.lua in your configuration, and call vim.lsp.enable("keylint").
return {
  cmd = { "keylint", "lsp" },
  filetypes = { "python", "rust", "lua", "toml" },
  root_markers = { "keylint.toml", ".git" },
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
}
