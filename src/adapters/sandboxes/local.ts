import { existsSync } from 'node:fs';
import { mkdir, realpath, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { dir } from 'tmp-promise';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import type { Sandbox, SandboxProvider } from '../../core/ports/sandbox.js';
import type { BaseTree } from '../../core/ports/source.js';
import { COMMAND_ENV, refusalOf } from './command.js';
import { removeAll } from './disk.js';
import { superviseSnapshot } from './lifetime.js';
import { toolEnv } from './local-env.js';
import { LocalFolder } from './local-folder.js';
import { runInGroup } from './local-process.js';

interface LocalOptions {
  /** Commands get only the variables that find tools. */
  env: NodeJS.ProcessEnv;
  /** A checkout whose `node_modules` and `.venv` are used where they are. */
  dependenciesFrom?: string;
}

const REMOVAL_TRIES = 3;

/** Runs commands on this machine, each sandbox in a temporary folder. It keeps accidents out, not attacks. */
export function localSandboxes(options: LocalOptions): SandboxProvider {
  return {
    name: 'local',
    async check() {
      if (!existsSync('/bin/sh')) {
        throw new PatchPilotError(
          'sandbox_unavailable',
          'The local sandbox needs /bin/sh, and this machine has none.',
          'Use the docker sandbox, or run PatchPilot under WSL.',
        );
      }
      return [
        "The local sandbox runs the repository's code and the model's commands unisolated on this machine, " +
          'with your files and your network. Use it only for code and issues that you trust.',
      ];
    },
    async snapshot({ tree }, signal) {
      signal.throwIfAborted();
      return superviseSnapshot({ image: null, start: (lifetime) => startSandbox(tree, options, lifetime) }, signal);
    },
  };
}

async function makeRoot(): Promise<string> {
  try {
    // Runners report real paths, and the temporary folder may be behind a link.
    return await realpath((await dir({ prefix: 'patchpilot', keep: true })).path);
  } catch (cause) {
    throw new PatchPilotError(
      'sandbox_unavailable',
      `The local sandbox could not make its folder: ${messageOf(cause)}`,
      'Set TMPDIR to a folder that you can write to.',
      { cause },
    );
  }
}

/** A process that was killed a moment ago can still add a file, so one pass is not always enough. */
async function removeRoot(root: string, triesLeft = REMOVAL_TRIES): Promise<void> {
  await removeAll(root).catch((error) => (triesLeft > 1 ? removeRoot(root, triesLeft - 1) : Promise.reject(error)));
}

async function startSandbox(tree: BaseTree, options: LocalOptions, signal: AbortSignal): Promise<Sandbox> {
  const root = await makeRoot();
  const workspace = new LocalFolder(join(root, 'workspace'), signal);
  const scratch = new LocalFolder(join(root, 'scratch'), signal);
  const ownFolders = { HOME: join(root, 'home'), TMPDIR: join(root, 'tmp') };
  try {
    for (const folder of [workspace.path, scratch.path, ...Object.values(ownFolders)]) await mkdir(folder);
    // Node and npm look upward, so the workspace itself stays exactly the tree.
    const modules = options.dependenciesFrom && resolve(options.dependenciesFrom, 'node_modules');
    if (modules && existsSync(modules)) await symlink(modules, join(root, 'node_modules'));
    await workspace.fill(tree.files());
  } catch (error) {
    await removeRoot(root);
    throw error;
  }

  const baseEnv = {
    ...toolEnv(options.env, options.dependenciesFrom),
    ...ownFolders,
    ...COMMAND_ENV,
    // Git looks upward too, and must not find a repository that happens to hold the temporary folder.
    GIT_CEILING_DIRECTORIES: root,
  };
  const place = { cwd: workspace.path, privateFolder: root, signal };
  return {
    workspace,
    scratch,
    exec: (command, { timeoutMs, env = {} }) =>
      workspace.use(
        async () =>
          refusalOf(command, env) ?? runInGroup(command, { ...place, timeoutMs, env: { ...baseEnv, ...env } }),
      ),
    close: () => removeRoot(root),
  };
}
