-- One editing session, through Neovim's own commands. Every file has CRLF line endings, and the
-- lines that matter have a 🚀 before the position, so bytes, UTF-16 units and characters all differ.
local repository = arg[1]
local files = {
  ['.blueprint.yaml'] = 'allowedRegions: [eu-west-1, eu-west-2]\n',
  ['compose.yaml'] = 'services: {}\n',
  ['platform/Pulumi.dev.yaml'] = 'config:\n  aws:region: eu-west-1\n',
  ['platform/Pulumi.yaml'] = [[
name: platform
runtime: yaml
resources:
  key: {type: secopslog:index:EncryptionKey}
outputs: {note: 🚀, keyId: "${key.keyId}", sharedKey: "${key.arn}"}
]],
  ['app/Pulumi.dev.yaml'] = 'config: {app:note: 🚀, app:days: 45, aws:region: eu-west-1}\n',
  ['app/Pulumi.yaml'] = [[
name: app
runtime: yaml
config: {note: {default: 🚀}, days: {type: integer}}
resources:
  platform:
    type: pulumi:pulumi:StackReference
    properties: {name: "${pulumi.organization}/platform/${pulumi.stack}"}
  data: # 🚀 keep this comment
    type: secopslog:index:SecureBucket
    properties:
      bucketName: app-data
      lifecycle: {oldVersionDays: "${days}"}
      kmsKeyArn: ${platform.outputs.sharedKey}
outputs:
  summary: 🚀 ${note} ${data.bucketName} 🚀 ${days}
]],
}
for name, text in pairs(files) do
  vim.fn.mkdir(vim.fs.dirname(repository .. '/' .. name), 'p')
  vim.fn.writefile(vim.split(text:gsub('\n', '\r\n'), '\n'), repository .. '/' .. name, 'b')
end
vim.fn.chdir(repository)
local function git(...)
  local result = vim.system({ 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', ... }):wait()
  assert(result.code == 0, result.stderr)
end
git('init')
git('add', '.')
git('commit', '--message', 'base')

local patience = 60000
local function text() return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n') end
local function has(whole, part) return whole:find(part, 1, true) ~= nil end
local function await(what, done)
  if not vim.wait(patience, done, 5) then
    error(('no %s in\n%s\nwith %s'):format(what, text(), vim.json.encode(vim.diagnostic.get())), 2)
  end
end
local function same(got, want)
  if not vim.deep_equal(got, want) then
    error(('got %s, want %s'):format(vim.inspect(got), vim.inspect(want)), 2)
  end
end

local function edit(name)
  vim.cmd.edit(name)
  await('server for ' .. name, function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
end
-- Puts the cursor at the ‸ of a piece of the buffer.
local function move(piece)
  assert(vim.fn.search('\\V\\C' .. piece:gsub('‸', '\\zs'), 'cw') > 0, piece)
end
local function keys(typed) vim.api.nvim_feedkeys(vim.keycode(typed), 'ntx', false) end
-- Waits until the only diagnostic of a file says this, and underlines exactly this text.
local function marked(name, underlined, says)
  local buffer = vim.fn.bufnr(repository .. '/' .. name)
  await(('"%s" on "%s" in %s'):format(says, underlined, name), function()
    local all = vim.diagnostic.get(buffer)
    return #all == 1 and has(all[1].message, says)
      and vim.api.nvim_buf_get_text(buffer, all[1].lnum, all[1].col, all[1].end_lnum, all[1].end_col, {})[1] == underlined
  end)
end
local function clean() await('end of the diagnostics', function() return #vim.diagnostic.get() == 0 end) end
-- Returns each place that a command lists, as its file and the text that follows it.
local function places(command)
  local found
  command({ on_list = function(list) found = list.items end })
  await('list of places', function() return found ~= nil end)
  local listed = vim.tbl_map(function(item)
    return item.filename:sub(#repository + 2) .. ' ' .. item.text:sub(item.col):gsub('\r', '')
  end, found)
  table.sort(listed)
  return listed
end
-- Types, opens the completion menu and accepts its first item.
local function complete(typed)
  vim.o.completeopt = 'menuone'
  vim.api.nvim_create_autocmd('CompleteChanged', { once = true, callback = function() vim.api.nvim_input('<C-y><Esc>') end })
  local giveUp = vim.defer_fn(function() vim.api.nvim_input('<Esc>') end, patience)
  vim.api.nvim_feedkeys(vim.keycode(typed .. '<C-x><C-o>'), 'ntx!', false)
  giveUp:stop()
end

edit('app/Pulumi.yaml')
same(vim.bo.fileformat, 'dos')
local original = text()

-- A mistake shows while it is typed, and its quick fix undoes it.
move('${data.bucket‸Name}')
keys('x')
marked('app/Pulumi.yaml', '🚀 ${note} ${data.bucketame} 🚀 ${days}', 'bucketName')
vim.lsp.buf.code_action({ apply = true, context = { only = { 'quickfix' } } })
await('quick fix', function() return text() == original end)
clean()

-- An unsaved file causes a finding in another.
edit('platform/Pulumi.yaml')
move('${key.‸arn}')
keys('cwkeyId<Esc>')
marked('app/Pulumi.yaml', '${platform.outputs.sharedKey}', 'KMS key ARN')
keys('u')
clean()
edit('.blueprint.yaml')
move('eu-west-‸1')
keys('r3')
await('finding about the region', function() return has(vim.inspect(vim.diagnostic.get()), 'allowed') end)
keys('u')
clean()
edit('app/Pulumi.dev.yaml')
move('app:days: ‸45')
keys('cwsoon<Esc>')
marked('app/Pulumi.dev.yaml', 'soon', 'days')
keys('u')
clean()

-- Completion in a reference that is not closed yet: after a 🚀, and with another stack's output of the right kind first.
edit('app/Pulumi.yaml')
move('🚀 ${da‸ys}')
complete('Cy')
move('platform.outputs.‸sharedKey')
complete('C')
same(text(), original)
clean()

-- Hover, definition and references.
move('🚀 ${‸days}')
vim.lsp.buf.hover()
await('hover', function() return vim.b.lsp_floating_preview ~= nil end)
local hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, true), '\n')
assert(has(hover, 'dev') and has(hover, '45'), hover)
same(places(function(options) vim.lsp.buf.references(nil, options) end), {
  'app/Pulumi.dev.yaml days: 45, aws:region: eu-west-1}',
  'app/Pulumi.yaml days: {type: integer}}',
  'app/Pulumi.yaml days}',
  'app/Pulumi.yaml days}"}',
})
move('outputs.‸sharedKey')
same(places(vim.lsp.buf.definition), { 'platform/Pulumi.yaml sharedKey: "${key.arn}"}' })

-- Saving marks a loss, and a commit removes the mark.
move('app-‸data')
keys('cwfiles<Esc>')
vim.cmd.write()
marked('app/Pulumi.yaml', 'app-files', 'replace')
git('commit', '--all', '--message', 'another name')
vim.cmd.write()
clean()

-- A rename keeps the comment and the line endings, and loses nothing.
move('${‸data.bucketName}')
vim.lsp.buf.rename('records')
await('rename', function() return has(text(), '${records.bucketName} 🚀') end)
vim.cmd.write()
local saved = vim.fn.readblob('app/Pulumi.yaml')
assert(has(saved, '  records: # 🚀 keep this comment\r\n') and not saved:gsub('\r\n', ''):find('[\r\n]'), vim.inspect(saved))
local plan = vim.system({ 'blueprint', 'plan', 'app', '--base', 'HEAD' }):wait()
assert(plan.code == 0 and has(plan.stdout, 'records'), plan.stdout .. plan.stderr)

-- Saving marks new access.
move('‸outputs:')
vim.fn.append(vim.fn.line('.') - 1, '  shared: {type: secopslog:index:SecureBucket, properties: {writers: ["arn:aws:iam::999988887777:root"]}}')
vim.cmd.write()
marked('app/Pulumi.yaml', 'shared', '999988887777')

-- Other YAML files are left alone, and one server has done all of this.
vim.cmd.edit('compose.yaml')
edit('app/Pulumi.yaml')
same(#vim.lsp.get_clients({ bufnr = vim.fn.bufnr('compose.yaml') }), 0)
same(vim.tbl_map(function(client) return client.id end, vim.lsp.get_clients()), { 1 })
