import * as vscode from 'vscode';
import type { Projects } from '../projects';
import { headline, withoutIcons } from '../wording';
import type { HunkChoice } from './choice';
import { followEdits, placeHunks } from './lines';
import { fetchText } from './previews';
import { changesIn, schemes } from './uris';

type Lens = [title: string, command: string];

const conflictLenses: Lens[] = [
  ['$(warning)\u00a0Conflict', 'tenon.compare'],
  ['Keep Mine', 'tenon.keepMine'],
  ['Take Theirs', 'tenon.takeTheirs'],
  ['Redo', 'tenon.redo'],
];

const previewLenses: Lens[] = [
  ['$(check)\u00a0Accept', 'tenon.accept'],
  ['$(close)\u00a0Reject', 'tenon.reject'],
  ['$(beaker)\u00a0Verify', 'tenon.verify'],
];

/** Puts the decisions above each hunk of a preview, and a way to the preview above each in a real file. */
export function registerLenses(projects: Projects): vscode.Disposable {
  const selector = ['file', schemes.current, schemes.proposed].map((scheme) => ({ scheme }));
  return vscode.languages.registerCodeLensProvider(selector, {
    onDidChangeCodeLenses: projects.onDidChange,
    async provideCodeLenses(document) {
      const { uri } = document;
      // The server places hunks in the proposal as it was last saved.
      const follow = uri.scheme === schemes.proposed && document.isDirty ? followEdits(await fetchText(projects, uri), document.getText()) : undefined;
      const { files, side } = changesIn(projects, uri);
      // Only a deleted file has no proposed side to carry its lenses.
      const shown = files.filter(({ file }) => uri.scheme !== schemes.current || file.change === 'delete');
      return shown.flatMap((parent) => placeHunks(parent.file, side).flatMap(({ hunk, start }) => {
        const line = Math.min(follow?.(start) ?? start, document.lineCount - 1);
        const choice = { ...parent, hunk };
        return lensesFor(choice, uri).map(([title, command]) =>
          new vscode.CodeLens(new vscode.Range(line, 0, line, 0), { title, command, arguments: [choice] }));
      }));
    },
  });
}

function lensesFor({ changeset, hunk }: HunkChoice, uri: vscode.Uri): Lens[] {
  if (hunk.state === 'conflict') return conflictLenses;
  return uri.scheme === 'file' ? [[`$(diff)\u00a0Review: ${withoutIcons(headline(changeset.title, 40))}`, 'tenon.review']] : previewLenses;
}
