import * as vscode from 'vscode';
import { idsOf, type HunkChoice } from './choice';
import { conclude } from './decide';

/** Makes the proposal pending again, in place of the person's lines. It still has to be accepted. */
export async function takeTheirs(choice: HunkChoice): Promise<void> {
  const {
    project,
    changeset: { id },
  } = choice;
  await conclude(
    project,
    id,
    await project.server.request('tenon/changeset/settle', { changesetId: id, hunkIds: idsOf([choice]) }),
  );
}

export async function redo(choice: HunkChoice): Promise<void> {
  const { project, changeset } = choice;
  const { taskId } = await project.server.request('tenon/changeset/redo', {
    changesetId: changeset.id,
    hunkIds: idsOf([choice]),
  });
  await vscode.commands.executeCommand('tenon.showTask', { project, taskId });
}

export async function resolve(choice: HunkChoice): Promise<void> {
  const picked = await vscode.window.showQuickPick(
    [
      { label: 'Keep Mine', description: 'Drop the proposed hunk', command: 'tenon.keepMine' },
      { label: 'Take Theirs', description: 'Propose it in place of my lines', command: 'tenon.takeTheirs' },
      { label: 'Redo', description: 'Ask the task to work from my lines', command: 'tenon.redo' },
      { label: 'Compare', description: 'Show both versions', command: 'tenon.compare' },
    ],
    { title: `Conflict in ${choice.file.path}, line ${choice.hunk.range.start.line + 1}` },
  );
  if (picked) await vscode.commands.executeCommand(picked.command, choice);
}
