import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdir, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, PatchPilotError } from '../../../core/errors.js';
import { removeAll } from '../disk.js';
import { ownerMark } from '../owner.js';

const REMOVAL_TRIES = 3;

/** The temporary folder that holds all of one sandbox. */
export interface Root {
  path: string;
  /** The end of its path, which occurs nowhere else. All have one length, and no way of quoting a path changes one. */
  token: string;
  workspace: string;
  home: string;
  scratch: string;
  tmp: string;
}

export function noRoom(cause: unknown): PatchPilotError {
  return new PatchPilotError(
    'sandbox_unavailable',
    `The sandbox's folder could not be made: ${messageOf(cause)}`,
    'Set TMPDIR to a folder that you can write to, on a disk with room.',
    { cause },
  );
}

/** The folders inside it are named, not made. */
export async function makeRoot(): Promise<Root> {
  try {
    const token = ownerMark() + randomBytes(4).toString('hex');
    // Runners report real paths, and the temporary folder may be behind a link.
    const path = join(await realpath(tmpdir()), `patchpilot-${token}`);
    await mkdir(path, { mode: 0o700 });
    const at = (name: string) => join(path, name);
    return { path, token, workspace: at('workspace'), home: at('home'), scratch: at('scratch'), tmp: at('tmp') };
  } catch (cause) {
    throw noRoom(cause);
  }
}

/** A process that was killed a moment ago can still add a file, so one pass is not always enough. */
export async function removeRoot(root: Root, triesLeft = REMOVAL_TRIES): Promise<void> {
  await removeAll(root.path).catch((error) =>
    triesLeft > 1 ? removeRoot(root, triesLeft - 1) : Promise.reject(error),
  );
}

/** Runs one of the system's own utilities. Even when the signal fires, it has ended by the time this settles. */
async function utility(name: string, args: string[], signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  const running = promisify(execFile)(name, args, { env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' } });
  const stop = () => running.child.kill('SIGKILL');
  signal?.addEventListener('abort', stop);
  await running.finally(() => signal?.removeEventListener('abort', stop));
}

/** For installed dependencies, `rm` is several times as quick. What a command locked is left for the second pass. */
export async function removeLargeRoot(root: Root): Promise<void> {
  await utility('rm', ['-rf', root.path]).catch(() => {});
  await removeRoot(root);
}

/** Copies folders into another, with their links, modes and times. No file of a copy is a hard link to the original. */
export async function copyFolders(folders: string[], into: string, signal: AbortSignal): Promise<void> {
  const sharingBlocks = process.platform === 'darwin' ? '-c' : '--reflink=auto';
  await utility('cp', ['-a', sharingBlocks, ...folders, into], signal).catch(async (error) => {
    // Not every `cp` knows the option.
    if (!/option|clonefile/i.test(messageOf(error))) throw error;
    await utility('cp', ['-af', ...folders, into], signal);
  });
}
