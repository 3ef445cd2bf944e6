import type { Evidence, Test } from '../protocol';
import { firstLine } from '../wording';

/** A warning or a test in the evidence, with the place that it leads to. Lines count from 1. */
export interface Finding {
  text: string;
  message?: string;
  path?: string;
  line?: number;
}

/** The findings of one kind. */
export interface Group {
  label: string;
  icon: string;
  sign: string;
  color: string;
  findings: Finding[];
}

/** A finding's place in a line of the page, by offsets. */
export interface Span {
  start: number;
  end: number;
  finding: Finding;
}
export interface Line {
  text: string;
  color: string;
  labelEnd: number;
  spans: Span[];
}

const mostInLine = 6;

/** The evidence's lists that aren't empty, the most pressing first. */
export function groupsOf({ outcome, warnings, newFailures, knownFailures, proven, fixed }: Evidence): Group[] {
  const tests = (list: Test[]): Finding[] => list.map(({ name, ...rest }) => ({ ...rest, text: name }));
  const notes = warnings.map(({ message, ...rest }) => ({ ...rest, text: message }));
  const repaired = fixed.filter(({ name, path }) => !proven.some((test) => test.name === name && test.path === path));
  return [
    { label: 'Warning', icon: 'warning', sign: '⚠', color: 'tenon.warning', findings: notes },
    {
      label: outcome === 'failing' ? 'Failure' : 'New failure',
      icon: 'close',
      sign: '✗',
      color: 'tenon.failed',
      findings: tests(newFailures),
    },
    {
      label: 'Known failure',
      icon: 'circle-slash',
      sign: '○',
      color: 'descriptionForeground',
      findings: tests(knownFailures),
    },
    { label: 'Proven', icon: 'verified', sign: '✓', color: 'tenon.passed', findings: tests(proven) },
    { label: 'Fixed', icon: 'check', sign: '✓', color: 'tenon.passed', findings: tests(repaired) },
  ].filter(({ findings }) => findings.length > 0);
}

/** One line for a group. A finding that is alone in it has room for its message. */
export function lineOf({ label, sign, color, findings }: Group): Line {
  const isPlural = findings.length > 1 && /(warning|failure)$/i.test(label);
  let text = `${sign} ${label}${isPlural ? 's' : ''}:`;
  const labelEnd = text.length;
  const spans = findings.slice(0, mostInLine).map((finding, at) => {
    text += at === 0 ? ' ' : ' · ';
    const start = text.length;
    text += firstLine(finding.text, 300);
    return { start, end: text.length, finding };
  });
  const message = findings.length === 1 && findings[0]?.message;
  if (message) text += ` — ${firstLine(message, 120)}`;
  if (findings.length > mostInLine) text += ` · and ${findings.length - mostInLine} more in the Changes view`;
  return { text, color, labelEnd, spans };
}
