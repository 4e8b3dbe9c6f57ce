import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 5;

/** Cuts long work into slices, so that the process goes on answering webhooks and can be interrupted. */
export class Pace {
  private since = performance.now();

  constructor(private readonly signal: AbortSignal) {}

  isDue(): boolean {
    return performance.now() - this.since >= SLICE_MS;
  }

  /** Lets everything else have a turn, if this slice is used up. Throws the signal's reason. */
  async breathe(): Promise<void> {
    if (this.isDue()) {
      await setImmediate();
      this.since = performance.now();
    }
    this.signal.throwIfAborted();
  }
}
