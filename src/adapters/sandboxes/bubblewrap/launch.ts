import { type ChildProcess, type IOType, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Readable } from 'node:stream';
import type { CommandResult } from '../../../core/test-run.js';
import { killProcess, type RunOptions, runProcess, type Started } from '../host/process.js';
import { sandboxLost } from '../lifetime.js';
import { HOST_NAME, USER_ID, WORKSPACE } from './layout.js';
import { commandOwner, type Machine } from './machine.js';

const INFO_FD = 3;
export const READY_FD = 4;
/** How long bwrap gets to end in good order, before it is killed too. */
const GRACE_MS = 30_000;

/** The kernel's signal on a parent's death does not pass from one user to another, so this watches the worker's pipe. */
const WATCHER = `
exec 5<&0 </dev/null
( (read -r _ <&5; kill -9 0) >/dev/null 2>&1 ${INFO_FD}>&- ${READY_FD}>&- & )
exec "$@" 5<&-`;

/**
 * Process 1 of the sandbox. When it ends, the kernel kills all the others before it tells bwrap. So once bwrap has ended,
 * nothing is left that could swap a file for a link while the worker reads it.
 */
const init = (prelude: string) => `
${prelude}
echo >&${READY_FD}
exec ${READY_FD}>&- 5>&2 2>/dev/null
(exec /bin/sh -c -- "$1" 2>&5 5>&-)
exit $?`;

export interface Launch {
  machine: Machine;
  /** bwrap's arguments for the file system. */
  mounts: string[];
  limiters: string[];
  env: Record<string, string>;
  /** Shell that runs inside first, and exits if the command cannot. */
  prelude: string;
}

function commandLine({ machine, mounts, limiters, env, prelude }: Launch, command: string): string[] {
  const { bwrap, setpriv, canDisableNamespaces } = machine;
  const confined = (fileSystem: string[]) =>
    [
      ['/bin/sh', '-c', WATCHER, 'sh', bwrap],
      ['--unshare-all', '--unshare-user', ...(canDisableNamespaces ? ['--disable-userns'] : [])],
      ['--uid', `${USER_ID}`, '--gid', `${USER_ID}`, '--cap-drop', 'ALL', '--hostname', HOST_NAME],
      ['--die-with-parent', '--new-session', '--as-pid-1', '--info-fd', `${INFO_FD}`],
      [...fileSystem, '--proc', '/proc', '--remount-ro', '/dev', '--remount-ro', '/', '--chdir', WORKSPACE],
      // Not in bwrap's own environment: a repository may set LD_PRELOAD, and bwrap starts outside.
      Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
      ['--', ...limiters, '/bin/sh', '-c', init(prelude), 'sh', command],
    ].flat();
  if (!setpriv) return confined(mounts);

  // Only root can reach the tools in its home, so a first bwrap lays out the files before the worker's rights go.
  const owner = commandOwner();
  return [
    [bwrap, ...mounts, '--bind', '/proc', '/proc', '--cap-add', 'CAP_SETUID', '--cap-add', 'CAP_SETGID', '--'],
    [setpriv, `--reuid=${owner}`, `--regid=${owner}`, '--clear-groups', '--inh-caps=-all'],
    confined(['--dev-bind', '/', '/']),
  ].flat();
}

/** The first match in what the stream carries; `null` if it ends without one. */
function awaitMatch(stream: Readable, pattern: RegExp): Promise<RegExpMatchArray | null> {
  return new Promise((resolve) => {
    let text = '';
    stream.on('close', () => resolve(null)).on('error', () => resolve(null));
    stream.on('data', (chunk) => {
      text += chunk;
      const match = text.match(pattern);
      if (match) resolve(match);
    });
  });
}

/** Node cannot close a child's files, only replace them. */
function spawnWithout(inheritedFds: number[], [program = '', ...args]: string[], outputFd: number): ChildProcess {
  const nothing = openSync('/dev/null', 'r');
  try {
    const stdio: (IOType | number)[] = ['pipe', outputFd, outputFd, 'pipe', 'pipe'];
    while (stdio.length <= Math.max(...inheritedFds))
      stdio.push(inheritedFds.includes(stdio.length) ? nothing : 'ignore');
    return spawn(program, args, { cwd: '/', env: {}, detached: true, stdio });
  } finally {
    closeSync(nothing);
  }
}

function start(command: string, launch: Launch, outputFd: number): Started & { isReady: Promise<boolean> } {
  const child = spawnWithout(launch.machine.inheritedFds, commandLine(launch, command), outputFd);
  const info = awaitMatch(child.stdio[INFO_FD] as Readable, /"child-pid": *(\d+)\D/);
  const killIfRunning = (id: number) => {
    if (id && child.exitCode === null && child.signalCode === null) killProcess(id);
  };
  return {
    child,
    isReady: awaitMatch(child.stdio[READY_FD] as Readable, /\n/).then(Boolean),
    kill() {
      void info.then((match) => killIfRunning(Number(match?.[1])));
      setTimeout(killIfRunning, GRACE_MS, -Number(child.pid)).unref();
    },
  };
}

/** Throws `sandbox_lost`, with bwrap's words as its cause, if the command never started: that is no failing test. */
export async function runConfined(command: string, launch: Launch, options: RunOptions): Promise<CommandResult> {
  let isReady = Promise.resolve(false);
  const result = await runProcess((outputFd) => {
    const started = start(command, launch, outputFd);
    isReady = started.isReady;
    return started;
  }, options);
  if (result.exitCode !== null && !(await isReady)) throw sandboxLost(new Error(result.output));
  return result;
}
