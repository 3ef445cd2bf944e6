// A first use of the extension, in order: each case goes on from the one before.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { cart, files, markup, poem, prices } from './support/files';
import { replacing, type Reply } from './support/model';
import { inOneWindow } from './support/session';
import { eventually, gone, shown } from './support/workbench';

// The copy shadow, which some machines fall back to, would ask about these.
const settings = { 'tenon.task.check': 'sh check.sh', 'tenon.shell.allow': ['sh check.sh', 'sh slow.sh'] };
const { session, step } = inOneWindow({ files, settings, isFirstUse: true });
const { model, codeServer } = session;

step('the extension is off until the workspace is trusted', async (ui) => {
  await ui.open('cart.py');
  await ui.status('Restricted Mode').waitFor();
  assert.equal(await ui.page.getByRole('tab', { name: 'Tenon' }).count(), 0);
  await ui.trust();
  await ui.page.getByRole('tab', { name: 'Tenon' }).waitFor();
});

step('the first prompt, on an unsaved file, starts the server and asks for a model', async (ui) => {
  await ui.open('cart.py');
  await ui.typeAfter(ui.editor('cart.py'), 'def total', '  # unsaved');
  assert.deepEqual(await codeServer.tenonServers(), []);

  // The first reply answers the trial of the model that was just chosen.
  model.script(
    { calls: [['list_dir', { path: '.' }]] },
    {
      say: 'I will **check the price** and round the `total`.',
      ...replacing(
        'cart.py',
        ['        self.items.append', '        assert price > 0\n        self.items.append'],
        ['sum(self.items)', 'round(sum(self.items), 2)'],
      ),
    },
  );
  await ui.press('Shift+Home');
  await ui.press('Control+Alt+k');
  await shown(ui.page, '.review-widget .monaco-editor.focused').waitFor();
  await ui.press('Escape');
  await gone(shown(ui.page, '.review-widget'));
  await ui.focused('cart.py').waitFor();
  await ui.press('Control+Alt+k');
  await shown(ui.page, '.review-widget .monaco-editor.focused').waitFor();
  await ui.insert('Tidy the cart');
  await shown(ui.page, '.review-widget .monaco-button:not(.disabled)', 'Edit').waitFor();
  await ui.screenshot('prompt');
  await ui.press('Control+Enter');

  // Escape says nothing, and the prompt waits in the Task view.
  await ui.pickRow('Another server').waitFor();
  await ui.screenshot('model');
  await ui.press('Escape');
  await eventually(async () => assert.equal(await ui.box.inputValue(), 'Tidy the cart'));
  assert.equal(await ui.page.locator('.notification-toast .codicon-error').count(), 0);
  await ui.box.press('Enter');
  await ui.pick('Another server');
  await ui.answer('base URL', model.url);
  await ui.answer("model's name", '');
  await ui.answer('Which model', 'scripted');
  await ui.answer('API key', 'made-up-key');
  await ui.turnEnds();

  assert.match(model.lastRequest, /def total\(self\): {2}# unsaved/);
  assert.equal(model.requests.at(-1)?.authorization, 'Bearer made-up-key');
  const settings = readFileSync(codeServer.settingsFile('Machine'), 'utf8');
  assert.match(settings, /scripted/);
  assert.doesNotMatch(settings, /made-up-key/);
  await shown(ui.task, '.markdown strong', 'check the price').waitFor();
  await shown(ui.task, '.usage', '16K tokens').waitFor();
  assert.equal((await codeServer.tenonServers()).length, 1);
});

step('the diff shows a tested change while the file stays as it was', async (ui) => {
  await ui.status('Passed').waitFor();
  await ui.task.getByRole('button', { name: 'Review' }).click();
  await ui.line(ui.editor('cart.py', 'proposed'), 'round(sum(self.items), 2)').waitFor();
  await ui.line(ui.editor('cart.py', 'current'), '# unsaved').waitFor();
  await ui.lens(ui.editor('cart.py', 'proposed'), 'Accept').waitFor();
  await ui.screenshot('review');
  assert.equal(session.onDisk('shop/cart.py'), cart);
});

step('one hunk is accepted, another rejected, and the accept undone', async (ui) => {
  await ui.lens(ui.editor('cart.py', 'proposed'), 'Accept').click();
  await ui.status('This part alone is untested').waitFor();
  await ui.line(ui.editor('cart.py', 'current'), 'assert price > 0').waitFor();
  await ui.line(ui.editor('cart.py', 'proposed'), 'round(sum').click({ position: { x: 4, y: 8 } });
  await ui.press('Control+Alt+n');
  await gone(ui.tab('Review: Tidy the cart'));

  const editor = ui.editor('cart.py');
  await ui.line(editor, 'assert price > 0').waitFor();
  await ui.line(editor, 'return sum(self.items)').waitFor();
  await ui.unsavedTab('cart.py').waitFor();
  assert.equal(session.onDisk('shop/cart.py'), cart);

  await ui.command('Tenon: Undo Accept');
  await gone(ui.line(editor, 'assert price > 0'));
  await ui.line(editor, '# unsaved').waitFor();
  await ui.onRow('Cart.add', 'Reject', () => gone(ui.row('Cart.add')));
});

step('an approval shows the command, place and reason, and is obeyed', async (ui) => {
  const touch = (name: string): Reply => ({ calls: [['bash', { command: `touch ${name}`, live: true }]] });
  const answer = (name: string, label: string): Promise<void> =>
    shown(ui.task, '.question', `touch ${name}`).getByRole('button', { name: label }).click();
  model.script(touch('denied'), touch('once'), touch('always'), touch('always'));
  // The workspace's own settings allow touch, which must count for nothing.
  await ui.start('Edit', 'Leave some marks');
  await shown(ui.task, '.question', /touch denied.*Where.*your real files.*Why.+Leave some marks/s).waitFor();
  await ui.status('Tenon needs approval').waitFor();
  await ui.screenshot('approval');
  await answer('denied', 'Deny');
  // The second half of a double click that began on the question before.
  await shown(ui.task, '.question', 'touch once')
    .getByRole('button', { name: 'Deny' })
    .dispatchEvent('click', { detail: 2 });
  await answer('once', 'Allow Once');
  await answer('always', 'Always');
  await ui.turnEnds();
  assert.throws(() => session.onDisk('shop/denied'), /ENOENT/);
  assert.deepEqual([session.onDisk('shop/once'), session.onDisk('shop/always')], ['', '']);
});

step("markup in an answer and in a command's output is displayed, not run", async (ui) => {
  const image = `${model.url}/pixel.png`;
  model.script(
    { calls: [['bash', { command: 'cat markup.html' }]] },
    {
      say: `${markup}\n\n![pixel](${image}) [quit](command:workbench.action.closeWindow) [script](javascript:alert(1)) <command:tenon.acceptAll>`,
    },
  );
  await ui.start('Ask', 'What does <b>this</b> hold?');
  await ui.turnEnds();
  await shown(ui.task, 'summary', 'cat markup.html').click();
  await shown(ui.task, '.output', markup).waitFor();
  await shown(ui.task, '.markdown', markup).waitFor();
  await shown(
    ui.task,
    '.markdown',
    '[quit](command:workbench.action.closeWindow) [script](javascript:alert(1))',
  ).waitFor();
  await ui.screenshot('markup');

  assert.equal(await ui.task.locator('main').locator('img, script, b').count(), 0);
  assert.deepEqual(await ui.task.locator('a').evaluateAll((links) => links.map((link) => link.getAttribute('href'))), [
    image,
  ]);
  assert.equal(await ui.task.locator('body').getAttribute('data-ran'), null);
});

step('an accept saves a clean file without formatting it, and is one undo step', async (ui) => {
  await ui.open('prices.json');
  await session.propose(
    'Raise prices',
    replacing('prices.json', ['"apple":1', '"apple":10'], ['"kiwi":3', '"kiwi":30']),
  );
  await ui.onRow('"apple":10', 'Accept', () => session.becomes('shop/prices.json', prices.replace(':1', ':10')));
  await ui.notified('Applied 1 hunk');
  await ui.onRow('Raise prices', 'Undo Accept', () => session.becomes('shop/prices.json', prices));
  await ui.notified('Undid 1 hunk');

  await ui.row('"apple":10').waitFor();
  await ui.command('Tenon: Review Changes');
  await ui.line(ui.editor('prices.json', 'proposed'), '"kiwi":30').waitFor();
  await ui.page.locator('.editor-actions').getByRole('button', { name: 'Accept All' }).click();
  await session.becomes('shop/prices.json', prices.replace(':1', ':10').replace(':3', ':30'));
  await ui.notified('Applied 2 hunks');
  await gone(ui.tab('Review: Raise prices'));

  await ui.open('prices.json');
  const editor = ui.editor('prices.json');
  await ui.press('Control+z');
  await ui.line(editor, '"apple":1,').waitFor();
  await ui.line(editor, '"kiwi":3,').waitFor();
  // An ordinary save does format, so the checks above could have failed.
  await eventually(async () => {
    await ui.press('Control+s');
    assert.match(session.onDisk('shop/prices.json'), /^ +"apple": 1,$/m);
  });
  await ui.row('"apple": 10').waitFor();
  await ui.rejectAll('Raise prices');
});

step('edits to the proposed side are what gets accepted', async (ui) => {
  await session.propose('Shout', replacing('amend.txt', ['two', 'TWO']));
  await ui.openRow('TWO', ui.editor('amend.txt', 'proposed'));
  await ui.typeAfter(ui.editor('amend.txt', 'proposed'), 'TWO', ' and a half');
  await ui.unsavedTab('amend.txt').waitFor();
  await ui.page.locator('.editor-actions').getByRole('button', { name: 'Accept File' }).click();
  await ui.confirm('Accept Anyway');
  await session.becomes('shop/amend.txt', poem.replace('two', 'TWO and a half'));
  await ui.notified('Applied 1 hunk to amend.txt');
  await gone(ui.tab('amend.txt (Proposed)'));
});

step('the keys take the hunk that the cursor is seen on, though unsaved edits have moved the others', async (ui) => {
  await session.propose('Restock', replacing('stock.json', ['"apple":1', '"apple":10'], ['"kiwi":3', '"kiwi":30']));
  await ui.task.getByRole('button', { name: 'Review' }).click();
  const proposal = ui.editor('stock.json', 'proposed');
  await ui.typeAfter(proposal, '"apple":10', '\n"date":5,');
  await ui.typeAfter(proposal, '"date":5', '\n"elder":6,');
  await ui.press('Control+Alt+y');
  await ui.confirm('Accept Anyway');
  await ui.status('Applied 1 hunk to stock.json').waitFor();
  assert.match(session.onDisk('shop/stock.json'), /^{\n"apple":10,\s+"date":5,\s+"elder":6,\n"fig":2,\n"kiwi":3,/);

  // A rejected proposal leaves no unsaved tab behind.
  await ui.typeAfter(proposal, '"kiwi":30', '"lime":7,');
  await ui.onRow('Restock', 'Reject', () => gone(ui.tab('Review: Restock')));
  await gone(ui.tab('stock.json'));
});

step('previews follow typing, and a conflict offers mine, theirs or redo', async (ui) => {
  await ui.open('conflict.txt');
  await session.propose(
    'Count in French',
    replacing('conflict.txt', ['one', 'un'], ['three', 'trois'], ['five', 'cinq']),
  );
  await ui.openRow('trois', ui.line(ui.editor('conflict.txt', 'proposed'), 'trois'));
  await ui.tab('conflict.txt').filter({ hasNotText: 'Proposed' }).click();
  for (const word of ['one', 'three', 'five']) await ui.typeAfter(ui.editor('conflict.txt'), word, ` (my ${word})`);
  await shown(ui.task, '.change', '3 conflicts').waitFor();
  await ui.lens(ui.editor('conflict.txt'), 'Keep Mine').waitFor();
  await ui.screenshot('conflict');

  await ui.onRow('Line 1', 'Resolve Conflict', () => ui.pick('Keep Mine'));
  await gone(ui.row('Line 1'));
  await ui.onRow('Line 3', 'Resolve Conflict', () => ui.pick('Take Theirs'));
  await ui.row('trois').waitFor();
  model.script({ calls: [['view', { path: 'conflict.txt' }]] }, replacing('conflict.txt', ['five (my', 'cinq (my']));
  await ui.onRow('Line 5', 'Resolve Conflict', () => ui.pick('Redo'));
  await ui.turnEnds(2);

  await ui.openRow('trois', ui.editor('conflict.txt', 'proposed'));
  for (const line of ['one (my one)', 'trois', 'cinq (my five)'])
    await ui.line(ui.editor('conflict.txt', 'proposed'), line).waitFor();
  await ui.rejectAll('Count in French');
});

step('a failure leads to its line, and chosen hunks can be verified alone', async (ui) => {
  await session.propose('Break it', replacing('verify.c', ['one', 'fine'], ['four', 'WRONG']));
  await ui.status('Breaks verify.c').click();
  await shown(ui.page, '.monaco-editor[data-uri^="tenon-page"] .view-line', 'a wrong word').waitFor();
  await ui.screenshot('failure');
  await ui.openRow('a wrong word', ui.line(ui.editor('verify.c', 'proposed'), 'WRONG'));
  await ui.status('Ln 4,').waitFor();

  await ui.lens(ui.editor('verify.c', 'proposed'), 'Verify').click();
  await ui.notified('With 1 hunk alone: Passed');
  await ui.row('Breaks verify.c').waitFor();
  await ui.rejectAll('Break it');
});

step('a task streams, stops, takes a follow-up and rewinds', async (ui) => {
  await ui.open('rewind.txt');
  await session.propose('Start the count', replacing('rewind.txt', ['one', 'first']));
  model.script(replacing('rewind.txt', ['five', 'fifth']), {
    calls: [['bash', { command: 'sh slow.sh', timeout_s: 600 }]],
  });
  await ui.prompt('Go on');
  await shown(ui.task, '.output', 'still going').waitFor();
  await ui.row('fifth').waitFor();
  await ui.screenshot('running');
  await ui.task.getByRole('button', { name: 'Stop' }).click();
  await ui.turnEnds(2);

  await ui.task.getByRole('button', { name: 'Rewind to the end of turn 1' }).click();
  await ui.confirm('Rewind');
  await gone(ui.row('fifth'));
  await gone(shown(ui.task, '.prompt', 'Go on'));
  await ui.row('first').waitFor();

  model.script({ say: 'Half of an answer', until: new Promise(() => undefined) });
  await ui.prompt('Say more');
  await shown(ui.task, '.running .markdown', 'Half of an answer').waitFor();
});

step('after a crash the server is back with its pending changes', async (ui) => {
  const [crashed] = await codeServer.tenonServers();
  assert.ok(crashed);
  process.kill(crashed, 'SIGKILL');
  await ui.task.locator('main:not(.running)').waitFor();
  await ui.row('first').waitFor();
  const servers = await codeServer.tenonServers();
  assert.equal(servers.length, 1);
  assert.notEqual(servers[0], crashed);
});

step('each folder has its own server, and several tasks are under review at once', async (ui) => {
  await ui.open('post.txt');
  await session.propose('Add a draft', {
    calls: [
      ['write_file', { path: 'drafts/new.txt', content: 'draft\n' }],
      ['delete', { path: 'post.txt' }],
    ],
  });
  assert.equal((await codeServer.tenonServers()).length, 2);
  await ui.onRow('Add a draft', 'Review Changes', () => ui.line(ui.editor('new.txt', 'proposed'), 'draft').waitFor());
  await ui.screenshot('several');

  await ui.onRow('Start the count', 'Accept', () => session.becomes('shop/rewind.txt', poem.replace('one', 'first')));
  await ui.notified('Applied 1 hunk');
  await ui.onRow('Add a draft', 'Accept', () => session.becomes('blog/drafts/new.txt', 'draft\n'));
  await ui.notified('Applied 2 hunks');
  assert.throws(() => session.onDisk('blog/post.txt'), /ENOENT/);
});

step('a diagnostic starts a task from the light bulb, and the model can read it', async (ui) => {
  await ui.open('broken.json');
  await ui.editor('broken.json').locator('.squiggly-error').waitFor();
  await ui.press('F8');
  await shown(ui.page, '.marker-widget', 'Expected comma').waitFor();
  model.script({ calls: [['diagnostics', {}]] });
  // The editor's own request for the bulb would cancel this one.
  await shown(ui.page, '.lightBulbWidget').waitFor();
  await ui.press('Control+.');
  await shown(ui.page, '.action-widget .monaco-list-row.focused', 'Fix "Expected comma"').waitFor();
  await ui.screenshot('light-bulb');
  await ui.press('Enter');
  await shown(ui.task, '.prompt', 'Expected comma').waitFor();
  await ui.turnEnds();
  await shown(ui.task, 'summary', /diagnostics|problems/).click();
  await shown(ui.task, '.output', /broken\.json.*Expected comma/s).waitFor();
});

step('symbol search follows typing, and opens the definition', async (ui) => {
  await ui.command('Tenon: Search Symbols…');
  const input = ui.page.getByPlaceholder('Search for a definition');
  await input.fill('size');
  await ui.pickRow('Cart.size').waitFor();
  await input.fill('totl');
  await gone(ui.pickRow('Cart.size'));
  await ui.screenshot('symbols');
  await ui.pick('Cart.total');
  await ui.editor('cart.py').waitFor();
  await ui.status('Ln 8,').waitFor();
});

step('the view starts a plan, asks before it runs, and lists earlier tasks', async (ui) => {
  await ui.command('Tenon: New Task');
  await shown(ui.task, '.welcome .row', 'Add a draft').waitFor();
  model.script(
    { say: '1. Write it down.\n2. Check it.' },
    { calls: [['write_file', { path: 'plan.txt', content: 'planned\n' }]] },
  );
  await ui.task.getByLabel('Mode').selectOption('plan');
  await ui.prompt('Think first');
  await shown(ui.task, '.question', 'Write it down').waitFor();
  await ui.task.getByRole('button', { name: 'Approve' }).click();
  await ui.turnEnds();
  await ui.row('plan.txt').waitFor();

  await ui.command('Tenon: Earlier Tasks…');
  await ui.pick('Tidy the cart');
  await shown(ui.task, '.markdown', 'check the price').waitFor();
});

step('after the browser reloads, the old servers exit and the new window has the pending changes', async (ui) => {
  await ui.openRow('plan.txt', ui.tab('plan.txt (Proposed)'));
  // A notification that is still open fails as the window goes.
  await ui.command('Tenon: Forget the API Key');
  await shown(ui.page, '.notification-toast', 'is forgotten').waitFor();
  const before = await codeServer.tenonServers();
  await ui.page.reload();
  await ui.onRow('plan.txt', 'Accept', () => session.becomes('shop/plan.txt', 'planned\n'));
  await eventually(async () =>
    assert.deepEqual(
      (await codeServer.tenonServers()).filter((id) => before.includes(id)),
      [],
    ),
  );
});
