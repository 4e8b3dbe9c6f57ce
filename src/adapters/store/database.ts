import { messageOf, PatchPilotError } from '../../core/errors.js';
import { embeddedDatabase } from './embedded.js';
import { migrate } from './migrations.js';
import { serverDatabase } from './server.js';
import type { Database } from './sql.js';

export type { Database, Sql } from './sql.js';

interface Place {
  home: string;
  /** Of a PostgreSQL server. Without it, the database is a folder in `home`, for this process alone. */
  url?: string | undefined;
}

/** Opens the database and brings its schema up to date. */
export async function openDatabase(place: Place): Promise<Database> {
  let database: Database | undefined;
  try {
    database = place.url ? serverDatabase(place.url) : await embeddedDatabase(place.home);
    await migrate(database);
    return database;
  } catch (error) {
    await database?.close();
    throw error instanceof PatchPilotError ? error : didNotOpen(place, error);
  }
}

function didNotOpen({ home, url }: Place, cause: unknown): PatchPilotError {
  if (!url) {
    const remedy = 'Set PATCHPILOT_HOME to a folder on a local disk that this user may write to.';
    return new PatchPilotError('store_failed', `The database in ${home} did not open: ${messageOf(cause)}`, remedy, {
      cause,
    });
  }
  // A host with several addresses fails with one error for each, and no message of its own.
  const [first = cause] = (cause as Partial<AggregateError>).errors ?? [];
  return new PatchPilotError(
    'store_failed',
    `The database at DATABASE_URL did not open: ${messageOf(first)}`,
    'Check that PostgreSQL is running, that the database exists, and that the user may create schemas in it.',
  );
}
