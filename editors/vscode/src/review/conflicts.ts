import { posix } from 'node:path';
import * as vscode from 'vscode';
import { idsOf, type HunkChoice } from './choice';
import { conclude } from './decide';
import type { Pages } from './pages';

export async function keepMine(choice: HunkChoice): Promise<void> {
  const { project, changeset: { id } } = choice;
  await conclude(project, id, await project.server.request('tenon/changeset/reject', { changesetId: id, hunkIds: idsOf([choice]) }));
}

/** Makes the proposal pending again, in place of the person's lines. It still has to be accepted. */
export async function takeTheirs(choice: HunkChoice): Promise<void> {
  const { project, changeset: { id } } = choice;
  await conclude(project, id, await project.server.request('tenon/changeset/settle', { changesetId: id, hunkIds: idsOf([choice]) }));
}

export async function redo({ project, changeset: { taskId }, file, hunk }: HunkChoice): Promise<void> {
  if (!taskId) throw new Error('No task made this change, so none can redo it. Keep yours or take theirs.');
  const prompt = `I changed ${file.path} at line ${hunk.range.start.line + 1}, where you had proposed an edit. Read it again, and redo your edit on top of mine.`;
  await project.server.request('tenon/task/send', { taskId, prompt });
  await vscode.commands.executeCommand('tenon.showTask', { project, taskId });
}

export async function compare(pages: Pages, { file, hunk }: HunkChoice): Promise<void> {
  const title = `${posix.basename(file.path)} (Mine ↔ Theirs)`;
  await vscode.commands.executeCommand('vscode.diff', pages.add(file.path, hunk.currentText ?? ''), pages.add(file.path, hunk.newText), title);
}

export async function resolve(pages: Pages, choice: HunkChoice): Promise<void> {
  const picked = await vscode.window.showQuickPick([
    { label: 'Keep Mine', description: 'Drop the proposed hunk', run: keepMine },
    { label: 'Take Theirs', description: 'Propose it in place of my lines', run: takeTheirs },
    { label: 'Redo', description: 'Ask the task to work from my lines', run: redo },
    { label: 'Compare', description: 'Show both versions', run: () => compare(pages, choice) },
  ], { title: `Conflict in ${choice.file.path}, line ${choice.hunk.range.start.line + 1}` });
  await picked?.run(choice);
}
