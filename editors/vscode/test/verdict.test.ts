import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Check, Tested } from '../src/protocol';
import { decidingCheck } from '../src/review/verdict';

function run(id: string, exitCode: number, current: boolean): Check {
  return { id, command: 'make test', exitCode, current, isTest: true, output: '', failures: [] };
}

const deciding = (tested: Tested, ...checks: Check[]): string | undefined => decidingCheck({ tested, checks, testCommand: 'make test' })?.id;

test('a failed verdict shows the run that failed, though the command later passed in another folder', () => {
  assert.equal(deciding('failed', run('api', 1, true), run('web', 0, true)), 'api');
});

test('a run of the whole change counts before a later one of some hunks', () => {
  assert.equal(deciding('passed', run('whole', 0, true), run('part', 1, false)), 'whole');
});

test('a stale verdict shows the latest run', () => {
  assert.equal(deciding('stale', run('first', 1, false), run('second', 0, false)), 'second');
});
