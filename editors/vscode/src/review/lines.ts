import { diffLines } from 'diff';
import type { ChangedFile, Hunk } from '../protocol';

/** A file as it is, with its pending hunks, or with the proposal's side of its conflicts. */
export type Side = 'current' | 'proposed' | 'theirs';

/** Lines counted from 0. `end` is exclusive, and equals `start` where a side has no lines of the hunk. */
export interface Lines {
  start: number;
  end: number;
}

const mostDiffMs = 200;

function breaks(text: string): number {
  return text.split('\n').length - 1;
}

export function lineCount(text: string): number {
  return breaks(text) + (text === '' || text.endsWith('\n') ? 0 : 1);
}

/** Whether a side has the hunk's new text, and not the person's lines. */
export function isShownIn(side: Side, { state }: Hunk): boolean {
  return side === (state === 'conflict' ? 'theirs' : 'proposed');
}

/** Where each of a file's hunks lies in one side of its preview. */
export function placeHunks(file: ChangedFile, side: Side): (Lines & { hunk: Hunk })[] {
  let shift = 0;
  return file.hunks.map((hunk) => {
    if (hunk.note && !hunk.oldText && !hunk.newText) return { hunk, start: 0, end: 0 };
    const { start, end } = hunk.range;
    const first = start.line + shift;
    if (!isShownIn(side, hunk)) {
      return { hunk, start: first, end: end.line + shift + (end.character > 0 ? 1 : 0) };
    }
    shift += breaks(hunk.newText) - (end.line - start.line);
    return { hunk, start: first, end: first + lineCount(hunk.newText) };
  });
}

/** A file's text with the proposal's side of each conflict in place of the person's lines. */
export function withTheirs(file: ChangedFile, current: string): string {
  const lines = current.split(/(?<=\n)/);
  for (const { hunk, start, end } of placeHunks(file, 'current').reverse()) {
    if (hunk.state === 'conflict') lines.splice(start, end - start, hunk.newText);
  }
  return lines.join('');
}

export function hunkAt(file: ChangedFile, side: Side, line: number): Hunk | undefined {
  return placeHunks(file, side).find(({ start, end }) => line >= start && line < Math.max(end, start + 1))?.hunk;
}

/** Tells where a line of `saved` is in `edited`. One that was changed or removed goes to what took its place. */
export function followEdits(saved: string, edited: string): (line: number) => number {
  const moved: number[] = [];
  let now = 0;
  for (const { added, removed, count } of diffLines(saved, edited, { stripTrailingCr: true, timeout: mostDiffMs }) ??
    []) {
    for (let n = 0; n < count && !added; n++) moved.push(removed ? now : now + n);
    if (!removed) now += count;
  }
  return (line) => moved[line] ?? line + now - moved.length;
}
