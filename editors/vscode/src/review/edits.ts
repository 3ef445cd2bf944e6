import type * as vscode from 'vscode';
import { filesOf, hunksOf, type Choice } from './choice';
import type { Proposals } from './proposals';
import { saveVerbatim } from './save';
import { sideUri, unsavedProposals } from './uris';

const notSaved = 'Your edits to the proposal could not be saved, so nothing was done. Save or revert them first.';
const lookAgain = 'Your edits to the proposal are saved, and its hunks have changed. Look again, then choose.';

/** Amends proposals with the person's unsaved edits. It throws if that brings in hunks that they haven't seen. */
export async function saveEdits(proposals: Proposals, documents: vscode.TextDocument[]): Promise<void> {
  const isBehind = documents.some((document) => proposals.isBehind(document));
  for (const document of documents) {
    await saveVerbatim(document);
    if (document.isDirty) throw new Error(notSaved);
  }
  if (isBehind) throw new Error(lookAgain);
}

/** Saves what the person typed into the chosen proposals, so that what they see is what counts. */
export async function withEdits(proposals: Proposals, choices: readonly Choice[]): Promise<readonly Choice[]> {
  const chosen = new Set(choices.flatMap(filesOf).map((choice) => sideUri(choice, 'proposed').toString()));
  const edited = [...new Set(choices.flatMap(unsavedProposals))].filter(({ uri }) => chosen.has(uri.toString()));
  if (edited.length === 0) return choices;
  await saveEdits(proposals, edited);
  const amended = new Set(edited.map(({ uri }) => uri.toString()));
  return choices.flatMap((choice) => renew(choice, amended));
}

/** Finds a choice's hunks again after an amend, which gives an edited hunk a new id. It takes in no other file's. */
function renew(choice: Choice, amended: Set<string>): Choice[] {
  const { project, hunk } = choice;
  const changeset = project.changeset(choice.changeset.id);
  if (!changeset) throw new Error(lookAgain);
  const seen = new Set(hunksOf(choice).map((each) => each.hunk.id));
  const paths = new Set(filesOf(choice).map(({ file }) => file.path));
  const renewed = hunksOf({ project, changeset }).filter((now) => {
    const isAmended = paths.has(now.file.path) && amended.has(sideUri(now, 'proposed').toString());
    return seen.has(now.hunk.id) || (isAmended && (!hunk || hunk.range.start.line === now.hunk.range.start.line));
  });
  if (renewed.length === 0) throw new Error(lookAgain);
  return renewed;
}
