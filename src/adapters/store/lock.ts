import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, readdir, realpath, rm, symlink } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { withDir } from 'tmp-promise';
import { PatchPilotError } from '../../core/errors.js';

type Release = () => Promise<void>;

/** Takes a lock that ends exactly when this process does, and holds while it is merely paused: a listening socket. */
export async function lockFolder(folder: string, platform = process.platform): Promise<Release> {
  const release = await (platform === 'win32' ? lockByPipe(folder) : lockBySocket(folder));
  if (release) return release;
  throw new PatchPilotError(
    'store_failed',
    `Another PatchPilot process is using the database in ${folder}. Two would lose each other's jobs.`,
    'Stop that process, or give this one a PATCHPILOT_HOME of its own.',
  );
}

/** On Windows, Node listens on named pipes. They lie in no folder, and only one process can hold a name. */
async function lockByPipe(folder: string): Promise<Release | null> {
  await mkdir(folder, { recursive: true });
  const name = createHash('sha256')
    .update((await realpath(folder)).toLowerCase())
    .digest('hex')
    .slice(0, 32);
  const server = createServer((socket) => socket.destroy()).unref();
  return once(server.listen(`\\\\.\\pipe\\patchpilot-${name}`), 'listening').then(
    () => async () => void server.close(),
    (error: NodeJS.ErrnoException) => (error.code === 'EADDRINUSE' ? null : Promise.reject(error)),
  );
}

/** Each contender listens under a name of its own before it tries the others, so two can never both win. */
async function lockBySocket(folder: string): Promise<Release | null> {
  const locks = join(folder, 'locks');
  const own = `${randomBytes(6).toString('hex')}.sock`;
  const server = createServer((socket) => socket.destroy()).unref();
  const release = async () => {
    server.close();
    await rm(join(locks, own), { force: true });
  };
  await mkdir(locks, { recursive: true, mode: 0o700 });

  const isTaken = await viaShortPath(locks, async (path) => {
    await once(server.listen(join(path, own)), 'listening');
    for (const name of (await readdir(locks)).filter((other) => other !== own && other.endsWith('.sock'))) {
      if (await isListening(join(path, name))) return true;
      await rm(join(locks, name), { force: true });
    }
    return false;
  });
  if (!isTaken) return release;
  await release();
  return null;
}

/** A socket's path may be only about 100 bytes long. */
function viaShortPath<T>(folder: string, use: (path: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(folder) < 80) return use(folder);
  const useLink = async ({ path }: { path: string }) => {
    await symlink(folder, join(path, 'l'));
    return use(join(path, 'l'));
  };
  return withDir(useLink, { tmpdir: '/tmp', unsafeCleanup: true });
}

function isListening(path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(path, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on('error', ({ code }: NodeJS.ErrnoException) => resolve(code !== 'ECONNREFUSED' && code !== 'ENOENT'));
  });
}
