import * as vscode from 'vscode';
import { confirm, notify } from '../notify';
import type { Project } from '../project';
import type { Applied, ChangedFile, Result } from '../protocol';
import { count, headline, size } from '../wording';
import { batches, filesOf, hunksOf, idsOf, isConflict, type Batch, type Choice } from './choice';
import { saveProposal, saveVerbatim } from './save';
import { sameUri, sideUri } from './uris';

export async function accept(choices: readonly Choice[]): Promise<void> {
  for (const batch of batches(await withEdits(choices))) await acceptBatch(batch);
}

async function acceptBatch({ project, changeset, hunks }: Batch): Promise<void> {
  if (hunks.some(isConflict)) {
    notify('warning', `Nothing was accepted: you changed the lines of ${count(hunks.filter(isConflict).length, 'hunk')} since Tenon proposed them.`, {
      'Resolve Conflict': () => vscode.commands.executeCommand('tenon.resolve', hunks.find(isConflict)),
    });
    return;
  }
  const params = { changesetId: changeset.id, hunkIds: idsOf(hunks), revision: changeset.revision };
  const result = await changeFiles(project, changeset.id, () => project.server.request('tenon/changeset/apply', params));
  notify('info', result.text, { Undo: () => undo(project, changeset.id) });
}

export async function undo(project: Project, changesetId: string): Promise<void> {
  const result = await changeFiles(project, changesetId, () => project.server.request('tenon/changeset/undo', { changesetId }));
  notify('info', result.text);
}

export async function reject(choices: readonly Choice[]): Promise<void> {
  for (const { project, changeset, hunks, isWhole } of batches(await withEdits(choices))) {
    const isDrastic = isWhole && hunks.length > 1;
    if (isDrastic && !(await confirm(`Reject all of "${headline(changeset.title)}"?`, `This discards ${size(changeset)}.`, 'Reject All'))) continue;
    const result = await project.server.request('tenon/changeset/reject', { changesetId: changeset.id, hunkIds: idsOf(hunks) });
    await conclude(project, changeset.id, result);
  }
}

/** Brings the views up to date after an action, and throws if it failed. */
export async function conclude(project: Project, changesetId: string, result: Result): Promise<void> {
  await project.refresh(changesetId);
  if (!result.ok) throw new Error(result.text);
}

/** Runs an apply or an undo, then saves the documents that had no unsaved changes before it. */
async function changeFiles(project: Project, changesetId: string, request: () => Promise<Result<Applied>>): Promise<Result<Applied>> {
  const unsaved = vscode.workspace.textDocuments.filter((document) => document.isDirty).map((document) => document.uri);
  const files = project.changeset(changesetId)?.files ?? [];
  const result = await request();
  for (const { path, uri, open } of result.ok ? result.data?.files ?? [] : []) {
    const before = files.find((file) => file.path === path)?.fromUri ?? uri;
    const document = vscode.workspace.textDocuments.find((each) => sameUri(uri, each.uri));
    if (open && document && !unsaved.some((each) => sameUri(before, each))) await saveVerbatim(document);
  }
  await conclude(project, changesetId, result);
  return result;
}

/** Saves what the person typed into the chosen proposals, so that what they see is what counts. */
export async function withEdits(choices: readonly Choice[]): Promise<readonly Choice[]> {
  const chosen = new Set(choices.flatMap(filesOf).map((choice) => sideUri(choice, 'proposed').toString()));
  const edited = vscode.workspace.textDocuments.filter((document) => document.isDirty && chosen.has(document.uri.toString()));
  for (const document of edited) await saveProposal(document);
  return edited.length > 0 ? choices.map(renew) : choices;
}

/** Finds a choice again after an amend, which gives an edited hunk a new id. */
function renew(choice: Choice): Choice {
  const { project, file, hunk } = choice;
  const changeset = project.changeset(choice.changeset.id);
  const isSameFile = (other: ChangedFile): boolean => other.path === file?.path;
  let renewed: Choice | undefined = changeset && { project, changeset };
  if (renewed && file) renewed = filesOf(renewed).find((each) => isSameFile(each.file));
  if (renewed && hunk) renewed = hunksOf(renewed).find((each) => each.hunk.id === hunk.id || each.hunk.range.start.line === hunk.range.start.line);
  if (!renewed) throw new Error('Your edits to the proposal are saved, and its hunks have changed. Look again, then choose.');
  return renewed;
}
