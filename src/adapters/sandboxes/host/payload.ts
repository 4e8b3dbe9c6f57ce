import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { reach } from '../disk.js';
import { sandboxLost } from '../lifetime.js';
import { relocate, relocationSchema } from './relocation.js';
import { copyFolders, makeRoot, noRoom, type Root, removeLargeRoot } from './root.js';
import { survey } from './survey.js';

const KEPT_FOLDERS = ['workspace', 'home'];
const RELOCATION_FILE = 'relocation.json';

async function assertWhole(top: string): Promise<void> {
  for (const name of KEPT_FOLDERS) if (!(await reach(join(top, name)))?.isDirectory()) throw sandboxLost();
}

/**
 * Moves what an install left into `folder`, and returns its size. The path that it was made at is never used again, so
 * a reference that relocation cannot see, as in a compressed file, fails instead of reaching unpatched code.
 */
export async function storePayload(root: Root, folder: string, isRelocated: boolean, signal: AbortSignal) {
  await assertWhole(root.path);
  const { sizeBytes, relocation } = await survey(root.path, KEPT_FOLDERS, isRelocated ? root.token : null, signal);
  await mkdir(folder);
  for (const name of KEPT_FOLDERS) {
    const source = join(root.path, name);
    // The cache may be on another file system.
    await rename(source, join(folder, name)).catch(() => copyFolders([source], folder, signal));
  }
  await writeFile(join(folder, RELOCATION_FILE), JSON.stringify(relocation));
  return sizeBytes;
}

async function copyPayload(folder: string, signal: AbortSignal): Promise<Root> {
  const root = await makeRoot();
  try {
    const relocation = relocationSchema
      .nullable()
      .parse(JSON.parse(await readFile(join(folder, RELOCATION_FILE), 'utf8')));
    const sources = KEPT_FOLDERS.map((name) => join(folder, name));
    await copyFolders(sources, root.path, signal);
    if (relocation) await relocate(root.path, relocation, root.token);
    return root;
  } catch (error) {
    await removeLargeRoot(root);
    signal.throwIfAborted();
    throw noRoom(error);
  }
}

export interface Copies {
  /** The caller removes it. */
  take(): Promise<Root>;
  /** Ends the copying, and removes the copy that nobody took. */
  stop(): Promise<void>;
}

/** Copies of a payload, each made while the one before is in use. Throws if the first cannot be made. */
export async function copiesOf(folder: string, signal: AbortSignal): Promise<Copies> {
  const stopped = new AbortController();
  const copy = () => copyPayload(folder, AbortSignal.any([signal, stopped.signal]));
  let spare: Promise<Root | null> = Promise.resolve(await copy());
  return {
    async take() {
      const taken = spare;
      spare = copy().catch(() => null);
      return (await taken) ?? copy();
    },
    async stop() {
      stopped.abort(sandboxLost());
      const root = await spare;
      if (root) await removeLargeRoot(root);
    },
  };
}
