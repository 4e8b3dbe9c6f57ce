import { lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Database } from '../../adapters/store/database.js';
import { deleteExpiredLines, runsWithoutJob } from '../../adapters/store/expired-jobs.js';
import { JOB_ID } from '../../adapters/store/jobs.js';
import { isOwned } from '../runs/trace.js';
import type { Environment } from '../settings/environment.js';
import { numberSetting } from '../settings/settings.js';
import { ownTraces, statLog } from '../workspace/traces.js';

const INTERVAL_MS = 3600_000;
const DAY_MS = 86_400_000;
/** Webhooks wait while the embedded database works, so it is given little at once, and rests in between. */
const BATCH = 25;
const REST_MS = 50;

interface Retention {
  database: Database;
  home: string;
  days: number;
  log: Logger;
  signal: AbortSignal;
}

/** `null` keeps everything. GitHub can send a webhook again for a week, and only its job shows that it was handled. */
export function readRetentionDays(env: Environment): number | null {
  return numberSetting(env, 'PATCHPILOT_RETENTION_DAYS', 0, { least: 7, most: 36_500 }) || null;
}

/** Deletes what has expired, at once and then every hour. It resolves after the signal has fired, and never rejects. */
export async function enforceRetention(retention: Retention): Promise<void> {
  const { log, signal } = retention;
  while (!signal.aborted) {
    await deleteExpired(retention).catch((err) => log.warn({ err }, 'Old jobs could not be deleted yet.'));
    await sleep(INTERVAL_MS, undefined, { signal, ref: false }).catch(() => {});
  }
}

export async function deleteExpired(retention: Retention): Promise<void> {
  const { database, days, log, signal } = retention;
  let jobs = 0;
  while (!signal.aborted) {
    const deleted = await deleteExpiredLines(database, days, BATCH);
    if (deleted === 0) break;
    jobs += deleted;
    await sleep(REST_MS);
  }
  const traces = (await deleteTraces(retention)) + (await deleteWorkspaceTraces(retention));
  if (jobs + traces > 0) log.info({ jobs, traces, days }, 'Deleted what was older than the retention limit.');
}

/** A trace lies with the worker that ended its run, so each process looks for those whose job any has deleted. */
async function deleteTraces({ database, home, days, signal }: Retention): Promise<number> {
  const traces = join(home, 'traces');
  // The command line names its traces otherwise, and they are not ours to delete.
  const runs = (await namesIn(traces)).filter((name) => JOB_ID.test(name));
  let count = 0;
  while (runs.length > 0 && !signal.aborted) {
    for (const run of await runsWithoutJob(database, runs.splice(0, 20 * BATCH))) {
      // Its job may be in another database, which the operator has yet to restore here.
      const folder = await lstat(join(traces, run)).catch(() => null);
      if (!folder || folder.mtimeMs > Date.now() - days * DAY_MS) continue;
      await rm(join(traces, run), { recursive: true, force: true });
      count++;
    }
  }
  return count;
}

/** The runs that were started or opened from the page. The list follows their folder. */
async function deleteWorkspaceTraces({ home, days, signal }: Retention): Promise<number> {
  let count = 0;
  for (const name of await namesIn(ownTraces(home))) {
    const trace = join(ownTraces(home), name);
    const log = signal.aborted ? null : await statLog(trace);
    if (!log || log.mtimeMs > Date.now() - days * DAY_MS || isOwned(trace)) continue;
    await rm(trace, { recursive: true, force: true });
    count++;
  }
  return count;
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return [];
    throw error;
  });
}
