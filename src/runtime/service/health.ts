import type { Database } from '../../adapters/store/database.js';

/** Under the usual time limits of probes and scrapes, so that they get an answer that says what is wrong. */
const PATIENCE_MS = 2000;

/** `null` if the database fails, or takes too long. */
export async function promptly<T>(answer: Promise<T>, patienceMs = PATIENCE_MS): Promise<T | null> {
  let timer: NodeJS.Timeout | undefined;
  const tooLate = new Promise<null>((resolve) => {
    timer = setTimeout(resolve, patienceMs, null);
  });
  return Promise.race([answer.catch(() => null), tooLate]).finally(() => clearTimeout(timer));
}

export async function isAnswering({ sql }: Database): Promise<boolean> {
  return (await promptly(sql.query('SELECT 1'))) !== null;
}
