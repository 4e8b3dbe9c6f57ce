import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { writeBackup } from '../../adapters/store/backup.js';
import { type Database, openDatabase } from '../../adapters/store/database.js';
import { embeddedDatabase } from '../../adapters/store/embedded.js';
import { lockFolder } from '../../adapters/store/lock.js';
import { type QueueStatus, queueStatus, setPaused } from '../../adapters/store/queue-status.js';
import { restoreBackup } from '../../adapters/store/restore.js';
import { serverDatabase } from '../../adapters/store/server.js';
import { hasCode, messageOf, PatchPilotError } from '../../core/errors.js';

export type { QueueStatus };

/** What an operator can do, the same on a database and through the server that holds it. */
export interface Operations {
  status(): Promise<QueueStatus>;
  setPaused(isPaused: boolean): Promise<QueueStatus>;
  backup(destination: Writable): Promise<void>;
  restore(bytes: Readable): Promise<{ createdAt: string; queue: QueueStatus }>;
}

export function operationsOn(database: Database): Operations {
  const status = () => queueStatus(database).catch(explain);
  return {
    status,
    setPaused: (isPaused) => setPaused(database, isPaused).then(status, explain),
    backup: (destination) => writeBackup(database, destination).catch(explain),
    restore: async (bytes) => ({
      createdAt: await restoreBackup(database, bytes).catch(explain),
      queue: await status(),
    }),
  };
}

/** For a command. One that only reads does not migrate, so the version that wrote the database can still use it. */
export async function openOperations(
  { home, url }: { home: string; url: string | undefined },
  { onlyReads }: { onlyReads: boolean },
): Promise<Operations & Pick<Database, 'close'>> {
  if (onlyReads && !url && !hasEmbeddedDatabase(home)) {
    throw new PatchPilotError(
      'store_failed',
      `There is no database in ${home}, and DATABASE_URL is not set.`,
      'Give this command the same DATABASE_URL and PATCHPILOT_HOME as the server.',
    );
  }
  const openAsItIs = async () => (url ? serverDatabase(url) : embeddedDatabase(home));
  const database = await (onlyReads ? openAsItIs().catch(explain) : openDatabase({ home, url }));
  return { ...operationsOn(database), close: () => database.close() };
}

export const hasEmbeddedDatabase = (home: string) => existsSync(join(home, 'database', 'PG_VERSION'));

const addressFile = (home: string) => join(home, 'server-address');

/** Tells commands where the server that holds the embedded database listens. Returns a function that takes it back. */
export async function announceServer(home: string, url: string): Promise<() => Promise<void>> {
  await writeFile(addressFile(home), url, { mode: 0o600 });
  return () => rm(addressFile(home), { force: true });
}

/** The address of the server that holds the embedded database. The lock decides, since a killed server leaves its note. */
export async function findServer(home: string): Promise<string | null> {
  const url = await readFile(addressFile(home), 'utf8').catch(() => null);
  if (!url) return null;
  try {
    const unlock = await lockFolder(home);
    await rm(addressFile(home), { force: true }).finally(unlock);
    return null;
  } catch (error) {
    return hasCode(error, 'store_failed') ? url : explain(error);
  }
}

function explain(cause: unknown): never {
  if (cause instanceof PatchPilotError) throw cause;
  // A host with several addresses fails with one error for each, and no message of its own.
  const [first = cause] = (cause as Partial<AggregateError>).errors ?? [];
  throw new PatchPilotError(
    'store_failed',
    `The operation did not complete: ${messageOf(first)}`,
    'Check that the database is running and that the disk has room, then try again.',
    { cause },
  );
}
