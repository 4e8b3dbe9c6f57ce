import { join } from 'node:path';
import { PGlite, type Transaction } from '@electric-sql/pglite';
import { fromPglite } from 'pg-boss';
import { lockFolder } from './lock.js';
import { type Database, NUMBER_PARSERS, type Sql } from './sql.js';

/** PostgreSQL inside this process, which has its files to itself. */
export async function embeddedDatabase(home: string): Promise<Database> {
  const unlock = await lockFolder(home);
  const pglite = await PGlite.create(join(home, 'database')).catch(async (error) => {
    await unlock();
    throw error;
  });
  return {
    kind: 'embedded',
    sql: { ...sqlOn(pglite), transaction: (work) => pglite.transaction((inside) => work(sqlOn(inside))) },
    queueConnection: { db: fromPglite(pglite), backend: 'pglite' },
    close: () => pglite.close().finally(unlock),
  };
}

function sqlOn(connection: Pick<Transaction, 'query' | 'exec'>): Sql {
  return {
    query: (text, values) => connection.query(text, values, { parsers: NUMBER_PARSERS }),
    exec: (text) => connection.exec(text),
  };
}
