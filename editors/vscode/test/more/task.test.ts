// The Task view, in a small window. Each case can run alone.
import assert from 'node:assert/strict';
import { pythonShop } from '../support/files';
import { replacing, unfinished, writing } from '../support/model';
import { inOneWindow } from '../support/session';
import { eventually, gone, shown } from '../support/workbench';

const files = {
  ...pythonShop('notes.txt', 'words.txt'),
  'shop/.claude/commands/tidy.md': '---\ndescription: Tidy a file\n---\nMake $ARGUMENTS spotless.\n',
};
const { session, step } = inOneWindow({ files, settings: { 'tenon.shell.allow': ['python3 -m unittest'] } });
const { model } = session;

step('a prompt sent while the model works waits in view, and can be taken back', async (ui) => {
  await ui.open('notes.txt');
  const held = unfinished({ say: 'Looking', calls: [['list_dir', { path: '.' }]] });
  model.script(held.reply);
  await ui.start('Ask', 'Look around');
  await shown(ui.task, '.markdown', 'Looking').waitFor();
  await ui.prompt('Also the tests');
  await ui.prompt('Never mind this');
  await shown(ui.task, '.waiting', 'Also the tests').waitFor();
  await ui.screenshot('waiting');
  await shown(ui.task, '.waiting', 'Never mind').getByRole('button').click();
  await eventually(async () => assert.equal(await ui.box.inputValue(), 'Never mind this'));
  held.finish();
  await ui.turnEnds();
  await shown(ui.task, '.prompt:not(.waiting)', 'Also the tests').waitFor();
  assert.equal(await ui.task.locator('.waiting').count(), 0);
  assert.match(model.lastRequest, /Also the tests/);
  assert.doesNotMatch(model.lastRequest, /Never mind/);
  assert.equal(await ui.task.locator('.ending').innerText(), 'Done');
});

step('each task keeps its own draft', async (ui) => {
  await ui.open('notes.txt');
  await ui.start('Ask', 'Hold a draft');
  await ui.box.fill('only for this task');
  await ui.command('Tenon: New Task');
  await shown(ui.task, '.welcome').waitFor();
  assert.equal(await ui.box.inputValue(), '');
  await ui.screenshot('welcome');
  await shown(ui.task, '.welcome .row', 'Hold a draft').click();
  await eventually(async () => assert.equal(await ui.box.inputValue(), 'only for this task'));
});

step('the box takes lines, files, commands and images, and shows what is attached', async (ui) => {
  await ui.open('notes.txt');
  await ui.command('Tenon: New Task');
  await shown(ui.task, '.composer .chip', 'notes.txt:1').waitFor();
  await ui.task.getByRole('button', { name: 'Remove notes.txt:1' }).click();
  await ui.box.pressSequentially('/ti');
  await shown(ui.task, '.completions .row', 'Tidy a file').waitFor();
  await ui.box.press('Tab');
  await ui.box.pressSequentially('@tstbil');
  await shown(ui.task, '.completions .row[aria-selected=true]', 'test_bill.py').waitFor();
  await ui.screenshot('completion');
  await ui.box.press('Enter');
  await ui.box.press('Shift+Enter');
  await ui.box.pressSequentially('like the picture');
  await ui.box.evaluate(async (box) => {
    const canvas = new OffscreenCanvas(8, 8);
    canvas.getContext('2d')?.fillRect(0, 0, 4, 4);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], 'shot.png', { type: 'image/png' }));
    box.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
  });
  await shown(ui.task, '.composer .chip', 'shot.png').waitFor();
  assert.deepEqual(await ui.task.locator('.composer .chip').allInnerTexts(), ['test_bill.py', 'shot.png']);
  assert.equal(await ui.box.inputValue(), '/tidy @test_bill.py \nlike the picture');
  await ui.screenshot('attached');
  await ui.box.press('Enter');
  await ui.turnEnds();
  await shown(ui.task, '.prompt .chip', 'test_bill.py').waitFor();
  for (const sent of [/like the picture spotless/, /test_even_split/, /data:image\/png;base64/])
    assert.match(model.lastRequest, sent);
  assert.doesNotMatch(model.lastRequest, /line 1\./);
});

step('the inline prompt names what it is about, and completes a file', async (ui) => {
  await ui.open('notes.txt');
  await ui.press('Control+Alt+k');
  await shown(ui.page, '.review-widget .monaco-editor.focused').waitFor();
  await shown(ui.page, '.review-widget .head', 'Tenon · notes.txt:1').waitFor();
  await ui.page.keyboard.type('Compare @tstbil');
  await shown(ui.page, '.suggest-widget .monaco-list-row.focused', 'test_bill.py').waitFor();
  await ui.press('Tab');
  await shown(ui.page, '.review-widget .monaco-button:not(.disabled)', 'Ask').click();
  await shown(ui.task, '.prompt', 'Compare @test_bill.py').waitFor();
  await ui.turnEnds();
  assert.match(model.lastRequest, /test_even_split/);
});

step('the mode and the model change in a conversation', async (ui) => {
  await ui.open('words.txt');
  await ui.start('Ask', 'What is here?');
  await ui.turnEnds();
  assert.doesNotMatch(model.lastRequest, /"name":"str_replace"/);
  await ui.task.getByLabel('Mode').selectOption('edit');
  await ui.task.getByRole('button', { name: 'scripted' }).click();
  await ui.page.getByPlaceholder('The model for this task').fill('gpt-5');
  await ui.pick('gpt-5');
  await ui.task.getByRole('button', { name: 'gpt-5' }).waitFor();
  model.script(replacing('words.txt', ['line 2.', 'two']));
  await ui.prompt('Now change it');
  await ui.turnEnds(2);
  assert.match(model.lastRequest, /"model":"gpt-5"/);
  assert.equal(await ui.task.getByLabel('Mode').inputValue(), 'edit');
  await ui.onRow('words.txt', 'Reject', () => gone(ui.row('words.txt')));
});

step('calls are in plain words, file names are links, and code is coloured and can be copied', async (ui) => {
  await ui.open('notes.txt');
  const code = 'def half(n):\n    return n // 2\n';
  model.script(replacing('notes.txt', ['line 2.', 'two'], ['no such line', 'x']), {
    say: `See bill.py:10, not missing.py.\n\n\`\`\`python\n${code}\`\`\``,
  });
  await ui.start('Edit', 'Be plain');
  await ui.turnEnds();
  await shown(ui.task, 'summary', 'Edited notes.txt').waitFor();
  await shown(ui.task, 'summary', "Couldn't edit notes.txt").waitFor();
  assert.doesNotMatch((await ui.task.locator('main').textContent()) ?? '', /str_replace|old_str/);
  await shown(ui.task, '.hljs-keyword', 'return').waitFor();
  await ui.screenshot('transcript');
  await ui.task.getByRole('button', { name: 'Copy' }).click();
  await eventually(async () => assert.equal(await ui.page.evaluate(() => navigator.clipboard.readText()), code));
  await ui.task.getByRole('link', { name: 'bill.py:10' }).click();
  await ui.cursorIsOn(ui.editor('bill.py'), 10);
  assert.equal(await ui.task.getByRole('link', { name: 'missing.py' }).count(), 0);
  await ui.onRow('Be plain', 'Reject', () => gone(ui.row('notes.txt')));
});

step('a long command is shown whole or says that there is more, and Allow comes after its end', async (ui) => {
  await ui.open('notes.txt');
  const echoes = (lines: number): string =>
    Array.from({ length: lines }, (_, at) => `echo step ${at + 1} of ${lines}`).join('\n');
  model.script(
    ...[5, 30].map((lines) => ({ calls: [['bash', { command: echoes(lines), live: true }]] as [string, object][] })),
  );
  await ui.start('Edit', 'Count aloud');
  await shown(ui.task, '.question', 'step 5 of 5').waitFor();
  await ui.screenshot('five-lines');
  assert.ok(await ui.isWhollyInView(ui.task.locator('.command')));
  await ui.task.getByRole('button', { name: 'Deny' }).click();

  await shown(ui.task, '.question', '30 lines').waitFor();
  assert.ok(await ui.isWhollyInView(ui.task.getByRole('button', { name: 'More below' })));
  assert.ok(!(await ui.isWhollyInView(ui.task.getByRole('button', { name: 'Allow Once' }))));
  await ui.task.getByRole('button', { name: 'Open in an editor tab' }).click();
  await shown(ui.panel, '.command', 'step 30 of 30').waitFor();
  await ui.screenshot('thirty-lines');
  await ui.panel.getByRole('button', { name: 'Deny' }).click();
  await gone(ui.tab('Approval: Count aloud'));
  await ui.turnEnds();
});

step('a plan is rendered in a tab of its own, and is carried out once approved', async (ui) => {
  await ui.open('notes.txt');
  model.script(
    { say: '## Steps\n\n1. Write **plan.txt**.\n2. Check it with `cat`.' },
    writing('plan.txt', 'planned\n'),
  );
  await ui.start('Plan', 'Think first');
  await shown(ui.panel, '.markdown ol strong', 'plan.txt').waitFor();
  await ui.screenshot('plan');
  assert.equal(await ui.row('plan.txt').count(), 0);
  await ui.panel.getByRole('button', { name: 'Approve' }).click();
  await gone(ui.tab('Plan: Think first'));
  await ui.turnEnds();
  await ui.onRow('plan.txt', 'Reject', () => gone(ui.row('plan.txt')));
});

step('the Attach dialog adds a file to the prompt', async (ui) => {
  await ui.open('notes.txt');
  await ui.command('Tenon: New Task');
  await ui.task.getByRole('button', { name: 'Attach' }).click();
  await ui.pick('test_bill.py');
  await shown(ui.task, '.composer .chip', 'test_bill.py').waitFor();
  await ui.prompt('What does it test?');
  await ui.turnEnds();
  assert.match(model.lastRequest, /test_even_split/);
});
