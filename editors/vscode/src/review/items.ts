import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Project } from '../project';
import type { ChangesetEntry, Hunk } from '../protocol';
import { count, firstLine, outcomes, size } from '../wording';
import { checkOf, placeOf } from './checks';
import type { Choice, FileChoice, HunkChoice } from './choice';
import { evidenceOf, targetOf } from './evidence';
import { groupsOf, type Finding, type Group } from './findings';
import { lineCount } from './lines';

interface Listed {
  finding: Finding;
  group: Pick<Group, 'label' | 'icon' | 'color'>;
}

/** A row of the Changes view. Commands get it as their argument. */
export type Row =
  | (Choice & { kind: 'changeset' | 'verdict' })
  | (Choice & { kind: 'finding' } & Listed)
  | (FileChoice & { kind: 'file' })
  | (HunkChoice & { kind: 'hunk' })
  | { kind: 'decided' | 'elsewhere'; project: Project; entry: ChangesetEntry };

const { Expanded, Collapsed, None } = vscode.TreeItemCollapsibleState;
const mostExpandedFiles = 8;
const mostTooltipLines = 20;

export function itemOf(row: Row, showFolder: boolean): vscode.TreeItem {
  switch (row.kind) {
    case 'changeset':
      return changesetItem(row, showFolder);
    case 'verdict':
      return verdictItem(row);
    case 'finding':
      return findingItem(row);
    case 'file':
      return fileItem(row);
    case 'hunk':
      return hunkItem(row);
    case 'decided':
      return decidedItem(row.entry);
    case 'elsewhere':
      return entryItem(row.entry, 'elsewhere', 'lock', 'open in another editor or terminal');
  }
}

export function describeHunk(hunk: Hunk): string {
  return hunk.note ?? (firstLine(hunk.newText) || firstLine(hunk.oldText) || 'Blank lines');
}

function item(fields: Partial<vscode.TreeItem>): vscode.TreeItem {
  return Object.assign(new vscode.TreeItem(''), fields);
}

function icon(id: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, color === undefined ? undefined : new vscode.ThemeColor(color));
}

function review(choice: Choice): vscode.Command {
  return { title: 'Review', command: 'tenon.preview', arguments: [choice] };
}

function changesetItem(choice: Choice, showFolder: boolean): vscode.TreeItem {
  const { project, changeset } = choice;
  const { headline, outcome } = evidenceOf(choice);
  const isWorking = project.task(changeset.taskId)?.status === 'running';
  return item({
    id: changeset.id,
    label: changeset.title,
    description: showFolder ? `${project.folder.name} · ${size(changeset)}` : size(changeset),
    tooltip: `${changeset.title}\n${size(changeset)}\n${headline}`,
    iconPath: isWorking ? icon('loading~spin') : icon('diff-multiple', outcomes[outcome].color),
    contextValue: ['changeset', ...reversals(changeset), ...(changeset.taskId ? ['task'] : [])].join(' '),
    collapsibleState: Expanded,
  });
}

/** The evidence's warnings and tests. Where it names no failing test, the places that the run's output blames. */
export function findingsOf(choice: Choice): Listed[] {
  const evidence = evidenceOf(choice);
  const listed = groupsOf(evidence).flatMap((group) => group.findings.map((finding) => ({ finding, group })));
  const isUnexplained =
    ['broken', 'failing'].includes(evidence.outcome) && !evidence.newFailures.some(({ path }) => path);
  const blamed = (isUnexplained ? checkOf(choice)?.failures : undefined) ?? [];
  const group = { label: 'Failure', icon: 'close', color: outcomes.broken.color };
  return [
    ...listed,
    ...blamed.map((failure) => ({ group, finding: { ...failure, text: posix.basename(placeOf(failure)) } })),
  ];
}

function verdictItem(choice: Choice): vscode.TreeItem {
  const { outcome, headline, command, detail, warnings } = evidenceOf(choice);
  const isPressing = warnings.length > 0 || outcome !== 'passed';
  return item({
    // The headline is part of the id, so that new failures come up expanded.
    id: `${choice.changeset.id} ${headline} ${warnings.length}`,
    label: headline,
    tooltip: [headline, command, detail].filter(Boolean).join('\n'),
    iconPath: icon(outcomes[outcome].icon, outcomes[outcome].color),
    contextValue: 'verdict',
    command: { title: 'Show Test Output', command: 'tenon.showOutput', arguments: [choice] },
    collapsibleState: findingsOf(choice).length === 0 ? None : isPressing ? Expanded : Collapsed,
  });
}

function findingItem({ finding, group, ...choice }: Choice & Listed): vscode.TreeItem {
  const target = targetOf(choice, finding);
  const place = [finding.path, finding.line].filter(Boolean).join(':');
  return item({
    label: firstLine(finding.text, 200),
    description: [group.label.toLowerCase(), firstLine(finding.message ?? '', 200)].filter(Boolean).join(' · '),
    tooltip: [`${group.label}: ${finding.text}`, place, finding.message].filter(Boolean).join('\n'),
    iconPath: icon(group.icon, group.color),
    command: target && { title: 'Go to Line', command: 'vscode.open', arguments: [target] },
  });
}

function fileItem(choice: FileChoice): vscode.TreeItem {
  const { changeset, file } = choice;
  const folder = posix.dirname(file.path);
  const change = { modify: '', create: 'new', delete: 'deleted', move: `from ${file.from ?? ''}` }[file.change];
  return item({
    id: `${changeset.id} file ${file.path}`,
    label: posix.basename(file.path),
    description: [folder === '.' ? '' : folder, change].filter(Boolean).join(' · '),
    tooltip: `${file.path}\n${count(file.hunks.length, 'hunk')}`,
    resourceUri: vscode.Uri.parse(file.uri),
    iconPath: vscode.ThemeIcon.File,
    contextValue: 'file',
    command: review(choice),
    collapsibleState: changeset.files.length > mostExpandedFiles ? Collapsed : Expanded,
  });
}

function hunkItem(choice: HunkChoice): vscode.TreeItem {
  const { changeset, hunk } = choice;
  const isConflict = hunk.state === 'conflict';
  const isMarked = isConflict || Boolean(hunk.warnings?.length);
  const line = `Line ${hunk.range.start.line + 1}`;
  const extent = `+${lineCount(hunk.newText)} −${lineCount(hunk.oldText)}`;
  return item({
    id: `${changeset.id} hunk ${hunk.id}`,
    label: hunk.note ?? hunk.symbol ?? line,
    description: isConflict ? 'conflict' : hunk.note ? '' : `${extent}  ${describeHunk(hunk)}`,
    tooltip: hunkTooltip(hunk),
    iconPath: isMarked ? icon('warning', 'list.warningForeground') : hunkIcon(hunk),
    contextValue: isConflict ? 'conflict' : 'hunk',
    command: review(choice),
  });
}

function hunkIcon({ oldText, newText }: Hunk): vscode.ThemeIcon {
  if (newText && !oldText) return icon('diff-added', 'gitDecoration.addedResourceForeground');
  if (oldText && !newText) return icon('diff-removed', 'gitDecoration.deletedResourceForeground');
  return icon('diff-modified', 'gitDecoration.modifiedResourceForeground');
}

/** Every line starts with a sign, so none can close the code block. */
function hunkTooltip({ note, currentText, oldText, newText }: Hunk): vscode.MarkdownString | string {
  const signed = (sign: string, text: string): string[] =>
    text
      ? text
          .replace(/\r?\n$/, '')
          .split(/\r\n?|[\n\u2028\u2029]/, mostTooltipLines)
          .map((line) => sign + line)
      : [];
  return (
    note ??
    new vscode.MarkdownString().appendCodeblock(
      [...signed('-', currentText ?? oldText), ...signed('+', newText)].join('\n'),
      'diff',
    )
  );
}

function reversals({ canUndo, canRestore }: Pick<ChangesetEntry, 'canUndo' | 'canRestore'>): string[] {
  return [...(canUndo ? ['undoable'] : []), ...(canRestore ? ['restorable'] : [])];
}

function decidedItem(entry: ChangesetEntry): vscode.TreeItem {
  const contextValue = ['decided', ...reversals(entry)].join(' ');
  if (!entry.canUndo) return entryItem(entry, contextValue, 'close-all', 'rejected');
  return entryItem(entry, contextValue, 'check-all', entry.canRestore ? 'applied in part' : 'applied');
}

function entryItem(entry: ChangesetEntry, contextValue: string, iconId: string, description: string): vscode.TreeItem {
  return item({
    id: `${entry.id} ${contextValue}`,
    label: entry.title,
    description,
    iconPath: icon(iconId, 'descriptionForeground'),
    contextValue,
  });
}
