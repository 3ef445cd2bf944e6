import * as vscode from 'vscode';
import type { Projects } from './projects';
import { allChangesets, hunksOf, type Choice } from './review/choice';
import { evidenceOf } from './review/evidence';
import type { Reviews } from './review/reviews';
import type { Approvals } from './task/approvals';
import { allTasks, changeOf } from './task/start';
import type { TaskView } from './task/view';
import { count, firstLine, outcomes, withoutIcons } from './wording';

type Look = Pick<vscode.StatusBarItem, 'text' | 'tooltip' | 'command'> & { backgroundColor?: vscode.ThemeColor };

/** One item for what Tenon is doing, and one for the verdict on the change that the person last turned to. */
export function registerStatusBar(
  projects: Projects,
  approvals: Approvals,
  reviews: Reviews,
  view: TaskView,
): vscode.Disposable {
  const activity = createItem('activity', 'Tenon', -10);
  const verdict = createItem('verdict', 'Tenon Tests', -11);
  /** The changeset that was under review when a task was last shown. The task counts until another review is. */
  let passedOver: string | undefined;

  function subject(): Choice | undefined {
    const { active } = reviews;
    if (active?.changeset.id !== passedOver) passedOver = undefined;
    if (active && !passedOver) return active;
    const all = allChangesets(projects);
    return view.shown ? changeOf(view.shown) : (active ?? (all.length === 1 ? all[0] : undefined));
  }

  function update(): void {
    draw(activity, activityLook(projects, approvals));
    const choice = subject();
    draw(verdict, choice && verdictLook(choice, allChangesets(projects).length > 1));
  }

  update();
  const { tabGroups } = vscode.window;
  return vscode.Disposable.from(
    activity,
    verdict,
    ...[projects.onDidChange, approvals.onDidChange, tabGroups.onDidChangeTabs, tabGroups.onDidChangeTabGroups].map(
      (on) => on(update),
    ),
    view.onDidShow(() => {
      passedOver = reviews.active?.changeset.id;
      update();
    }),
  );
}

function createItem(id: string, name: string, priority: number): vscode.StatusBarItem {
  return Object.assign(vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority), { name });
}

function draw(item: vscode.StatusBarItem, look: Look | undefined): void {
  if (look) Object.assign(item, { backgroundColor: undefined }, look).show();
  else item.hide();
}

function background(kind: 'warning' | 'error'): vscode.ThemeColor {
  return new vscode.ThemeColor(`statusBarItem.${kind}Background`);
}

function activityLook(projects: Projects, approvals: Approvals): Look {
  const running = allTasks(projects).filter(({ task }) => task.status === 'running');
  const hunks = allChangesets(projects).flatMap(hunksOf).length;
  if (approvals.waiting.length > 0) {
    return {
      text: '$(shield) Tenon needs approval',
      tooltip: 'Show the question',
      command: 'tenon.answer',
      backgroundColor: background('warning'),
    };
  }
  if (running.length > 0) {
    const command = { title: 'Show Task', command: 'tenon.showTask', arguments: running.length === 1 ? running : [] };
    return { text: '$(loading~spin) Tenon', tooltip: running.map(({ task }) => task.title).join('\n'), command };
  }
  if (hunks > 0)
    return {
      text: `$(diff-multiple) Tenon: ${count(hunks, 'hunk')}`,
      tooltip: 'Review the changes',
      command: 'tenon.review',
    };
  return { text: 'Tenon', tooltip: 'Start a task', command: 'tenon.newTask' };
}

function verdictLook(choice: Choice, isOneOfSeveral: boolean): Look {
  const { title } = choice.changeset;
  const { outcome, headline, warnings } = evidenceOf(choice);
  const words = `${isOneOfSeveral ? `${firstLine(title, 20)}: ` : ''}${firstLine(headline.replaceAll('`', ''), 45)}`;
  const isBad = outcome === 'broken' || outcome === 'failing';
  return {
    text: `$(${outcomes[outcome].icon}) ${withoutIcons(words)}${warnings.length > 0 ? ` $(warning) ${warnings.length}` : ''}`,
    tooltip: [title, headline, ...warnings.map(({ message }) => message)].join('\n'),
    command: { title: 'Show Test Output', command: 'tenon.showOutput', arguments: [choice] },
    backgroundColor: isBad ? background('error') : undefined,
  };
}
