/**
 * Makes runs of `work` take turns, and lets callers who are waiting share one.
 * A call resolves only after a run that began after it, so it never sees an older state.
 */
export function coalesce(work: () => Promise<void>): () => Promise<void> {
  let previous = Promise.resolve();
  let waiting: Promise<void> | undefined;
  return () => {
    waiting ??= previous.then(() => {
      waiting = undefined;
      return work();
    });
    previous = waiting.catch(() => undefined);
    return waiting;
  };
}
