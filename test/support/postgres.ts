import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chown, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';
import { postgresPrograms } from './postgres-programs.mjs';

const NOBODY = 65_534;
export const POSTGRES_PASSWORD = 'postgres-canary-0123456789';

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** A real PostgreSQL server on loopback, whose data goes when it stops. Its tests need `postgres`. */
export async function startPostgres() {
  // PostgreSQL refuses to run as root, and another user may not be able to enter TMPDIR.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : null;
  const folder = await mkdtemp('/tmp/test-postgres-');
  await writeFile(join(folder, 'password'), POSTGRES_PASSWORD, { mode: 0o644 });
  if (user) await chown(folder, user.uid, user.gid);
  const run = (program: string, ...args: string[]) =>
    execa(join(postgresPrograms() ?? '', program), ['--pgdata=data', ...args], {
      cwd: folder,
      env: { PATH: process.env.PATH, LC_ALL: 'C' },
      extendEnv: false,
      ...user,
    });

  const port = await freePort();
  const urlOf = (name: string) => `postgres://patchpilot:${POSTGRES_PASSWORD}@127.0.0.1:${port}/${name}`;
  const options = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off`;
  const up = () => run('pg_ctl', 'start', '--wait', '--timeout=120', '--log=log', `--options=${options}`);
  const down = (mode: string) => run('pg_ctl', 'stop', '--wait', `--mode=${mode}`);
  await run('initdb', '--no-sync', '--encoding=UTF8', '--username=patchpilot', '--auth=password', '--pwfile=password');
  await up();

  return {
    /** The URL of a new, empty database. */
    async newDatabase(): Promise<string> {
      const name = `test_${randomBytes(6).toString('hex')}`;
      const client = new pg.Client(urlOf('postgres'));
      await client.connect();
      await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
      return urlOf(name);
    },
    /** `immediate` is a crash: connections are cut, and the server recovers from its log. */
    async restart({ mode = 'fast', whileDown }: { mode?: 'fast' | 'immediate'; whileDown?(): Promise<unknown> } = {}) {
      await down(mode);
      try {
        await whileDown?.();
      } finally {
        await up();
      }
    },
    async stop(): Promise<void> {
      await down('immediate').finally(() => rm(folder, { recursive: true, force: true }));
    },
  };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
