import { PgBoss } from 'pg-boss';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import type { Database } from './database.js';
import { LANES, type Lane } from './lanes.js';

const HEARTBEAT_INTERVAL_SECONDS = 2;
const SUPERVISION_INTERVAL_SECONDS = 3;
const CLOSING_TIMEOUT_MS = 25_000;

/** The right to work on one job of a lane: an active entry in pg-boss, whose id is the job's lease. */
export interface Turn {
  id: string;
  /** A heartbeat out of turn. `false` if the entry has lapsed. */
  renew(): Promise<boolean>;
}

export interface Turns {
  /** Has some worker with a free slot look at the lane. At most one turn waits for each lane. */
  offer(lane: Lane): void;
  take(lane: Lane, slots: number, use: (turn: Turn) => Promise<void>): Promise<void>;
  /** Takes no more, and waits for those in use. */
  close(): Promise<void>;
}

/** A turn lapses when its holder has been silent for `timeoutSeconds`. */
export async function openTurns(
  database: Database,
  timeoutSeconds: number,
  onError: (error: unknown) => void,
): Promise<Turns> {
  const boss = await startBoss(database, onError);
  const offers = new Map<Lane, Promise<unknown>>();
  let isClosed = false;
  return {
    offer(lane) {
      if (isClosed || offers.has(lane)) return;
      const offer = boss.send(lane, null, { heartbeatSeconds: timeoutSeconds }).catch(onError);
      offers.set(
        lane,
        offer.finally(() => offers.delete(lane)),
      );
    },
    async take(lane, localConcurrency, use) {
      if (localConcurrency === 0) return;
      const options = {
        localConcurrency,
        heartbeatRefreshSeconds: HEARTBEAT_INTERVAL_SECONDS,
        pollingIntervalSeconds: 1,
        notifyPollingIntervalSeconds: 1,
      };
      await boss.work(lane, options, async ([entry]) => {
        if (entry) await use({ id: entry.id, renew: async () => (await boss.touch(lane, entry.id)).affected > 0 });
      });
    },
    async close() {
      isClosed = true;
      await Promise.all(offers.values());
      await boss.stop({ graceful: true, timeout: CLOSING_TIMEOUT_MS }).catch(onError);
    },
  };
}

async function startBoss(database: Database, onError: (error: unknown) => void): Promise<PgBoss> {
  const boss = new PgBoss({
    ...database.queueConnection,
    useListenNotify: true,
    schedule: false,
    registerInstance: false,
    // Its spans would be of turns, most of which are empty.
    openTelemetry: { enabled: false },
    superviseIntervalSeconds: SUPERVISION_INTERVAL_SECONDS,
    monitorIntervalSeconds: SUPERVISION_INTERVAL_SECONDS,
    maintenanceIntervalSeconds: 300,
  });
  boss.on('error', onError);
  try {
    await boss.start();
    for (const lane of LANES) {
      await boss.createQueue(lane, {
        policy: 'short',
        notify: true,
        retryLimit: 0,
        expireInSeconds: 23 * 3600,
        deleteAfterSeconds: 60,
      });
    }
    // Version 0.1 kept an entry for each job here. The table of jobs has them all.
    await boss.deleteQueue('jobs');
    return boss;
  } catch (cause) {
    await boss.stop({ graceful: false }).catch(onError);
    const remedy =
      "Check that the database is running, and that PatchPilot's user owns the schema `pgboss` or may create it.";
    throw new PatchPilotError('store_failed', `The queue did not start: ${messageOf(cause)}`, remedy, { cause });
  }
}
