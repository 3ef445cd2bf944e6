import * as vscode from 'vscode';
import type { Projects } from './projects';
import { allChangesets, hunksOf } from './review/choice';
import { reviewedNow } from './review/diffs';
import type { Approvals } from './task/approvals';
import { allTasks } from './task/view';
import { count, headline, verdicts, withoutIcons } from './wording';

type Look = Pick<vscode.StatusBarItem, 'text' | 'tooltip' | 'command'> & { backgroundColor?: vscode.ThemeColor };

/** One item for what Tenon is doing, and one for the verdict on the change under review. */
export function registerStatusBar(projects: Projects, approvals: Approvals): vscode.Disposable {
  const activity = createItem('activity', 'Tenon', -10);
  const verdict = createItem('verdict', 'Tenon Tests', -11);
  const update = (): void => {
    draw(activity, activityLook(projects, approvals));
    draw(verdict, verdictLook(projects));
  };
  update();
  const { tabGroups } = vscode.window;
  return vscode.Disposable.from(
    activity, verdict, projects.onDidChange(update), approvals.onDidChange(update), tabGroups.onDidChangeTabs(update), tabGroups.onDidChangeTabGroups(update),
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
    return { text: '$(shield) Tenon needs approval', tooltip: 'Show the question', command: 'tenon.answer', backgroundColor: background('warning') };
  }
  if (running.length > 0) {
    const command = { title: 'Show Task', command: 'tenon.showTask', arguments: running.length === 1 ? running : [] };
    return { text: '$(loading~spin) Tenon', tooltip: running.map(({ task }) => task.title).join('\n'), command };
  }
  if (hunks > 0) return { text: `$(diff-multiple) Tenon: ${count(hunks, 'hunk')}`, tooltip: 'Review the changes', command: 'tenon.review' };
  return { text: 'Tenon', tooltip: 'Start a task', command: 'tenon.newTask' };
}

function verdictLook(projects: Projects): Look | undefined {
  const choice = reviewedNow(projects) ?? allChangesets(projects)[0];
  if (!choice) return undefined;
  const { title, tested, testCommand } = choice.changeset;
  const { icon, label } = verdicts[tested];
  return {
    text: `$(${icon}) ${label}${testCommand ? `: ${withoutIcons(headline(testCommand, 30))}` : ''}`,
    tooltip: `${title}\n${testCommand ?? 'No test has run on this change.'}`,
    command: { title: 'Show Test Output', command: 'tenon.showOutput', arguments: [choice] },
    backgroundColor: tested === 'failed' ? background('error') : undefined,
  };
}
