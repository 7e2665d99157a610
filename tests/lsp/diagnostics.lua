-- Runs the commands that it is given, and prints the first diagnostics of the buffer in which they end.
vim.lsp.config("corosize", { cmd = { "corosize", "lsp" }, filetypes = { "cpp" } })
vim.lsp.enable("corosize")
vim.cmd("filetype on | " .. arg[1])
assert(vim.wait(60000, function()
  return #vim.diagnostic.get(0) > 0
end))
for _, diagnostic in ipairs(vim.diagnostic.get(0)) do
  io.stdout:write(diagnostic.message .. "\n")
end
