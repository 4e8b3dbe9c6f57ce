import { randomBytes } from 'node:crypto';
import { type FileHandle, open, rename, rm, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { messageOf, PatchPilotError } from '../core/errors.js';
import { readWebToken } from '../runtime/access/web-token.js';
import { findServer, type Operations, openOperations, type QueueStatus } from '../runtime/service/operations.js';
import { readDatabaseUrl } from '../runtime/settings/app-settings.js';
import { loadOperatorSettings } from './open-services.js';
import { lines } from './plain.js';
import { operationsThrough } from './server-client.js';
import { EXIT, type Terminal } from './terminal.js';

export async function queueCommand(
  action: 'status' | 'pause' | 'resume',
  flags: { json?: boolean },
  terminal: Terminal,
): Promise<number> {
  const status = await operate(terminal, (it) =>
    action === 'status' ? it.status() : it.setPaused(action === 'pause'),
  );
  terminal.stdout.write(flags.json ? `${JSON.stringify(status, null, 2)}\n` : describeQueue(status));
  return EXIT.success;
}

/** The file gets its name only once it is whole and on disk, so a failure leaves an earlier backup as it was. */
export async function backupCommand(file: string, terminal: Terminal): Promise<number> {
  const path = resolve(terminal.cwd, file);
  const cannotWrite = (cause: unknown) => unusableFile(`${path} cannot be written`, cause);
  if ((await stat(path).catch(() => null))?.isFile() === false) cannotWrite('it is not a plain file');
  const draft = `${path}.${randomBytes(4).toString('hex')}.partial`;
  const handle = await open(draft, 'wx', 0o600).catch(cannotWrite);
  try {
    const write = (it: Operations) =>
      it.backup(addAbortSignal(terminal.signal, handle.createWriteStream({ flush: true })));
    await operate(terminal, write, { onlyReads: true });
    await rename(draft, path).catch(cannotWrite);
  } finally {
    await handle.close();
    await rm(draft, { force: true });
  }
  terminal.stdout.write(lines(`Wrote ${path} (${(await stat(path)).size.toLocaleString('en')} bytes).`));
  return EXIT.success;
}

export async function restoreCommand(file: string, terminal: Terminal): Promise<number> {
  const handle = await openBackup(resolve(terminal.cwd, file));
  const read = (it: Operations) => it.restore(addAbortSignal(terminal.signal, handle.createReadStream()));
  const { createdAt, queue } = await operate(terminal, read).finally(() => handle.close());
  terminal.stdout.write(lines(`Restored the backup of ${createdAt}.`, describeQueue(queue)));
  return EXIT.success;
}

async function openBackup(path: string): Promise<FileHandle> {
  const cannotRead = (cause: unknown) => unusableFile(`${path} cannot be read`, cause);
  if ((await stat(path).catch(cannotRead)).isDirectory()) cannotRead('it is a folder');
  return open(path).catch(cannotRead);
}

function unusableFile(what: string, cause: unknown): never {
  throw new PatchPilotError('usage', `${what}: ${messageOf(cause)}.`, 'Name a file that this user may use.', { cause });
}

/** Two processes on the embedded database would lose each other's writes, so a server that holds it is asked. */
async function operate<T>(
  terminal: Terminal,
  use: (operations: Operations) => Promise<T>,
  access = { onlyReads: false },
): Promise<T> {
  const settings = await loadOperatorSettings(terminal);
  const url = readDatabaseUrl(settings.env);
  const server = url ? null : await findServer(settings.home);
  if (server) return use(operationsThrough(server, await readWebToken(settings), terminal.signal));
  const operations = await openOperations({ home: settings.home, url }, access);
  return use(operations).finally(operations.close);
}

function describeQueue({ paused, waiting, running, setAside, oldestWaitingSeconds, workers }: QueueStatus): string {
  return lines(
    paused ? 'The queue is paused: no run starts until `patchpilot queue resume`.' : 'The queue is active.',
    `  waiting    ${waiting}${waiting > 0 ? `, the oldest for ${oldestWaitingSeconds} s` : ''}`,
    `  running    ${running}`,
    `  set aside  ${setAside}`,
    `  workers    ${workers}`,
  );
}
