import { Cancellation, Suspension } from '../../core/errors.js';
import { LimitReached } from '../access/rate-limit.js';
import type { Watcher } from '../runs/traced-run.js';
import { STOPPED } from './runs.js';

const WAIT_SECONDS = 30;

interface Attended {
  controller: AbortController;
  /** It may still be clearing up. */
  hasEnded: boolean;
  done: Promise<unknown>;
}

/** The runs that this process works on by itself, with no queue behind them. */
export class AttendedRuns {
  readonly #runs = new Map<string, Attended>();
  #isStopping = false;

  constructor(
    private readonly most: number,
    private readonly onError: (error: unknown) => void,
  ) {}

  has(id: string): boolean {
    return this.#runs.has(id);
  }

  /** Resolves once the run has stored an event, and rejects with whatever kept it from that. */
  async start(id: string, work: (watcher: Watcher) => Promise<unknown>): Promise<void> {
    const earlier = this.#runs.get(id);
    if (earlier?.hasEnded) await earlier.done;
    // A second click.
    if (this.has(id)) return;
    this.#requireRoom();

    return new Promise((resolve, reject) => {
      let hasBegun = false;
      const run: Attended = { controller: new AbortController(), hasEnded: false, done: Promise.resolve() };
      const onEvent: Watcher['onEvent'] = (_, { ending }) => {
        hasBegun = true;
        run.hasEnded = ending !== null;
        resolve();
      };
      this.#runs.set(id, run);
      run.done = work({ signal: run.controller.signal, onEvent })
        .catch((error) => {
          if (!hasBegun) reject(error);
          else if (!(error instanceof Suspension)) this.onError(error);
        })
        .finally(() => {
          this.#runs.delete(id);
          resolve();
        });
    });
  }

  cancel(id: string): void {
    this.#runs.get(id)?.controller.abort(new Cancellation(STOPPED));
  }

  /** Leaves each log as it stands, so that its run can be resumed. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    const runs = [...this.#runs.values()];
    for (const { controller } of runs) controller.abort(new Suspension('PatchPilot is stopping.'));
    await Promise.all(runs.map(({ done }) => done));
  }

  #requireRoom(): void {
    if (this.#isStopping) throw new LimitReached('PatchPilot is stopping.', WAIT_SECONDS);
    if ([...this.#runs.values()].filter(({ hasEnded }) => !hasEnded).length < this.most) return;
    throw new LimitReached(`As many runs are under way as this server takes at once (${this.most}).`, WAIT_SECONDS);
  }
}
