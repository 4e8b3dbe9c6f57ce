import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, Suspension } from '../../core/errors.js';
import type { Database } from './database.js';

/** Enough for a restart or a fail-over. */
const PATIENCE_MS = 20_000;
const PAUSE_MS = 250;

/**
 * PostgreSQL's codes for a lost connection (08), a deadlock (40), a lack of resources (53), a shutdown (57), a standby
 * (25006) and a transaction left idle (25P03); then the system's codes for a network that fails.
 */
const PASSING_CODE = /^((08|40|53|57)\w{3}|25006|25P03|E[A-Z]+|EAI_AGAIN)$/;
/** `pg` gives these no code. */
const PASSING_MESSAGE = /Connection terminated|not queryable|timeout exceeded when trying to connect/;

export function isOutage(error: unknown): boolean {
  return (
    PASSING_CODE.test(String((error as { code?: unknown } | null)?.code)) || PASSING_MESSAGE.test(messageOf(error))
  );
}

/**
 * Repeats `work` while the database is away, so it must be safe to repeat: only its answer may have been lost.
 * Throws a `Suspension` if the database stays away, or is silent.
 */
export async function patiently<T>(work: () => Promise<T>, patienceMs = PATIENCE_MS): Promise<T> {
  let isOver = false;
  let cause: unknown;
  async function persist(): Promise<T> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        cause = error;
        if (isOutage(error)) await sleep(PAUSE_MS);
        if (isOver || !isOutage(error)) throw error;
      }
    }
  }

  let timer: NodeJS.Timeout | undefined;
  const timeIsUp = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Suspension('The database does not answer.', { cause })), patienceMs);
  });
  try {
    return await Promise.race([persist(), timeIsUp]);
  } finally {
    isOver = true;
    clearTimeout(timer);
  }
}

/** The same database, with every statement and transaction done `patiently`. */
export function patientDatabase(database: Database): Database {
  const { sql } = database;
  return {
    ...database,
    sql: {
      query: (text, values) => patiently(() => sql.query(text, values)),
      exec: (text) => patiently(() => sql.exec(text)),
      transaction: (work) => patiently(() => sql.transaction(work)),
    },
  };
}
