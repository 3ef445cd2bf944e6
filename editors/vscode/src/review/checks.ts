import * as vscode from 'vscode';
import { notify } from '../notify';
import type { Check, Evidence, Failure } from '../protocol';
import { count, firstLine, withoutLinks } from '../wording';
import { batches, idsOf, isConflict, type Batch, type Choice } from './choice';
import { withEdits } from './edits';
import type { Pages } from './pages';
import type { Proposals } from './proposals';
import type { Reviews } from './reviews';
import { placeUri } from './uris';

export function placeOf({ path, line }: Failure): string {
  return `${path}:${line}`;
}

/** The run behind a changeset's verdict. */
export function checkOf({ changeset: { checks, evidence } }: Choice): Check | undefined {
  return checks.find(({ id }) => id === evidence.checkId);
}

/** Running a changeset's tests, and reading their output. */
export class Checks {
  constructor(
    private readonly reviews: Reviews,
    private readonly proposals: Proposals,
    private readonly pages: Pages,
  ) {}

  async showOutput(choice: Choice): Promise<void> {
    const { headline, detail, output } = choice.changeset.evidence;
    const check = checkOf(choice);
    if (check) await this.show(choice, check);
    else if (output) await this.showText([headline, detail, output]);
    else notify('info', [headline, detail].filter(Boolean).join(' '), { Verify: () => this.verify([choice]) });
  }

  async verify(choices: readonly Choice[], command?: string): Promise<void> {
    for (const batch of batches(await withEdits(this.proposals, choices))) await this.verifyBatch(batch, command);
  }

  async verifyWithCommand(choices: readonly Choice[]): Promise<void> {
    const value = choices[0]?.changeset.evidence.command;
    const command = await vscode.window.showInputBox({
      title: 'Verify',
      prompt: 'The command that tests this change',
      value,
    });
    if (command?.trim()) await this.verify(choices, command);
  }

  private show(choice: Choice, { command, exitCode, summary, doubt, failures, output }: Check): Promise<void> {
    return this.showText(
      [
        `$ ${command}\n${[`Exit code ${exitCode}.`, summary, doubt].filter(Boolean).join(' ')}`,
        failures.map((failure) => `${placeOf(failure)}: ${firstLine(failure.message, 200)}`).join('\n'),
        output,
      ],
      failures.map((failure) => ({ text: placeOf(failure), target: placeUri(choice, failure.path, failure.line) })),
    );
  }

  private async showText(paragraphs: (string | undefined)[], links?: Parameters<Pages['add']>[2]): Promise<void> {
    await vscode.window.showTextDocument(this.pages.add('Test Output', paragraphs.filter(Boolean).join('\n\n'), links));
  }

  private async verifyBatch({ project, changeset, hunks, isWhole }: Batch, command?: string): Promise<void> {
    const pending = hunks.filter((choice) => !isConflict(choice));
    const subject = isWhole ? `"${firstLine(changeset.title)}"` : `${count(pending.length, 'hunk')} alone`;
    const params = { changesetId: changeset.id, hunkIds: isWhole ? undefined : idsOf(pending), command };
    const result = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: withoutLinks(`Testing ${subject}`), cancellable: true },
      (_, token) =>
        project.server.request('tenon/changeset/verify', params, token).catch((error: unknown) => {
          if (!token.isCancellationRequested) throw error;
        }),
    );
    await project.refresh(changeset.id);
    if (!result || result.error?.kind === 'cancelled') return;

    const now = { project, changeset: project.changeset(changeset.id) ?? changeset };
    const check = now.changeset.checks.findLast(({ id }) => !changeset.checks.some((earlier) => earlier.id === id));
    const evidence = (result.data as { evidence?: Evidence } | undefined)?.evidence;
    if (!evidence || !check) {
      notify('warning', evidence?.detail ?? result.text, { 'Choose a Command': () => this.verifyWithCommand(hunks) });
    } else if (!isWhole || command || !this.reviews.isInView(changeset.id)) {
      // Otherwise the top of the review says it.
      notify(evidence.outcome === 'passed' ? 'info' : 'warning', `With ${subject}: ${evidence.headline}`, {
        'Show Output': () => this.show(now, check),
      });
    }
  }
}
