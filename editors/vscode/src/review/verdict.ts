import type { Changeset, Check } from '../protocol';

/** The run behind a changeset's verdict. */
export function decidingCheck({ checks, tested, testCommand }: Pick<Changeset, 'checks' | 'tested' | 'testCommand'>): Check | undefined {
  const runs = checks.filter((check) => check.isTest && check.command === testCommand);
  // One command can fail in one folder and then pass in another.
  return runs.findLast((check) => check.current && (tested !== 'failed' || check.exitCode !== 0)) ?? runs.at(-1);
}
