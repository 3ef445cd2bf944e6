import type { Changeset, Evidence, Mode, Task } from './protocol';

export function count(n: number, thing: string): string {
  return `${n} ${thing}${n === 1 ? '' : 's'}`;
}

/** The first line that isn't blank, cut to a width. */
export function firstLine(text: string, width = 60): string {
  const line = text.trim().split(/[\r\n]/, 1)[0] ?? '';
  return line.length > width ? `${line.slice(0, width - 1)}…` : line;
}

/** Spells out the characters that could hide or reorder part of a command. */
export function visible(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}]/gu,
    (hidden) => `\\u${(hidden.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`,
  );
}

/** Notifications and input boxes turn `[label](command:…)` into a link that runs the command. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Quick picks, lenses and the status bar turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}

/** A failure's message without its advice for a terminal, where a button does that job. */
export function withoutAdvice(message: string, advice: string | undefined): string {
  return advice ? message.replace(advice, '').trim() : message;
}

export function size(changeset: Changeset): string {
  const hunks = changeset.files.flatMap((file) => file.hunks);
  const conflicts = hunks.filter((hunk) => hunk.state === 'conflict').length;
  const whole = `${count(hunks.length, 'hunk')} in ${count(changeset.files.length, 'file')}`;
  return conflicts > 0 ? `${whole}, ${count(conflicts, 'conflict')}` : whole;
}

export const outcomes: Record<Evidence['outcome'], { icon: string; color: string }> = {
  passed: { icon: 'pass-filled', color: 'tenon.passed' },
  no_new_failures: { icon: 'pass', color: 'tenon.warning' },
  broken: { icon: 'error', color: 'tenon.failed' },
  failing: { icon: 'error', color: 'tenon.failed' },
  stale: { icon: 'history', color: 'tenon.warning' },
  untested: { icon: 'circle-large-outline', color: 'descriptionForeground' },
};

export const statuses: Record<Task['status'], { label: string; icon: string }> = {
  running: { label: 'Working', icon: 'loading' },
  completed: { label: 'Done', icon: 'check' },
  failed: { label: 'Failed', icon: 'error' },
  cancelled: { label: 'Stopped', icon: 'circle-slash' },
  limit: { label: 'Stopped at a limit', icon: 'warning' },
};

export const modes: Record<Mode, { label: string; hint: string }> = {
  edit: { label: 'Edit', hint: 'Describe a change' },
  ask: { label: 'Ask', hint: 'Ask about the code' },
  plan: { label: 'Plan', hint: 'Describe work to plan first' },
};
