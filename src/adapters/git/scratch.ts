import { randomUUID } from 'node:crypto';
import { copyFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { dir } from 'tmp-promise';
import { ownerMark } from '../sandboxes/owner.js';
import { type Git, gitIn } from './git.js';

export type Setting = [key: string, value: string];

/** A private bare repository. It has no work tree and reads nobody's configuration, so no byte is ever converted. */
export interface Scratch {
  readonly path: string;
  git(signal?: AbortSignal): Git;
  /** Fills the index that `withIndex` hands out copies of. */
  loadIndex(tree: string, signal: AbortSignal): Promise<void>;
  /** Runs `work` on an index of its own, so calls may overlap. */
  withIndex<T>(work: (git: Git) => Promise<T>): Promise<T>;
  /** Safe to repeat. */
  dispose(): Promise<void>;
}

/** `git init` copies the habits of the file system into these; a tree has to hash the same everywhere. */
const PORTABLE = { 'core.ignoreCase': 'false', 'core.precomposeUnicode': 'false' };

export async function createScratch(signal: AbortSignal): Promise<Scratch> {
  const { path, cleanup } = await dir({ prefix: `patchpilot-${ownerMark()}`, unsafeCleanup: true });
  const env = {
    GIT_DIR: path,
    GIT_ATTR_NOSYSTEM: '1',
    GIT_CONFIG_NOSYSTEM: '1',
    // Hides ~/.gitconfig, the user's attributes, and the passwords in ~/.netrc.
    HOME: path,
    XDG_CONFIG_HOME: path,
    ...configEnvironment(Object.entries(PORTABLE)),
  };
  const git = (signal?: AbortSignal) => gitIn(path, env, signal);
  const baseIndex = join(path, 'base-index');
  let disposal: Promise<void> | undefined;

  try {
    await git(signal).run(['init', '--quiet', '--bare', '--template=', '--object-format=sha1']);
  } catch (error) {
    await cleanup();
    throw error;
  }
  return {
    path,
    git,
    async loadIndex(tree, signal) {
      await git(signal).with({ GIT_INDEX_FILE: baseIndex }).run(['read-tree', tree]);
    },
    async withIndex(work) {
      const index = join(path, `index-${randomUUID()}`);
      await copyFile(baseIndex, index);
      try {
        return await work(git().with({ GIT_INDEX_FILE: index }));
      } finally {
        await rm(index, { force: true });
      }
    },
    dispose() {
      disposal ??= cleanup();
      return disposal;
    },
  };
}

/**
 * Settings in the form that git reads from its environment, where no other user's `ps` shows them. They replace those
 * that are already there, apart from the first `keptCount`.
 */
export function configEnvironment(settings: readonly Setting[], keptCount = 0): Record<string, string> {
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${keptCount + index}`, key],
    [`GIT_CONFIG_VALUE_${keptCount + index}`, value],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(keptCount + settings.length) };
}
