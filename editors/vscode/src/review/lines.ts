import { diffLines } from 'diff';
import type { ChangedFile, Hunk } from '../protocol';

export type Side = 'current' | 'proposed';

/** Lines counted from 0. `end` is exclusive, and equals `start` where a side has no lines of the hunk. */
export interface Lines { start: number; end: number }

const mostDiffMs = 200;

function breaks(text: string): number {
  return text.split('\n').length - 1;
}

export function lineCount(text: string): number {
  return breaks(text) + (text === '' || text.endsWith('\n') ? 0 : 1);
}

/** Where each of a file's hunks lies in one side of its preview. A conflict keeps the person's lines on both. */
export function placeHunks(file: ChangedFile, side: Side): (Lines & { hunk: Hunk })[] {
  let shift = 0;
  return file.hunks.map((hunk) => {
    if (hunk.note && !hunk.oldText && !hunk.newText) return { hunk, start: 0, end: 0 };
    const { start, end } = hunk.range;
    const first = start.line + shift;
    if (side === 'current' || hunk.state === 'conflict') {
      return { hunk, start: first, end: end.line + shift + (end.character > 0 ? 1 : 0) };
    }
    shift += breaks(hunk.newText) - (end.line - start.line);
    return { hunk, start: first, end: first + lineCount(hunk.newText) };
  });
}

export function hunkAt(file: ChangedFile, side: Side, line: number): Hunk | undefined {
  return placeHunks(file, side).find(({ start, end }) => line >= start && line < Math.max(end, start + 1))?.hunk;
}

/** Tells where a line of `saved` is in `edited`. One that was changed or removed goes to what took its place. */
export function followEdits(saved: string, edited: string): (line: number) => number {
  const moved: number[] = [];
  let now = 0;
  for (const { added, removed, count } of diffLines(saved, edited, { stripTrailingCr: true, timeout: mostDiffMs }) ?? []) {
    for (let n = 0; n < count && !added; n++) moved.push(removed ? now : now + n);
    if (!removed) now += count;
  }
  return (line) => moved[line] ?? line + now - moved.length;
}
