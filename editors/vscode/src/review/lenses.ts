import * as vscode from 'vscode';
import type { Projects } from '../projects';
import { firstLine, withoutIcons } from '../wording';
import type { HunkChoice } from './choice';
import { followEdits, isShownIn, placeHunks } from './lines';
import { fetchText } from './previews';
import { changesIn, schemes } from './uris';

type Lens = [title: string, command: string, tooltip?: string];

const conflictLenses: Lens[] = [
  ['$(warning)\u00a0Conflict', 'tenon.compare', 'You changed these lines after Tenon proposed an edit of them'],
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
  const selector = ['file', ...Object.values(schemes)].map((scheme) => ({ scheme }));
  return vscode.languages.registerCodeLensProvider(selector, {
    onDidChangeCodeLenses: projects.onDidChange,
    async provideCodeLenses(document) {
      const { uri } = document;
      // The server places hunks in the proposal as it was last saved.
      const isEdited = uri.scheme === schemes.proposed && document.isDirty;
      const follow = isEdited ? followEdits(await fetchText(projects, uri), document.getText()) : undefined;
      const { files, side } = changesIn(projects, uri);
      return files.flatMap((parent) =>
        placeHunks(parent.file, side).flatMap(({ hunk, start }) => {
          // A deleted file has no other side to carry its lenses.
          const isDeletion = side === 'current' && parent.file.change === 'delete' && hunk.state === 'pending';
          if (uri.scheme !== 'file' && !isShownIn(side, hunk) && !isDeletion) return [];
          const line = Math.min(follow?.(start) ?? start, document.lineCount - 1);
          const choice = { ...parent, hunk };
          return lensesFor(choice, uri).map(
            ([title, command, tooltip]) =>
              new vscode.CodeLens(new vscode.Range(line, 0, line, 0), { title, command, tooltip, arguments: [choice] }),
          );
        }),
      );
    },
  });
}

function lensesFor({ changeset, hunk }: HunkChoice, uri: vscode.Uri): Lens[] {
  if (hunk.state === 'conflict') return conflictLenses;
  if (uri.scheme === 'file')
    return [[`$(diff)\u00a0Review: ${withoutIcons(firstLine(changeset.title, 40))}`, 'tenon.review']];
  const warnings = (hunk.warnings ?? []).map((text): Lens => [
    `$(warning)\u00a0${withoutIcons(firstLine(text, 100))}`,
    '',
    text,
  ]);
  return [...previewLenses, ...warnings];
}
