// What is accepted is what was shown. Each case has files of its own, and can run alone.
import assert from 'node:assert/strict';
import { bill, pythonShop, twelve } from '../support/files';
import { replacing, unfinished, writing } from '../support/model';
import { inOneWindow } from '../support/session';
import { eventually, gone, shown } from '../support/workbench';

const names = [
  'first',
  'later',
  'typing',
  'unseen',
  'cart',
  'stale',
  'closed',
  'both',
  'clash',
  'steps',
  'commit',
  'other',
];
const settings = { 'tenon.shell.allow': ['python3 -m unittest'] };
const { session, step } = inOneWindow({ files: pythonShop(...names.map((name) => `${name}.txt`)), settings });
const { model } = session;

step('a new test that fails without the fix is at the top of the review', async (ui) => {
  await ui.open('bill.py');
  const fix = 'share, extra = divmod(total, people)\n    return [share + (i < extra) for i in range(people)]';
  const test = 'def test_no_cent_is_lost(self):\n        self.assertEqual(sum(split(1000, 3)), 1000)\n\n    ';
  await session.propose(
    'Splitting a bill loses a cent',
    replacing('bill.py', ['share = total // people\n    return [share] * people', fix]),
    replacing('test_bill.py', ['def test_dollars', `${test}def test_dollars`]),
    { say: '`split` dropped the remainder. The first few people now pay **one cent more**.' },
  );
  await ui.review();
  await ui.line(ui.evidence, 'Proven').filter({ hasText: 'test_no_cent_is_lost' }).waitFor();
  await ui.lens(ui.editor('bill.py', 'proposed'), 'Accept').waitFor();
  await ui.screenshot('proven');
  await ui.rejectAll('Splitting a bill');
});

step('the review follows what is pending, and opens with the evidence', async (ui) => {
  await ui.open('first.txt');
  await session.propose('Grow', replacing('first.txt', ['line 2.', 'two']));
  await ui.review();
  await ui.line(ui.evidence, 'Passed').waitFor();
  await ui.reviewShows('first.txt');

  model.script(replacing('later.txt', ['line 3.', 'three']));
  await ui.prompt('More');
  await ui.reviewShows('first.txt', 'later.txt');
  await ui.turnEnds(2);
  await ui.task.getByRole('button', { name: 'Rewind to the end of turn 1' }).click();
  await ui.confirm('Rewind');
  await ui.reviewShows('first.txt');

  model.script(writing('new.txt', 'new\n'));
  await ui.prompt('Another');
  await ui.turnEnds(2);
  await ui.lens(ui.editor('first.txt', 'proposed'), 'Reject').click();
  await ui.reviewShows('new.txt');
  await ui.status('Rejected 1 hunk').click();
  await ui.reviewShows('first.txt', 'new.txt');
  await ui.onRow('new.txt', 'Accept', () => ui.reviewShows('first.txt'));
  assert.equal(await ui.tab('Review: ').innerText(), 'Review: Grow (2 files)');
  await ui.onRow('Grow', 'Reject', () => gone(ui.tab('Review: Grow')));
});

step('Accept All takes no file that the review has not shown', async (ui) => {
  await ui.open('typing.txt');
  await session.propose('Creep', replacing('typing.txt', ['line 2.', 'two']));
  await ui.review();
  // The review doesn't open again under a prompt that is being typed.
  const held = unfinished(replacing('unseen.txt', ['line 3.', 'three']));
  model.script(held.reply);
  await ui.prompt('More');
  await ui.box.fill('and @typ');
  await shown(ui.task, '.completions .row', 'typing.txt').waitFor();
  held.finish();
  await ui.turnEnds(2);
  await ui.row('unseen.txt').waitFor();
  await ui.reviewShows('typing.txt');

  await ui.titleButton('Accept All').dispatchEvent('click');
  await ui.notified('Nothing was decided');
  await ui.reviewShows('typing.txt', 'unseen.txt');
  assert.deepEqual([session.onDisk('shop/typing.txt'), session.onDisk('shop/unseen.txt')], [twelve, twelve]);
  await ui.titleButton('Accept All').click();
  await session.becomes('shop/unseen.txt', twelve.replace('line 3.', 'three'));
  await ui.notified('Applied 2 hunks');
});

step("a notice's Undo takes back its own accept, not the latest", async (ui) => {
  await ui.open('cart.txt');
  await session.propose('Two accepts', replacing('cart.txt', ['line 2.', 'two']), writing('added.txt', 'added\n'));
  await ui.row('Passed').waitFor(); // the rows move until the verdict is in
  await ui.onRow('cart.txt', 'Accept', () => session.becomes('shop/cart.txt', twelve.replace('line 2.', 'two')));
  await ui.onRow('added.txt', 'Accept', () => session.becomes('shop/added.txt', 'added\n'));
  await ui.notified('to cart.txt', 'Undo');
  await session.becomes('shop/cart.txt', twelve);
  assert.equal(session.onDisk('shop/added.txt'), 'added\n');
  await ui.onRow('cart.txt', 'Reject', () => ui.row('applied in part').waitFor());
});

step('a change to a closed file makes the verdict stale, and accepting says so first', async (ui) => {
  await ui.open('stale.txt');
  await session.propose('Go stale', replacing('stale.txt', ['line 2.', 'two']));
  await ui.review();
  await ui.status('Passed').waitFor();
  await ui.command('Terminal: Create New Terminal (In Active Workspace)');
  await shown(ui.page, '.terminal.xterm.focus').waitFor();
  await ui.page.keyboard.type('echo more >> closed.txt; exit\n');
  await session.becomes('shop/closed.txt', `${twelve}more\n`);
  await ui.line(ui.evidence, 'Not tested since').waitFor();
  await ui.status('Not tested since').waitFor();

  await ui.titleButton('Accept All').click();
  await ui.dialog('anyway').waitFor();
  await ui.confirm('Cancel');
  assert.equal(session.onDisk('shop/stale.txt'), twelve);
  await ui.lens(ui.evidence, 'Verify').click();
  await ui.line(ui.evidence, 'Passed').waitFor();
  await ui.lens(ui.evidence, 'Accept All').click();
  await session.becomes('shop/stale.txt', twelve.replace('line 2.', 'two'));
  await ui.notified('Applied 1 hunk');
});

step('an unsaved edit of a proposal is untested, and is kept along with typing in the real file', async (ui) => {
  await ui.open('both.txt');
  await session.propose('Both sides', replacing('both.txt', ['line 2.', 'two']));
  await ui.review();
  await ui.typeAfter(ui.editor('both.txt', 'proposed'), 'two', ' amended');
  await ui.line(ui.evidence, 'unsaved edits').waitFor();
  await ui.status('unsaved edits').waitFor();
  await ui.open('both.txt');
  await ui.typeAfter(ui.editor('both.txt'), 'line 9.', ' typed');

  await ui.onRow('Both sides', 'Accept', () => ui.confirm('Accept Anyway'));
  await ui.line(ui.editor('both.txt'), 'two amended').waitFor();
  await ui.notified('Applied 1 hunk');
  await ui.command('File: Save');
  await session.becomes('shop/both.txt', twelve.replace('line 2.', 'two amended').replace('line 9.', 'line 9. typed'));
});

step('a conflict is in the review with both versions', async (ui) => {
  await ui.open('clash.txt');
  await session.propose('Clash', replacing('clash.txt', ['line 2.', 'two'], ['line 11.', 'eleven']));
  await ui.typeAfter(ui.editor('clash.txt'), 'line 11.', ' mine');
  await ui.command('File: Save');
  await shown(ui.task, '.change', '1 conflict').waitFor();
  await ui.review();
  const theirs = ui.editor('clash.txt', 'theirs');
  await ui.line(theirs, 'eleven').waitFor();
  await ui.line(ui.editor('clash.txt', 'current'), 'line 11. mine').waitFor();
  await ui.lens(theirs, 'Keep Mine').waitFor();
  await ui.screenshot('conflict-review');
  await ui.lens(theirs, 'Take Theirs').click();
  await ui.reviewShows('clash.txt');
  await ui.line(ui.editor('clash.txt', 'proposed'), 'eleven').waitFor();
  await ui.rejectAll('Clash');
});

step('each decision moves to the next hunk, with no notification over the diff', async (ui) => {
  await ui.open('steps.txt');
  await session.propose(
    'Step',
    replacing('steps.txt', ['line 2.', 'two'], ['line 11.', 'eleven']),
    writing('then.txt', 'then\n'),
    writing('zed.txt', 'zed\n'),
  );
  await ui.clearNotifications();
  await ui.review();
  // The first press only goes to a hunk.
  await ui.press('Control+Alt+y');
  await ui.cursorIsOn(ui.editor('steps.txt', 'proposed'), 2);
  assert.equal(session.onDisk('shop/steps.txt'), twelve);
  await ui.press('Control+Alt+y');
  await ui.cursorIsOn(ui.editor('steps.txt', 'proposed'), 11);
  await ui.press('Control+Alt+y');
  await ui.reviewShows('then.txt', 'zed.txt');
  await ui.cursorIsOn(ui.editor('then.txt', 'proposed'), 1);
  await ui.press('Control+Alt+n');
  await ui.status('Rejected 1 hunk').waitFor();
  assert.equal(await ui.page.locator('.notification-toast').count(), 0);
  await ui.press('Control+Alt+z');
  await ui.reviewShows('then.txt', 'zed.txt');
  assert.equal(session.onDisk('shop/steps.txt'), twelve.replace('line 2.', 'two').replace('line 11.', 'eleven'));
  await ui.rejectAll('Step');
});

step(
  'warnings and tests lead to their lines, and the status bar has the verdict of the task that is shown',
  async (ui) => {
    await ui.open('other.txt');
    const dropTest = replacing('test_bill.py', [
      '    def test_even_split(self):\n        self.assertEqual(split(900, 3), [300] * 3)\n\n',
      '',
    ]);
    await session.propose('Spoil', replacing('bill.py', ['f"$', 'f"€']), dropTest);
    await shown(ui.task, '.call.own summary', 'Ran the check').click();
    await shown(ui.task, '.call.own .output', 'AssertionError').waitFor();
    await session.propose('Sound', replacing('other.txt', ['line 2.', 'two']));
    await ui.status('Sound: Passed').waitFor();
    await ui.command('Tenon: Earlier Tasks…');
    await ui.pick('Spoil');
    await ui.status('Spoil: Breaks').waitFor();

    await ui.review();
    await ui.line(ui.evidence, 'Warning').filter({ hasText: 'test_even_split' }).waitFor();
    await ui.screenshot('evidence');
    await ui.follow(ui.evidence, 'test_dollars');
    await ui.status('Ln 8,').waitFor();
    await shown(ui.editor('test_bill.py', 'proposed'), '.codelens-decoration', 'test_even_split').waitFor();

    await ui.onRow('Spoil', 'Accept', () => ui.dialog(/Breaks.*test_even_split/s).waitFor());
    await ui.confirm('Cancel');
    assert.equal(session.onDisk('shop/bill.py'), bill);
    await ui.rejectAll('Spoil');
    await ui.onRow('Spoil', 'Restore Rejected', () => ui.row('bill.py').waitFor());
    await ui.rejectAll('Spoil');
    await ui.onRow('Sound', 'Reject', () => gone(ui.row('other.txt')));
  },
);

step('Accept and Commit commits the change and nothing else', async (ui) => {
  for (const args of [
    'init -q',
    'config user.name Tester',
    'config user.email tester@example.com',
    'add .',
    'commit -qm Start',
  ]) {
    session.git(...args.split(' '));
  }
  session.git('rm', '-q', 'closed.txt');
  await ui.open('commit.txt');
  await session.propose('Count to two', replacing('commit.txt', ['line 2.', 'two']));
  await ui.review();
  await ui.lens(ui.evidence, 'Accept and Commit').click();
  await ui.answer("commit's message", 'Spell a number');
  await eventually(() =>
    assert.equal(session.git('show', '--format=%s', '--name-only'), 'Spell a number\n\ncommit.txt\n'),
  );
  assert.equal(session.git('show', 'HEAD:commit.txt'), twelve.replace('line 2.', 'two'));
  assert.equal(session.git('status', '--short'), 'D  closed.txt\n');
});
