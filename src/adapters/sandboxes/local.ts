import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { PatchPilotError } from '../../core/errors.js';
import type { Sandbox, SandboxProvider } from '../../core/ports/sandbox.js';
import { killTree } from '../process-tree.js';
import { COMMAND_ENV } from './command.js';
import { listenFor } from './host/doorway.js';
import { modulesOf, toolEnv } from './host/env.js';
import { runProcess, type Started } from './host/process.js';
import type { Root } from './host/root.js';
import type { Commands, Host, HostOptions } from './host/sandbox.js';
import { hostSnapshot } from './host/snapshot.js';

/** Leaves a watcher in the group, which kills it if our end of the input closes: that is, if the worker dies. */
const LAUNCHER = `
exec 3<&0 </dev/null
( (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & )
exec /bin/sh -c -- "$1" 3<&-`;

/** Runs commands on this machine, each sandbox in a temporary folder. It keeps accidents out, not attacks. */
export function localSandboxes(options: HostOptions, platform = process.platform): SandboxProvider {
  const host: Host = {
    name: 'local',
    fixedPaths: null,
    owner: null,
    enter: (root, signal) => enter(root, options, signal),
  };
  return {
    name: host.name,
    async check() {
      if (platform === 'win32' || !existsSync('/bin/sh')) {
        throw new PatchPilotError(
          'sandbox_unavailable',
          `The local sandbox needs /bin/sh and process groups, which ${platform === 'win32' ? 'Windows' : 'this machine'} lacks.`,
          'Use the docker sandbox (Docker Desktop with Linux containers), or run PatchPilot under WSL.',
        );
      }
      return [
        "The local sandbox runs the repository's code and the model's commands unisolated on this machine, " +
          'with your files and your network. Use it only for code and issues that you trust.',
      ];
    },
    snapshot: (blueprint, signal) => hostSnapshot(host, options, blueprint, signal),
  };
}

function startInGroup(command: string, cwd: string, env: NodeJS.ProcessEnv, outputFd: number): Started {
  const child = spawn('/bin/sh', ['-c', LAUNCHER, 'sh', command], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', outputFd, outputFd],
  });
  return { child, kill: () => child.pid && killTree(child.pid) };
}

async function enter(root: Root, options: HostOptions, signal: AbortSignal): Promise<Commands> {
  // Node and npm look upward, so the workspace itself stays exactly the tree.
  const modules = modulesOf(options.dependenciesFrom);
  if (modules) await symlink(modules, join(root.path, 'node_modules'));

  const baseEnv = {
    ...toolEnv(options.env, options.dependenciesFrom),
    ...COMMAND_ENV,
    HOME: root.home,
    TMPDIR: root.tmp,
    // Git looks upward too, and must not find a repository that happens to hold the temporary folder.
    GIT_CEILING_DIRECTORIES: root.path,
  };
  const exec: Sandbox['exec'] = (command, { timeoutMs, env }) =>
    runProcess((outputFd) => startInGroup(command, root.workspace, { ...baseEnv, ...env }, outputFd), {
      privateFolder: root.path,
      timeoutMs,
      signal,
    });
  return {
    exec,
    async openDoorway(accept) {
      const { server, close } = await listenFor(accept, { host: '127.0.0.1', port: 0 });
      return { port: (server.address() as AddressInfo).port, exec, close };
    },
  };
}
