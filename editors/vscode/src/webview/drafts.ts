import type { Attachment, Draft } from '../task/messages';
import { send } from './dom';

/** Larger images are not kept over a reload, since every keystroke stores the drafts. */
const mostStoredUri = 256 * 1024;

export function isSameAttachment(a: Attachment, b: Attachment | undefined): boolean {
  return a.uri === b?.uri && JSON.stringify(a.range) === JSON.stringify(b.range);
}

/** What is typed for each task, and for a new one. The extension keeps it over a reload. */
export class Drafts {
  private byTask = new Map<string, Draft>();

  restore(stored: Record<string, Draft>): void {
    this.byTask = new Map(Object.entries(stored));
  }

  get(taskId = ''): Draft {
    return this.byTask.get(taskId) ?? { text: '', attachments: [] };
  }

  change(taskId = '', changes: Partial<Draft>): void {
    const draft = { ...this.get(taskId), ...changes };
    if (draft.text || draft.attachments.length > 0 || draft.mode || draft.model) this.byTask.set(taskId, draft);
    else this.byTask.delete(taskId);
    const drafts = Object.fromEntries(
      [...this.byTask].map(([id, { attachments, ...rest }]) => [
        id,
        { ...rest, attachments: attachments.filter(({ uri }) => uri.length < mostStoredUri) },
      ]),
    );
    send({ type: 'drafts', drafts });
  }

  /** Added text goes before what is there, which was typed later. */
  add(taskId: string | undefined, added: Partial<Draft>): void {
    const { text, attachments, mode, model } = this.get(taskId);
    const others = (added.attachments ?? []).filter(
      (one) => !attachments.some((other) => isSameAttachment(one, other)),
    );
    this.change(taskId, {
      text: [added.text, text].filter(Boolean).join('\n'),
      attachments: [...attachments, ...others],
      mode: added.mode ?? mode,
      model: added.model ?? model,
    });
  }
}
