import type { Logger } from 'pino';
import type { TakenJob } from '../../adapters/store/lanes.js';
import type { Release } from '../../adapters/store/leases.js';
import { PatchPilotError, Postponement, Suspension } from '../../core/errors.js';
import type { Hold } from './hold.js';
import type { JobHandlers } from './job.js';

const MAX_CRASHES = 5;
/** With the waits below, a job outlasts about four hours of GitHub being down. */
const MAX_FAILURES = 60;
/** An error that nothing explains is unlikely to pass, and the job's line waits meanwhile. About four minutes. */
const MAX_UNEXPLAINED_FAILURES = 9;
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 300_000;

/** Does what a job needs next, and says what becomes of it. Never throws. */
export async function carryOut(hold: Hold, handlers: JobHandlers, log: Logger): Promise<Release> {
  const { taken, signal } = hold;
  if (taken.crashes >= MAX_CRASHES) {
    const reason = `The worker went down ${taken.crashes} times in a row while it had this job, which got no further.`;
    return setAside(taken, reason, log);
  }
  try {
    signal.throwIfAborted();
    const release = await handle(hold, handlers);
    // A handler that returns under a fired signal may have left something out.
    signal.throwIfAborted();
    return release;
  } catch (error) {
    if (!signal.aborted) return afterError(taken, error, log);
    log.info({ reason: signal.reason.message }, 'Let go of a job, which any worker may resume.');
    return { kind: 'handed-back', waitMs: 0 };
  }
}

async function handle(hold: Hold, handlers: JobHandlers): Promise<Release> {
  const { line, cancelReason, setAsideReason, hasLog } = hold.taken;
  if (cancelReason !== null && !hasLog) return { kind: 'finished' };
  if (setAsideReason !== null) await handlers.setAside(hold.job(), setAsideReason);
  else if (line !== null) await handlers.run(hold.job());
  else {
    const line = await handlers.receive(hold.job());
    if (line !== null) return { kind: 'received', line };
  }
  return { kind: 'finished' };
}

function afterError(job: TakenJob, err: unknown, log: Logger): Release {
  if (err instanceof Suspension) {
    const waitMs = Math.max(FIRST_WAIT_MS, err instanceof Postponement ? err.until.getTime() - Date.now() : 0);
    log.warn({ reason: err.message, waitMs }, 'A job was put off, and will be tried again.');
    return { kind: 'handed-back', waitMs };
  }
  const failures = job.failures + 1;
  const isExplained = err instanceof PatchPilotError;
  if (failures < (isExplained ? MAX_FAILURES : MAX_UNEXPLAINED_FAILURES)) {
    log.warn({ err }, 'A job failed, and will be tried again.');
    return { kind: 'failed', waitMs: Math.min(FIRST_WAIT_MS * 2 ** job.failures, LONGEST_WAIT_MS) };
  }
  const last = isExplained ? err.message : "PatchPilot met an error of its own; the operator's log has the details.";
  return setAside(job, `The job failed ${failures} times in a row. ${last}`, log, err);
}

function setAside({ line, setAsideReason }: TakenJob, reason: string, log: Logger, err?: unknown): Release {
  log.error({ err, reason }, setAsideReason ? 'A job that was set aside could not be reported.' : 'Set a job aside.');
  // Before intake, nothing says that its sender may make the App write.
  return { kind: 'set-aside', reason, isToBeReported: line !== null && setAsideReason === null };
}
