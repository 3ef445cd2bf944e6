import * as vscode from 'vscode';
import { notify } from '../notify';
import type { Check, Failure } from '../protocol';
import { count, headline, withoutLinks } from '../wording';
import { batches, idsOf, isConflict, type Batch, type Choice } from './choice';
import { withEdits } from './decide';
import type { Pages } from './pages';
import { previewUri } from './uris';
import { decidingCheck } from './verdict';

export function placeOf({ path, line }: Failure): string {
  return `${path}:${line}`;
}

/** A test saw the proposed text, so that is where its line numbers hold. */
export function failureUri(choice: Choice, failure: Failure): vscode.Uri {
  const isProposed = choice.changeset.files.some((file) => file.path === failure.path);
  return isProposed ? previewUri(choice, failure.path, 'proposed') : vscode.Uri.parse(failure.uri);
}

export async function showCheck(pages: Pages, choice: Choice, check: Check): Promise<void> {
  const text = [
    `$ ${check.command}\n${[`Exit code ${check.exitCode}.`, check.summary, check.doubt].filter(Boolean).join(' ')}`,
    check.failures.map((failure) => `${placeOf(failure)}: ${headline(failure.message, 200)}`).join('\n'),
    check.output,
  ].filter(Boolean).join('\n\n');
  const links = check.failures.map((failure) => ({
    text: placeOf(failure),
    target: failureUri(choice, failure).with({ fragment: `L${failure.line},${failure.column ?? 1}` }),
  }));
  await vscode.window.showTextDocument(pages.add('Test Output', text, links));
}

export async function showOutput(pages: Pages, choice: Choice): Promise<void> {
  const check = decidingCheck(choice.changeset);
  if (check) await showCheck(pages, choice, check);
  else notify('info', 'No test has run on this change.', { Verify: () => verify(pages, [choice]) });
}

export async function verify(pages: Pages, choices: readonly Choice[], command?: string): Promise<void> {
  for (const batch of batches(await withEdits(choices))) await verifyBatch(pages, batch, command);
}

export async function verifyWithCommand(pages: Pages, choices: readonly Choice[]): Promise<void> {
  const value = choices[0]?.changeset.testCommand;
  const command = await vscode.window.showInputBox({ title: 'Verify', prompt: 'The command that tests this change', value });
  if (command?.trim()) await verify(pages, choices, command);
}

async function verifyBatch(pages: Pages, { project, changeset, hunks, isWhole }: Batch, command?: string): Promise<void> {
  const pending = hunks.filter((choice) => !isConflict(choice));
  const subject = isWhole ? `"${headline(changeset.title)}"` : `${count(pending.length, 'hunk')} alone`;
  const params = { changesetId: changeset.id, hunkIds: isWhole ? undefined : idsOf(pending), command };
  const result = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: withoutLinks(`Testing ${subject}`), cancellable: true },
    (_, token) => project.server.request('tenon/changeset/verify', params, token).catch((error: unknown) => {
      if (!token.isCancellationRequested) throw error;
    }),
  );
  await project.refresh(changeset.id);
  if (!result || result.error?.kind === 'cancelled') return;

  const check = result.changeset?.checks.findLast(({ id }) => !changeset.checks.some((earlier) => earlier.id === id));
  if (!check) {
    notify('warning', result.text, { 'Choose a Command': () => verifyWithCommand(pages, hunks) });
    return;
  }
  const outcome = result.ok ? (check.doubt ? 'proved nothing about' : 'passed with') : 'failed with';
  notify(result.ok && !check.doubt ? 'info' : 'warning', `${headline(check.command)} ${outcome} ${subject}. ${check.doubt ?? check.summary ?? ''}`, {
    'Show Output': () => showCheck(pages, { project, changeset }, check),
  });
}
