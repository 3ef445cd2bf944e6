import type { TaskEvent } from '../protocol';
import type { ToPage } from './messages';

const gatherMs = 40;

/** Joins one task's stored events to its live ones, with no gap and no repeat, and passes them on in batches. */
export class Feed {
  private unsent: TaskEvent[] = [];
  /** Unknown until the stored events have come. */
  private lastSeq: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(private readonly post: (message: ToPage) => void) {}

  begin(stored: TaskEvent[]): void {
    if (this.closed) return;
    this.lastSeq = stored.at(-1)?.seq ?? -1;
    this.post({ type: 'transcript', events: stored });
    this.flush();
  }

  add(event: TaskEvent): void {
    this.unsent.push(event);
    this.timer ??= setTimeout(() => this.flush(), gatherMs);
  }

  close(): void {
    this.closed = true;
  }

  private flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { lastSeq } = this;
    if (this.closed || lastSeq === undefined) return;
    const events = this.unsent.splice(0).filter(({ seq }) => seq > lastSeq);
    if (events.length > 0) this.post({ type: 'events', events });
  }
}
