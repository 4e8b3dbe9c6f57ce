import pg from 'pg';
import { type Database, NUMBER_PARSERS, type Sql } from './sql.js';

const CONNECTIONS = 6;
/** pg-boss has its own, so that a burst of webhooks cannot hold up the heartbeats of runs. It adds one to listen on. */
const QUEUE_CONNECTIONS = 3;

/** The statement under way fails with the same error, and an error that nobody hears would end the process. */
const ignore = () => {};

/** A PostgreSQL server, which any number of processes may share. Connections are made as they are needed. */
export function serverDatabase(url: string): Database {
  const connection = {
    connectionString: url,
    application_name: 'patchpilot',
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
  const types = new pg.TypeOverrides();
  for (const [id, parse] of Object.entries(NUMBER_PARSERS)) types.setTypeParser(Number(id), parse);
  const pool = new pg.Pool({ ...connection, types, max: CONNECTIONS });
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  return {
    kind: 'server',
    sql: { ...sqlOn(pool), transaction: (work) => inTransaction(pool, work) },
    queueConnection: { ...connection, max: QUEUE_CONNECTIONS },
    close: () => pool.end(),
  };
}

function sqlOn(connection: pg.Pool | pg.PoolClient): Sql {
  return {
    query: (text, values) => connection.query<never>(text, values),
    exec: (text) => connection.query(text),
  };
}

async function inTransaction<T>(pool: pg.Pool, work: (sql: Sql) => Promise<T>): Promise<T> {
  const client = await pool.connect();
  try {
    await client.query('BEGIN');
    const result = await work(sqlOn(client));
    await client.query('COMMIT');
    client.release();
    return result;
  } catch (error) {
    // Closing the connection rolls back, whatever state it is in.
    client.release(true);
    throw error;
  }
}
