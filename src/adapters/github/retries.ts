import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, PatchPilotError, Postponement } from '../../core/errors.js';
import { redactLookalikes } from '../../core/redact.js';

/** They span about three seconds. A longer outage is for the queue to sit out. */
export const MAX_TRIES = 7;
const FIRST_WAIT_MS = 50;
/** A longer wait would hold a worker that other installations can use. */
const MAX_WAIT_IN_PLACE_MS = 60_000;
/** GitHub counts requests by the hour. */
const MAX_POSTPONEMENT_MS = 60 * 60_000;

/** What Octokit throws. A request that got no answer has status 500 and no response. */
export interface RequestError {
  status: number;
  message: string;
  response?: { headers: Record<string, string | number | undefined> };
}

export class GitHubError extends PatchPilotError {
  constructor(
    message: string,
    remedy: string,
    /** The same request may work later. */
    readonly isTransient: boolean,
    options?: ErrorOptions,
  ) {
    super('github_failed', message, remedy, options);
  }
}

/** GitHub said no, and would say so again. */
export const isRefusal = (error: unknown): error is GitHubError => error instanceof GitHubError && !error.isTransient;

export function isRequestError(error: unknown, ...statuses: number[]): error is RequestError {
  const hasStatus =
    typeof error === 'object' && error !== null && 'status' in error && typeof error.status === 'number';
  return hasStatus && (statuses.length === 0 || statuses.includes(error.status as number));
}

/** For `.catch()`: turns these statuses into `null`. */
export function nullOn(...statuses: number[]): (error: unknown) => null {
  return (error) => {
    if (isRequestError(error, ...statuses)) return null;
    throw error;
  };
}

/** Not a `RequestError`, so that an operation does not start over for a read that has had all its tries. */
class OutOfTries extends Error {
  constructor(readonly last: RequestError) {
    super(last.message);
  }
}

/**
 * Repeats a whole operation, not a write: GitHub may have acted on one that it answered with an error, so each try
 * must look before it writes. Throws `GitHubError`, a `Postponement` for a long rate limit, or the signal's reason.
 */
export async function withRetries<T>(
  action: string,
  operation: () => Promise<T>,
  signal: AbortSignal,
  maxWaitMs?: number,
): Promise<T> {
  try {
    return await persist(operation, signal, maxWaitMs);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof OutOfTries) throw explain(action, error.last, true);
    throw isRequestError(error) ? explain(action, error, false) : error;
  }
}

/** Tries again for as long as that may help. A refusal comes out as it is, for the operation to handle. */
export async function persist<T>(
  attempt: () => Promise<T>,
  signal: AbortSignal,
  maxWaitMs = MAX_WAIT_IN_PLACE_MS,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      if (!isRequestError(error)) throw error;
      const waitMs = waitAfter(error, tries);
      if (waitMs === null) throw error;
      if (waitMs > maxWaitMs) throw postponement(waitMs);
      if (tries === MAX_TRIES) throw new OutOfTries(error);
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

/** `null` if trying again cannot help. A 403 is a rate limit as often as it is a refusal. */
function waitAfter({ status, message, response }: RequestError, tries: number): number | null {
  const headers = response?.headers ?? {};
  if (status >= 500) return FIRST_WAIT_MS * 2 ** (tries - 1);
  if (status !== 403 && status !== 429) return null;
  if (Number(headers['retry-after']) >= 0) return 1000 * Number(headers['retry-after']);
  if (String(headers['x-ratelimit-remaining']) === '0') {
    // The reset is by GitHub's clock, which ours need not match.
    const nowMs = Date.parse(String(headers.date)) || Date.now();
    return Math.max(1000, 1000 * Number(headers['x-ratelimit-reset']) - nowMs || 0);
  }
  return status === 429 || /rate limit/i.test(message) ? 60_000 * tries : null;
}

function postponement(waitMs: number): Postponement {
  const until = new Date(Date.now() + Math.min(waitMs, MAX_POSTPONEMENT_MS));
  return new Postponement(`GitHub's rate limit is used up until ${until.toISOString()}.`, until);
}

function explain(action: string, cause: RequestError, isTransient: boolean): GitHubError {
  const answer = cause.response ? `${cause.status}: ${messageOf(cause).replace(/ - https:\S+$/, '')}` : 'no answer';
  // This is stored with the run, and a server or a proxy may repeat the token that it was sent.
  const message = redactLookalikes(`GitHub failed to ${action} (${answer}).`);
  if (cause.status === 401) {
    // The operator can mend these, so the job is worth keeping.
    const isClock = /'(exp|iat)'/.test(cause.message);
    const remedy = isClock
      ? "Correct this machine's clock: it is too far from GitHub's."
      : 'Check APP_ID and PRIVATE_KEY.';
    return new GitHubError(message, remedy, true, { cause });
  }
  const remedy = isTransient ? 'Try again later.' : "Check the App's permissions and the repository's rules.";
  return new GitHubError(message, remedy, isTransient, { cause });
}
