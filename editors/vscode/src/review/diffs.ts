import { posix } from 'node:path';
import * as vscode from 'vscode';
import { notify } from '../notify';
import type { Projects } from '../projects';
import type { ChangedFile } from '../protocol';
import { headline } from '../wording';
import { allChangesets, filesOf, type Choice, type FileChoice } from './choice';
import { placeHunks } from './lines';
import { addressOf, sideUri } from './uris';

// No stable API tells what a multi-file diff holds, so its label carries the end of the changeset's id.
const tagLength = 4;
const reviewLabel = new RegExp(`^Review: .* #(.{${tagLength}})( \\(.*\\))?$`);

function tagOf(changesetId: string): string {
  return changesetId.slice(-tagLength);
}

function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

/** The tag of the changeset that a tab previews. */
function tagIn(projects: Projects, { input, label }: vscode.Tab): string | undefined {
  if (input instanceof vscode.TabInputTextDiff || input instanceof vscode.TabInputText) {
    const address = addressOf(projects, 'uri' in input ? input.uri : input.modified);
    return address && tagOf(address.changesetId);
  }
  return reviewLabel.exec(label)?.[1];
}

/** The changeset that the active tab previews. */
export function reviewedNow(projects: Projects): Choice | undefined {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  const tag = tab && tagIn(projects, tab);
  return allChangesets(projects).find(({ changeset }) => tagOf(changeset.id) === tag);
}

/** Binaries, links, folders and modes have only a note to show. */
function hasText(file: ChangedFile): boolean {
  return file.hunks.some((hunk) => !hunk.note || hunk.oldText !== '' || hunk.newText !== '');
}

function notes(files: FileChoice[]): string {
  return files.map(({ file }) => `${file.path}: ${file.hunks.map((hunk) => hunk.note).join(', ')}`).join('; ');
}

/** Opens a whole changeset in the multi-file diff editor, or one file or hunk in the ordinary one. */
export async function openReview(choice: Choice, options: vscode.TextDocumentShowOptions = {}): Promise<void> {
  const files = filesOf(choice).filter(({ file }) => hasText(file));
  const others = filesOf(choice).filter(({ file }) => !hasText(file));
  if (others.length > 0) notify('info', `No diff shows these changes. ${notes(others)}`);
  if (!files[0]) return;
  await (choice.file ? openFile({ ...choice, file: files[0].file }, options) : openFiles(choice, files));
}

async function openFiles({ changeset }: Choice, files: FileChoice[]): Promise<void> {
  // An open one can't be given another list of files.
  const earlier = allTabs().filter((tab) => !tab.isDirty && reviewLabel.exec(tab.label)?.[1] === tagOf(changeset.id));
  await vscode.window.tabGroups.close(earlier);
  const resources = files.map((choice) => [
    vscode.Uri.parse(choice.file.uri),
    choice.file.change === 'create' ? undefined : sideUri(choice, 'current'),
    choice.file.change === 'delete' ? undefined : sideUri(choice, 'proposed'),
  ]);
  await vscode.commands.executeCommand('vscode.changes', `Review: ${headline(changeset.title, 32)} #${tagOf(changeset.id)}`, resources);
}

async function openFile(choice: FileChoice, options: vscode.TextDocumentShowOptions): Promise<void> {
  const line = placeHunks(choice.file, 'proposed').find(({ hunk }) => hunk.id === choice.hunk?.id)?.start;
  const selection = line === undefined ? undefined : new vscode.Range(line, 0, line, 0);
  const title = `${posix.basename(choice.file.path)} (Proposed)`;
  await vscode.commands.executeCommand('vscode.diff', sideUri(choice, 'current'), sideUri(choice, 'proposed'), title, { selection, ...options });
}

/** Closes a changeset's previews once nothing of it is left to review, except those with unsaved edits. */
export function closeWhenResolved(projects: Projects): vscode.Disposable {
  function close(isOver: (tag: string) => boolean): void {
    const tabs = allTabs().filter((tab) => {
      const tag = tagIn(projects, tab);
      return tag !== undefined && isOver(tag) && !tab.isDirty;
    });
    if (tabs.length > 0) void vscode.window.tabGroups.close(tabs, true);
  }

  // The editor restores a review before any server can fill it, and it would then claim that nothing has changed.
  close(() => true);
  let pending = new Set<string>();
  return projects.onDidChange(() => {
    const before = pending;
    pending = new Set(allChangesets(projects).map(({ changeset }) => tagOf(changeset.id)));
    close((tag) => before.has(tag) && !pending.has(tag));
  });
}
