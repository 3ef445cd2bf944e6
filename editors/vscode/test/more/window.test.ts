// Reloads, second windows and changes of settings. Each case can run alone.
import assert from 'node:assert/strict';
import { pythonShop, twelve } from '../support/files';
import { replacing, unfinished } from '../support/model';
import { inOneWindow } from '../support/session';
import { eventually, gone, shown } from '../support/workbench';

const files = pythonShop('reload.txt', 'shared.txt', 'auto.txt', 'copy.txt');
const { session, step } = inOneWindow({ files, settings: { 'tenon.shell.allow': ['python3 -m unittest'] } });
const { model, codeServer } = session;

step('a reload keeps the shown task, the draft, the review and an unsaved edit of it', async (ui) => {
  await ui.open('reload.txt');
  await session.propose('Survive', replacing('reload.txt', ['line 2.', 'two']));
  await ui.review();
  await ui.typeAfter(ui.editor('reload.txt', 'proposed'), 'two', ' amended');
  await ui.box.fill('half a thought');
  await session.backsUp('two amended');
  await ui.reload();
  await shown(ui.task, '.prompt', 'Survive').waitFor();
  assert.equal(await ui.box.inputValue(), 'half a thought');
  await ui.tab('Review: Survive').click();
  await ui.line(ui.evidence, 'unsaved edits').waitFor();
  await ui.line(ui.editor('reload.txt', 'proposed'), 'two amended').waitFor();

  await ui.open('reload.txt');
  await ui.typeAfter(ui.editor('reload.txt'), 'line 9.', ' typed');
  await ui.command('File: Save');
  await ui.onRow('Survive', 'Accept', () => ui.confirm('Accept Anyway'));
  await session.becomes(
    'shop/reload.txt',
    twelve.replace('line 2.', 'two amended').replace('line 9.', 'line 9. typed'),
  );
});

step("a second window follows the first one's task to its end, and can accept its change", async (ui) => {
  await ui.open('shared.txt');
  const held = unfinished({ say: 'Half of an answer', ...replacing('shared.txt', ['line 2.', 'two']) });
  model.script(held.reply);
  await ui.start('Edit', 'Be seen twice');
  const other = await session.openWindow();
  await other.status('Tenon').click();
  await shown(other.task, '.welcome .row', 'Be seen twice').click();
  await shown(other.task, '.running .markdown', 'Half of an answer').waitFor();
  held.finish();
  await other.turnEnds();
  // The file is open only in the first window, so it is changed and saved there.
  await other.onRow('Be seen twice', 'Accept', () => ui.line(ui.editor('shared.txt'), 'two').waitFor());
  await session.becomes('shop/shared.txt', twelve.replace('line 2.', 'two'));
  await gone(ui.row('shared.txt'));
  await gone(ui.unsavedTab('shared.txt'));

  // Now it is open in both, and the first window follows the disk.
  await other.open('shared.txt');
  await other.command('Tenon: Take Back Last Decision');
  await session.becomes('shop/shared.txt', twelve);
  await ui.line(ui.editor('shared.txt'), 'line 2.').waitFor();
  await gone(ui.unsavedTab('shared.txt'));

  await ui.typeAfter(ui.editor('shared.txt'), 'line 9.', ' typed');
  await session.backsUp('line 9. typed');
  await other.onRow('Be seen twice', 'Accept', () => other.confirm('Accept Anyway'));
  await other.notified('save shared.txt in your other window');
  await other.page.context().close();
  await ui.command('File: Save');
  await session.becomes('shop/shared.txt', twelve.replace('line 2.', 'two').replace('line 9.', 'line 9. typed'));
});

step('a new key waits for the running task, and a wrong one offers a button that fixes it', async (ui) => {
  await ui.open('auto.txt');
  const held = unfinished({ say: 'Still here' });
  model.script(held.reply);
  await ui.start('Ask', 'Take your time');
  await shown(ui.task, '.running .markdown', 'Still here').waitFor();
  await ui.command('Tenon: Change the API Key…');
  await ui.answer('API key', 'wrong');
  await ui.notified('when "Take your time" ends');
  const before = await codeServer.tenonServers();
  held.finish();
  await ui.turnEnds();
  assert.equal(await ui.task.locator('.ending').innerText(), 'Done');
  await eventually(async () => assert.notDeepEqual(await codeServer.tenonServers(), before));

  await ui.prompt('And now?');
  await ui.turnEnds(2);
  await shown(ui.task, '.ending', 'Incorrect API key').waitFor();
  assert.doesNotMatch(await ui.task.locator('main').innerText(), /TENON_API_KEY|apiKeyEnv/);
  await ui.screenshot('wrong-key');
  await ui.task.getByRole('button', { name: 'Change the Key' }).click();
  await ui.answer('API key', 'wrong');
  await ui.notified('Incorrect API key', 'Change the Key');
  model.script({ calls: [['list_dir', { path: '.' }]] });
  await ui.answer('API key', 'right');
  await eventually(() => assert.equal(model.requests.at(-1)?.authorization, 'Bearer right'));
  await ui.clearNotifications();
  await ui.prompt('And now?');
  await ui.turnEnds(3);
  assert.equal(await ui.task.locator('.ending').last().innerText(), 'Done');
});

step('with auto save, an edit of the proposal amends it and touches no file', async (ui) => {
  await ui.open('auto.txt');
  await ui.command('File: Toggle Auto Save');
  await session.propose('Save by itself', replacing('auto.txt', ['line 2.', 'two'], ['line 11.', 'eleven']));
  await ui.review();
  await ui.typeAfter(ui.editor('auto.txt', 'proposed'), 'two', ' amended');
  await ui.row('two amended').waitFor();
  await ui.typeAfter(ui.editor('auto.txt', 'proposed'), 'two amended', ' again');
  await ui.row('two amended again').waitFor();
  await ui.line(ui.evidence, 'Not tested since').waitFor();
  assert.equal(session.onDisk('shop/auto.txt'), twelve);
  await ui.titleButton('Accept All').click();
  await ui.confirm('Accept Anyway');
  await session.becomes('shop/auto.txt', twelve.replace('line 2.', 'two amended again').replace('line 11.', 'eleven'));
  await ui.command('File: Toggle Auto Save');
});

step('in the copy shadow a command is asked about once with Always, and its edit is only proposed', async (ui) => {
  await ui.open('copy.txt');
  codeServer.configure('Machine', { 'tenon.shell.shadow': 'copy' });
  await ui.reload();
  await ui.focused('copy.txt').or(ui.editor('copy.txt')).first().waitFor();
  const append = { calls: [['bash', { command: "sed -i -e '$a more' copy.txt" }]] as [string, object][] };
  model.script(append, append);
  await ui.start('Edit', 'Work in a copy');
  await shown(ui.task, '.question', 'In a private copy').getByRole('button', { name: 'Always' }).click();
  await ui.turnEnds();
  await ui.status('Passed').waitFor();
  assert.equal(session.onDisk('shop/copy.txt'), twelve);
  await ui.onRow('Work in a copy', 'Accept', () => session.becomes('shop/copy.txt', `${twelve}more\nmore\n`));
});
