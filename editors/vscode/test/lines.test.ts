import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { ChangedFile, Hunk } from '../src/protocol';
import { followEdits, hunkAt, placeHunks, withTheirs, type Side } from '../src/review/lines';

function hunk(id: string, start: number, end: number, newText: string, more: Partial<Hunk> = {}): Hunk {
  const range = { start: { line: start, character: 0 }, end: { line: end, character: 0 } };
  return { id, state: 'pending', range, oldText: 'old\n'.repeat(end - start), newText, ...more };
}

const file: ChangedFile = {
  path: 'a.txt',
  uri: 'file:///a.txt',
  change: 'modify',
  hunks: [
    hunk('insert', 1, 1, 'a\nb\n'),
    hunk('conflict', 3, 4, 'x\ny\nz\n', { state: 'conflict' }),
    hunk('delete', 5, 8, ''),
    hunk('last', 9, 9, 'no line end', { range: { start: { line: 9, character: 0 }, end: { line: 9, character: 3 } } }),
  ],
};

const spans = (side: Side): number[][] => placeHunks(file, side).map(({ start, end }) => [start, end]);

test('hunks keep their ranges on the current side', () => {
  assert.deepEqual(spans('current'), [
    [1, 1],
    [3, 4],
    [5, 8],
    [9, 10],
  ]);
});

test('on the proposed side, only pending hunks move the later ones', () => {
  assert.deepEqual(spans('proposed'), [
    [1, 3],
    [5, 6],
    [7, 7],
    [8, 9],
  ]);
});

test("the other side of a conflict has the proposal's lines there, and the person's elsewhere", () => {
  assert.equal(withTheirs(file, '0\n1\n2\nmine\n4\n5\n6\n7\n8\nend'), '0\n1\n2\nx\ny\nz\n4\n5\n6\n7\n8\nend');
  assert.deepEqual(spans('theirs'), [
    [1, 1],
    [3, 6],
    [7, 10],
    [11, 12],
  ]);
});

test('a hunk without lines is found on the line that follows it', () => {
  assert.deepEqual(
    [0, 2, 3, 7].map((line) => hunkAt(file, 'proposed', line)?.id),
    [undefined, 'insert', undefined, 'delete'],
  );
});

test('lines follow unsaved edits to a proposal', () => {
  const follow = followEdits('a\nb\nc\nd\ne\n', 'new\nnew\na\nB\nB\nc\ne\n');
  assert.deepEqual([0, 1, 2, 3, 4, 5].map(follow), [2, 3, 5, 6, 6, 7]);
});

test('the line ends that the editor has normalised are no edit', () => {
  assert.deepEqual([0, 1, 2].map(followEdits('a\r\nb\r\nc\n', 'a\nb\nc\n')), [0, 1, 2]);
});
