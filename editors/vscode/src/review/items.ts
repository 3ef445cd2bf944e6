import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Project } from '../project';
import type { ChangesetEntry, Failure, Hunk, Tested } from '../protocol';
import { count, headline, size, verdicts } from '../wording';
import { failureUri, placeOf } from './checks';
import type { Choice, FileChoice, HunkChoice } from './choice';
import { lineCount } from './lines';
import { decidingCheck } from './verdict';

/** A row of the Changes view. Commands get it as their argument. */
export type Row =
  | (Choice & { kind: 'changeset' | 'verdict' })
  | (Choice & { kind: 'failure'; failure: Failure })
  | (FileChoice & { kind: 'file' })
  | (HunkChoice & { kind: 'hunk' })
  | { kind: 'accepted' | 'elsewhere'; project: Project; entry: ChangesetEntry };

const { Expanded, Collapsed, None } = vscode.TreeItemCollapsibleState;
const mostExpandedFiles = 8;
const mostTooltipLines = 20;

export function itemOf(row: Row, showFolder: boolean): vscode.TreeItem {
  switch (row.kind) {
    case 'changeset': return changesetItem(row, showFolder);
    case 'verdict': return verdictItem(row);
    case 'failure': return failureItem(row, row.failure);
    case 'file': return fileItem(row);
    case 'hunk': return hunkItem(row);
    case 'accepted': return entryItem(row.entry, 'accepted', 'check-all', 'applied');
    case 'elsewhere': return entryItem(row.entry, 'elsewhere', 'lock', 'open in another editor or terminal');
  }
}

export function describeHunk(hunk: Hunk): string {
  return hunk.note ?? (headline(hunk.newText) || headline(hunk.oldText) || 'Blank lines');
}

function item(fields: Partial<vscode.TreeItem>): vscode.TreeItem {
  return Object.assign(new vscode.TreeItem(''), fields);
}

function icon(id: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, color === undefined ? undefined : new vscode.ThemeColor(color));
}

function verdictIcon(tested: Tested): vscode.ThemeIcon {
  return icon(verdicts[tested].icon, verdicts[tested].color);
}

function review(choice: Choice): vscode.Command {
  return { title: 'Review', command: 'tenon.preview', arguments: [choice] };
}

function changesetItem({ project, changeset }: Choice, showFolder: boolean): vscode.TreeItem {
  const isWorking = project.task(changeset.taskId)?.status === 'running';
  return item({
    id: changeset.id,
    label: changeset.title,
    description: showFolder ? `${project.folder.name} · ${size(changeset)}` : size(changeset),
    tooltip: `${changeset.title}\n${size(changeset)}\n${verdicts[changeset.tested].label}`,
    iconPath: isWorking ? icon('loading~spin') : icon('diff-multiple', verdicts[changeset.tested].color),
    contextValue: ['changeset', changeset.canUndo && 'undoable', changeset.taskId && 'task'].filter(Boolean).join(' '),
    collapsibleState: Expanded,
  });
}

function verdictItem(choice: Choice): vscode.TreeItem {
  const { id, tested } = choice.changeset;
  const check = decidingCheck(choice.changeset);
  const hasFailures = tested === 'failed' && check !== undefined && check.failures.length > 0;
  return item({
    // The verdict is part of the id, so that new failures come up expanded.
    id: `${id} ${tested}`,
    label: verdicts[tested].label,
    description: check && headline(check.command),
    tooltip: [check?.command, check?.summary, check?.doubt].filter(Boolean).join('\n') || 'No test has run on this change.',
    iconPath: verdictIcon(tested),
    contextValue: 'verdict',
    command: { title: 'Show Test Output', command: 'tenon.showOutput', arguments: [choice] },
    collapsibleState: hasFailures ? Expanded : None,
  });
}

function failureItem(choice: Choice, failure: Failure): vscode.TreeItem {
  const at = new vscode.Position(Math.max(failure.line - 1, 0), Math.max((failure.column ?? 1) - 1, 0));
  return item({
    label: posix.basename(placeOf(failure)),
    description: headline(failure.message, 200),
    tooltip: `${placeOf(failure)}\n${failure.message}`,
    iconPath: icon('close', verdicts.failed.color),
    command: { title: 'Go to Failure', command: 'vscode.open', arguments: [failureUri(choice, failure), { selection: new vscode.Range(at, at) }] },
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
  const line = `Line ${hunk.range.start.line + 1}`;
  const extent = `+${lineCount(hunk.newText)} −${lineCount(hunk.oldText)}`;
  return item({
    id: `${changeset.id} hunk ${hunk.id}`,
    label: hunk.note ?? hunk.symbol ?? line,
    description: isConflict ? 'conflict' : hunk.note ? '' : `${extent}  ${describeHunk(hunk)}`,
    tooltip: hunkTooltip(hunk),
    iconPath: isConflict ? icon('warning', 'list.warningForeground') : hunkIcon(hunk),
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
    text ? text.replace(/\r?\n$/, '').split(/\r\n?|[\n\u2028\u2029]/, mostTooltipLines).map((line) => sign + line) : [];
  return note ?? new vscode.MarkdownString().appendCodeblock([...signed('-', currentText ?? oldText), ...signed('+', newText)].join('\n'), 'diff');
}

function entryItem(entry: ChangesetEntry, contextValue: string, iconId: string, description: string): vscode.TreeItem {
  return item({ id: `${entry.id} ${contextValue}`, label: entry.title, description, iconPath: icon(iconId, 'descriptionForeground'), contextValue });
}
