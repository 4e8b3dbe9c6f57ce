import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../../adapters/store/database.js';
import { tidySummaries } from '../../adapters/store/run-summaries.js';
import { promptly } from '../service/health.js';

/** Webhooks and requests wait while the embedded database works, so it rests between batches. */
const REST_MS = 20;
/** So many new rows leave the planner's statistics behind. */
const MANY = 200;

interface Source {
  /** Returns the size of the batch that it has worked off; 0 when none was left. */
  catchUp(): Promise<number>;
}

/** Fills the list from the logs. A long backlog, as after an upgrade, is worked off in the background. */
export class RunIndex {
  #working: Promise<void> | undefined;
  #isBehind = false;
  #isStopped = false;

  constructor(
    private readonly database: Database,
    private readonly sources: () => readonly Source[],
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Resolves when the list is up to date, or after a moment if that is far off. Never rejects. */
  async refresh(): Promise<void> {
    this.#working ??= this.#workOff()
      .catch(this.onError)
      .finally(() => {
        this.#working = undefined;
        this.#isBehind = false;
      });
    if (!this.#isBehind) await promptly(this.#working);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#working;
  }

  async #workOff(): Promise<void> {
    let total = 0;
    while (!this.#isStopped) {
      const before = total;
      for (const source of this.sources()) total += await source.catchUp();
      if (total === before) return total >= MANY ? tidySummaries(this.database) : undefined;
      this.#isBehind = total >= MANY;
      if (this.#isBehind) await sleep(REST_MS);
    }
  }
}
