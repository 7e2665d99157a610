-- Drives the server as a user of Neovim would. It raises an error at the first step that does not happen.
local function await(what, condition)
  local deadline = os.time() + 60
  while not condition() do
    assert(os.time() < deadline, "timed out: " .. what)
    vim.wait(20)
  end
  io.stdout:write(what .. "\n")
end

local function hints()
  return vim.tbl_map(function(shown)
    return shown.inlay_hint
  end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
end

local function has_hint(line, label)
  return vim.iter(hints()):any(function(hint)
    return hint.position.line == line and hint.label == label
  end)
end

local function has_diagnostic(words)
  return vim.iter(vim.diagnostic.get(0)):any(function(diagnostic)
    return diagnostic.message:find(words, 1, true) ~= nil
  end)
end

vim.lsp.config("corosize", { cmd = { "corosize", "lsp" }, filetypes = { "cpp" } })
vim.lsp.enable("corosize")
vim.lsp.inlay_hint.enable()
vim.cmd("filetype on | edit a.cpp")
local small, large = tonumber(arg[1]), tonumber(arg[2])
await("hint", function()
  return has_hint(2, small .. " B")
end)
for _, hint in ipairs(hints()) do
  local before = vim.api.nvim_buf_get_text(0, hint.position.line, 0, hint.position.line, hint.position.character, {})[1]
  assert(tonumber(hint.label:match("%d+")) <= small, "a hint is larger than the frame")
  assert(before:match("serve%(%)$") or before:match("co_await$"), "a hint stands after: " .. before)
end

vim.cmd("%s/\\[64\\]/[4096]/")
await("diagnostic", function()
  return has_diagnostic(large .. " B") and has_hint(2, ("%d B (+%d)"):format(large, large - small))
end)
local client = vim.lsp.get_clients()[1]
local function ask(method, line, character)
  local position = { line = line, character = character }
  local parameters = {
    textDocument = { uri = vim.uri_from_bufnr(0) },
    position = position,
    range = { start = position, ["end"] = position },
    context = { diagnostics = {} },
  }
  return client:request_sync(method, parameters, 10000, 0).result
end
assert(ask("textDocument/hover", 4, 14).contents.value:find("buffer takes 4096 B", 1, true))

vim.api.nvim_buf_set_lines(0, 2, 2, false, { "this is no C++" })
await("old", function()
  return has_diagnostic("(old)") and has_hint(3, ("%d B (+%d) (old)"):format(large, large - small))
end)
assert(#ask("textDocument/codeAction", 3, 0) == 0)
vim.api.nvim_buf_set_lines(0, 2, 3, false, {})

local action
await("action", function()
  action = ask("textDocument/codeAction", 2, 0)[1]
  return action ~= nil
end)
assert(action.title:find("^Safe: "))
vim.lsp.util.apply_workspace_edit(action.edit, client.offset_encoding)
await("clear", function()
  return #vim.diagnostic.get(0) == 0
end)

local source = vim.api.nvim_get_current_buf()
vim.cmd("split task.hpp | %s/struct promise_type {/& char pad[500];/")
await("promise", function()
  return has_diagnostic("pad") and #vim.diagnostic.get(source) == 1
end)
vim.api.nvim_buf_set_lines(source, 2, 2, false, { "this is no C++" })
await("includer", function()
  return has_diagnostic("(old)") and has_diagnostic("a.cpp:3")
end)
vim.api.nvim_buf_set_lines(source, 2, 3, false, {})
vim.cmd("undo | quit")

vim.fn.system("sed -i s/-O2/-O1/ corosize-baseline.json")
await("another build", function()
  return has_diagnostic("not compared with the baseline") and #hints() > 0 and not hints()[1].label:find("%(")
end)

vim.fn.writefile({ "rules: {unknown: true}" }, ".corosize.yaml")
await("configuration", function()
  return has_diagnostic(".corosize.yaml")
end)
vim.cmd("write fixed.cpp")
client:request_sync("shutdown", nil, 10000, 0)
local late = client:request_sync("textDocument/hover", vim.lsp.util.make_position_params(0, "utf-16"), 10000, 0)
assert(late.err.code == vim.lsp.protocol.ErrorCodes.InvalidRequest)
