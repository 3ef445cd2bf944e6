import * as vscode from 'vscode';
import type { Hunk } from '../protocol';
import { filesOf, type Choice, type FileChoice, type HunkChoice } from './choice';
import { isShownIn, placeHunks, type Side } from './lines';
import { sideUri } from './uris';

/** One diff of a review: a file's pending hunks, or its conflicts. A side that the file lacks has no URI. */
export interface Entry extends FileChoice {
  side: Side;
  left?: vscode.Uri;
  right?: vscode.Uri;
}

/** Binaries, links, folders and modes have only a note to show. */
export function hasText({ note, oldText, newText }: Hunk): boolean {
  return !note || oldText !== '' || newText !== '';
}

/** The diffs that show a changeset, a file or a hunk. A file's conflicts come before its pending hunks. */
export function entriesOf(choice: Choice): Entry[] {
  return filesOf(choice).flatMap((parent) =>
    (['theirs', 'proposed'] as const).flatMap((side) => {
      const { hunks, change } = parent.file;
      if (!(choice.hunk ? [choice.hunk] : hunks).some((hunk) => hasText(hunk) && isShownIn(side, hunk))) return [];
      const isPending = side === 'proposed';
      const left = isPending && change === 'create' ? undefined : sideUri(parent, 'current');
      const right = isPending && change === 'delete' ? undefined : sideUri(parent, side);
      return [{ ...parent, side, left, right }];
    }),
  );
}

/** A hunk, and the document and line where a review shows it. */
export interface Stop extends HunkChoice {
  uri: vscode.Uri;
  line: number;
}

export function stopsOf(choice: Choice): Stop[] {
  return entriesOf(choice).flatMap(({ side, left, right, ...parent }) =>
    placeHunks(parent.file, side)
      .filter(({ hunk }) => isShownIn(side, hunk))
      .map(({ hunk, start }) => ({ ...parent, hunk, line: start, uri: right ?? left ?? sideUri(parent, side) })),
  );
}
