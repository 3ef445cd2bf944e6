import * as vscode from 'vscode';
import { confirm, notify } from '../notify';
import type { Project } from '../project';
import type { Applied, Result } from '../protocol';
import { count, firstLine, size, withoutLinks } from '../wording';
import { batches, idsOf, isConflict, type Batch, type Choice } from './choice';
import { withEdits } from './edits';
import { stopsOf } from './entries';
import type { Notices } from './notices';
import type { Proposals } from './proposals';
import type { Reviews } from './reviews';
import { saveFiles } from './save';
import { sameUri } from './uris';

type Written = Omit<Result, 'data'> & { data?: Applied };

/** Accepting and rejecting, and taking either back. */
export class Decisions {
  /** The caution that the person last accepted a changeset in spite of, so that each hunk doesn't ask again. */
  private readonly heeded = new Map<string, string>();

  constructor(
    private readonly reviews: Reviews,
    private readonly proposals: Proposals,
    private readonly notices: Notices,
  ) {}

  async accept(choices: readonly Choice[]): Promise<void> {
    for (const batch of await this.batchesOf(choices)) {
      if (await this.mayAccept(batch)) await this.tell(batch, await this.apply(batch));
    }
  }

  async acceptAndCommit(choices: readonly Choice[]): Promise<void> {
    for (const batch of await this.batchesOf(choices)) {
      const message = (await this.mayAccept(batch)) && (await askForMessage(batch));
      if (!message) continue;
      const {
        project,
        changeset: { id: changesetId },
      } = batch;
      const applied = await this.apply(batch);
      const result = await project.server.request('tenon/changeset/commit', { changesetId, hunkIds: [], message });
      await project.refresh(changesetId);
      if (result.ok) notify('info', result.text);
      else
        notify('error', `${applied.text} ${result.text}`, {
          Undo: () => this.undo(project, changesetId, applied.data?.applyId),
        });
    }
  }

  async reject(choices: readonly Choice[]): Promise<void> {
    for (const batch of await this.batchesOf(choices)) {
      const { project, changeset, hunks, isWhole } = batch;
      const question = `Reject all of "${firstLine(changeset.title)}"?`;
      if (isWhole && hunks.length > 1 && !(await confirm(question, `This discards ${size(changeset)}.`, 'Reject All')))
        continue;
      const params = { changesetId: changeset.id, hunkIds: idsOf(hunks) };
      const result = await project.server.request('tenon/changeset/reject', params);
      await conclude(project, changeset.id, result);
      await this.moveOn(batch);
      this.notice(changeset.id, result.text, () => this.restore(project, changeset.id, params.hunkIds));
    }
  }

  /** Takes back one apply, by default the changeset's latest. */
  async undo(project: Project, changesetId: string, applyId?: string): Promise<void> {
    const result = await write(project, changesetId, () =>
      project.server.request('tenon/changeset/undo', { changesetId, applyId }),
    );
    this.notice(changesetId, result.text);
  }

  /** Makes rejected hunks pending again, by default those of the changeset's latest reject. */
  async restore(project: Project, changesetId: string, hunkIds?: string[]): Promise<void> {
    const result = await project.server.request('tenon/changeset/restore', { changesetId, hunkIds });
    await conclude(project, changesetId, result);
    this.notice(changesetId, result.text);
  }

  /** Takes back the latest accept or reject of a changeset, or without one of the project. */
  async takeBack(project: Project, changesetId?: string): Promise<void> {
    const result = await write(project, changesetId, () =>
      project.server.request('tenon/changeset/takeBack', { changesetId }),
    );
    this.notice(changesetId, result.text);
  }

  private async batchesOf(choices: readonly Choice[]): Promise<Batch[]> {
    return batches(await withEdits(this.proposals, choices));
  }

  private async mayAccept({ project, changeset, hunks }: Batch): Promise<boolean> {
    const conflicts = hunks.filter(isConflict);
    if (conflicts.length > 0) {
      notify(
        'warning',
        `Nothing was accepted: you changed the lines of ${count(conflicts.length, 'hunk')} since Tenon proposed them.`,
        {
          'Resolve Conflict': () => vscode.commands.executeCommand('tenon.resolve', conflicts[0]),
        },
      );
      return false;
    }
    // A file may have changed a moment ago, so the server is asked now.
    const { caution } = await project.server.request('tenon/changeset/get', {
      changesetId: changeset.id,
      omit: ['edit', 'diff', 'files', 'checks'],
    });
    if (!caution || caution === this.heeded.get(changeset.id)) return true;
    if (!(await confirm(`Accept "${firstLine(changeset.title)}" anyway?`, caution, 'Accept Anyway'))) return false;
    this.heeded.set(changeset.id, caution);
    return true;
  }

  private apply({ project, changeset: { id, revision }, hunks }: Batch): Promise<Written> {
    return write(project, id, () =>
      project.server.request('tenon/changeset/apply', { changesetId: id, hunkIds: idsOf(hunks), revision }),
    );
  }

  private async tell(batch: Batch, { text, data }: Written): Promise<void> {
    const {
      project,
      changeset: { id },
    } = batch;
    await this.moveOn(batch);
    const undo = (): Promise<void> => this.undo(project, id, data?.applyId);
    // What is left to install needs more room than the status bar has.
    if (data?.installs.length) notify('warning', text, { Undo: undo });
    else this.notice(id, text, undo);
  }

  /** Goes to the hunk after those that were just decided. */
  private moveOn({ project, changeset, hunks }: Batch): Promise<void> {
    const order = idsOf(stopsOf({ project, changeset }));
    const decided = new Set(idsOf(hunks));
    return this.reviews.goTo(project, changeset.id, order.slice(order.findLastIndex((id) => decided.has(id)) + 1));
  }

  private notice(changesetId: string | undefined, text: string, takeBack?: () => unknown): void {
    this.notices.show(text, changesetId !== undefined && this.reviews.isInView(changesetId), takeBack);
  }
}

/** The person edits the subject. The body stays as the server wrote it. */
async function askForMessage({ project, changeset, hunks }: Batch): Promise<string | undefined> {
  const params = { changesetId: changeset.id, hunkIds: idsOf(hunks) };
  const { message, paths, caution } = await project.server.request('tenon/changeset/commitMessage', params);
  if (caution && !(await confirm('Commit your own edits too?', caution, 'Continue'))) return undefined;
  const [value, ...body] = message.split('\n');
  const subject = await vscode.window.showInputBox({
    title: 'Accept and Commit',
    prompt: withoutLinks(`The commit's message. It holds ${firstLine(paths.join(', '), 200)}.`),
    value,
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : 'A commit needs a message.'),
  });
  return subject && [subject.trim(), ...body].join('\n');
}

/** Brings the views up to date after an action, and throws if it failed. */
export async function conclude(project: Project, changesetId: string | undefined, result: Result): Promise<void> {
  await (changesetId ? project.refresh(changesetId) : project.refreshAll());
  if (!result.ok) throw new Error(result.text);
}

/** Runs an apply or an undo, then saves the documents that had no unsaved changes before it. */
async function write(
  project: Project,
  changesetId: string | undefined,
  request: () => Promise<Written>,
): Promise<Written> {
  const unsaved = vscode.workspace.textDocuments.filter((document) => document.isDirty).map((document) => document.uri);
  const files = project.changeset(changesetId ?? '')?.files ?? [];
  const result = await request();
  const clean = (result.ok ? (result.data?.files ?? []) : []).filter(({ path, uri, open }) => {
    const before = files.find((file) => file.path === path)?.fromUri ?? uri;
    return open && !unsaved.some((each) => sameUri(before, each));
  });
  await saveFiles(clean.map(({ uri }) => uri));
  await conclude(project, changesetId, result);
  return result;
}
