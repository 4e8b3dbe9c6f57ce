import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Database } from '../../adapters/store/database.js';
import { insertJob } from '../../adapters/store/jobs.js';
import { LANES, type Lane, nextJob, takeJob } from '../../adapters/store/lanes.js';
import { type Release, reclaimJobs, releaseJob, standingLeases } from '../../adapters/store/leases.js';
import { patiently } from '../../adapters/store/outages.js';
import { openTurns, type Turn, type Turns } from '../../adapters/store/turns.js';
import { beat, findDeadWorkers, markEnded } from '../../adapters/store/workers.js';
import type { Trigger } from '../../core/trigger.js';
import type { WorkerSettings } from '../settings/app-settings.js';
import { carryOut } from './carry-out.js';
import { Hold } from './hold.js';
import type { JobHandlers } from './job.js';
import { every } from './periodic.js';

const QUICK_SLOTS = 4;
const ROUND_INTERVAL_MS = 1000;
/** For what someone waits on, as GitHub does for ten seconds on the answer to a webhook. */
const BRIEF_PATIENCE_MS = 7000;
/** How long a handler may take to clear up once its signal has fired. */
const GRACE_MS = 15_000;
/** While webhooks pour in, taking a job gives way to storing them, for this long at most. */
const GIVE_WAY_MS = 3000;
const LULL_MS = 250;
const STOPPING = 'PatchPilot is stopping.';

export type QueueSettings = Pick<
  WorkerSettings,
  'concurrency' | 'totalConcurrency' | 'installationConcurrency' | 'workerTimeoutSeconds'
>;

/**
 * One process's part in the queue. The table of jobs alone says what is left to do and in which order; pg-boss hands
 * out turns in which to do it, and notices when their holders go silent. So a turn that is lost loses no job.
 */
export class Queue {
  readonly #id = randomUUID();
  readonly #holds = new Map<Hold, Lane>();
  readonly #slots: Record<Lane, number>;
  #stopRounds: (() => Promise<void>) | undefined;
  #isStopping = false;
  #lastArrivalAt = 0;
  #cutOffSince: number | null = null;

  static async open(database: Database, settings: QueueSettings, log: Logger): Promise<Queue> {
    let quietUntil = 0;
    // While the database is away, every slot fails every second.
    const onError = (err: unknown) => {
      if (performance.now() < quietUntil) return;
      quietUntil = performance.now() + 60_000;
      log.warn({ err }, 'The queue met an error. Any others in the next minute are not logged.');
    };
    return new Queue(database, await openTurns(database, settings.workerTimeoutSeconds, onError), settings, log);
  }

  private constructor(
    private readonly database: Database,
    private readonly turns: Turns,
    private readonly settings: QueueSettings,
    private readonly log: Logger,
  ) {
    this.#slots = { quick: QUICK_SLOTS, runs: settings.concurrency };
  }

  /** The job is stored when this resolves. `false`: this delivery was stored before. */
  async add(delivery: string, trigger: Trigger): Promise<boolean> {
    this.#lastArrivalAt = performance.now();
    const isNew = await patiently(() => insertJob(this.database, delivery, trigger), BRIEF_PATIENCE_MS);
    if (isNew) this.turns.offer('quick');
    return isNew;
  }

  async work(handlers: JobHandlers): Promise<void> {
    await patiently(() => this.#round());
    this.#stopRounds = every(ROUND_INTERVAL_MS, () => this.#guardedRound());
    for (const lane of LANES) {
      await this.turns.take(lane, this.#slots[lane], (turn) =>
        this.#use(turn, lane, handlers).catch((err) => this.log.warn({ err }, 'The queue could not be updated.')),
      );
    }
  }

  /** Suspends what is under way, and hands its jobs back. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    for (const hold of this.#holds.keys()) hold.suspend(STOPPING);
    await Promise.all([this.#stopRounds?.(), this.turns.close()]);
    // If the database is away, the others learn of it by the timeout.
    await patiently(() => markEnded(this.database, [this.#id]), ROUND_INTERVAL_MS).catch(() => {});
  }

  get #taker() {
    const { totalConcurrency, installationConcurrency } = this.settings;
    return { id: this.#id, totalConcurrency, installationConcurrency };
  }

  async #use({ id: lease, renew }: Turn, lane: Lane, handlers: JobHandlers): Promise<void> {
    const { database } = this;
    await this.#untilLull();
    if (this.#isStopping) return;
    const taken = await patiently(() => takeJob(database, lane, this.#taker, lease));
    if (!taken) return;
    // There may be more to do.
    this.turns.offer(lane);

    const hold = new Hold(database, lease, taken, renew);
    if (this.#isStopping) hold.suspend(STOPPING);
    this.#holds.set(hold, lane);
    const working = carryOut(hold, handlers, this.log.child({ job: taken.id }));
    const release = await withinGrace(working, hold.signal);
    this.#holds.delete(hold);
    // Node 20 keeps a signal from `AbortSignal.any` while it has a listener, and some stay until it fires.
    hold.suspend('This worker has let go of the job.');
    await patiently(() => releaseJob(database, lease, taken, release));
    for (const next of LANES) this.turns.offer(next);
  }

  /** Node accepts one connection in each pass of its event loop, and work on jobs makes those passes long. */
  async #untilLull(): Promise<void> {
    const deadline = performance.now() + GIVE_WAY_MS;
    while (performance.now() < Math.min(deadline, this.#lastArrivalAt + LULL_MS)) await sleep(LULL_MS);
  }

  async #round(): Promise<void> {
    const { database, settings } = this;
    await beat(database, { id: this.#id, slots: settings.concurrency, timeoutSeconds: settings.workerTimeoutSeconds });

    const holds = [...this.#holds.keys()];
    if (holds.length > 0) {
      const standing = await standingLeases(
        database,
        holds.map(({ lease }) => lease),
      );
      for (const hold of holds) if (this.#holds.has(hold)) hold.learn(standing.get(hold.lease));
    }

    await markEnded(database, await findDeadWorkers(database, this.#id));
    for (const job of await reclaimJobs(database)) this.log.warn({ job }, 'Took a job back from a silent worker.');

    // Whatever became possible with nobody there to say so: a wait is over, a pause has ended, a turn was lost.
    for (const lane of LANES) {
      const hasRoom = [...this.#holds.values()].filter((held) => held === lane).length < this.#slots[lane];
      if (hasRoom && (await nextJob(database.sql, lane, this.#taker))) this.turns.offer(lane);
    }
  }

  async #guardedRound(): Promise<void> {
    const began = performance.now();
    try {
      await patiently(() => this.#round(), BRIEF_PATIENCE_MS);
      if (this.#cutOffSince !== null) this.log.info('The queue can use the database again.');
      this.#cutOffSince = null;
    } catch (err) {
      if (this.#cutOffSince === null) this.log.error({ err }, 'The queue cannot use the database.');
      this.#cutOffSince ??= began;
      // After the timeout, other workers may have these jobs.
      if (performance.now() - this.#cutOffSince < 1000 * this.settings.workerTimeoutSeconds) return;
      for (const hold of this.#holds.keys()) hold.suspend('This worker is cut off from the database.');
    }
  }
}

/** A handler that ignores its signal must not keep its job: without the lease it can write nothing. */
async function withinGrace(working: Promise<Release>, signal: AbortSignal): Promise<Release> {
  const done = new AbortController();
  async function graceEnds(): Promise<Release> {
    await once(signal, 'abort', { signal: done.signal });
    await sleep(GRACE_MS, undefined, { signal: done.signal });
    return { kind: 'handed-back', waitMs: 0 };
  }
  return Promise.race([working, graceEnds()]).finally(() => done.abort());
}
