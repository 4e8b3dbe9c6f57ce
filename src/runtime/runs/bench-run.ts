import { cp, realpath } from 'node:fs/promises';
import { basename } from 'node:path';
import { withDir } from 'tmp-promise';
import { cloneSource } from '../../adapters/git/clone.js';
import { folderSource } from '../../adapters/git/folder.js';
import type { Patch } from '../../core/patch.js';
import type { Model } from '../../core/ports/model.js';
import type { Publisher } from '../../core/ports/publisher.js';
import type { BaseTree, Source } from '../../core/ports/source.js';
import { type Issue, newTask } from '../../core/task.js';
import type { CommandResult } from '../../core/test-run.js';
import { Lab } from '../../verify/lab.js';
import type { Services } from '../services.js';
import { settingsFor } from '../settings/repository-settings.js';
import { runTraced, type TracedRun, type Watcher } from './traced-run.js';

export interface BenchRun extends Watcher {
  tree: BaseTree;
  issue: Issue;
  givenCheck?: string;
  model: Model | null;
  /** Where the trace goes. */
  folder: string;
}

const writesNothing: Publisher = async () => ({ kind: 'folder', isWritten: false });

/** A run like any other, whose fix is only measured. */
export async function runForBench(services: Services, request: BenchRun): Promise<TracedRun> {
  const { tree, issue, givenCheck, model, folder } = request;
  const task = newTask({ goal: 'fix', issue, base: tree.base, givenCheck: givenCheck ?? null });
  const configured = await settingsFor(tree, services.settings, givenCheck);
  return runTraced(services, folder, { task, tree, ...configured, model, publisher: writesNothing }, request);
}

/** Runs a command on a patched tree, in a sandbox that no run ever sees. */
export async function execApart(
  { sandboxes, settings }: Services,
  { tree, patch, command, timeoutMs }: { tree: BaseTree; patch: Patch; command: string; timeoutMs: number },
  signal: AbortSignal,
): Promise<CommandResult> {
  const configured = await settingsFor(tree, settings);
  const lab = new Lab({ ...configured, tree, sandboxes, isGivenCheck: false, onCommand: async () => {}, signal });
  try {
    const { installation } = await lab.bench();
    return await installation.lend(patch, (sandbox) => sandbox.exec(command, { timeoutMs }));
  } finally {
    await lab.dispose();
  }
}

/**
 * A folder's files, apart from any repository that it is or lies in. That one's history could give the fix away, and
 * its `.gitignore` would hide a whole suite that is installed under `node_modules`.
 */
export function detachedSource(folder: string): Source {
  const filter = (path: string) => !['.git', 'node_modules'].includes(basename(path));
  return (signal) =>
    withDir(
      async ({ path }) => {
        await cp(await realpath(folder), path, { recursive: true, verbatimSymlinks: true, filter });
        return folderSource(path)(signal);
      },
      { unsafeCleanup: true },
    );
}

/** One commit of a public repository, and nothing that came after it. */
export const commitSource = (url: string, commit: string): Source => cloneSource({ url, ref: 'commit', commit });
