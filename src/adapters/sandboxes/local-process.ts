import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, constants, openSync, unlinkSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as os } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { CommandResult } from '../../core/test-run.js';
import { endsWithin } from './command.js';
import { OutputCapture } from './output.js';

/** How long to wait for output from a process that left the group and still holds the pipe. */
const DRAIN_MS = 1000;

/** Leaves a watcher in the group, which kills it if our end of the input closes: that is, if the worker dies. */
const LAUNCHER = `
exec 3<&0 </dev/null
( (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & )
exec /bin/sh -c -- "$1" 3<&-`;

interface RunOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Where a file can be made for a moment. */
  privateFolder: string;
  timeoutMs: number;
  signal: AbortSignal;
}

/** Node's own "pipes" are sockets, on which `echo > /dev/stderr` fails. */
async function openPipe(folder: string): Promise<{ reader: Socket; writerFd: number }> {
  const path = join(folder, randomUUID());
  await promisify(execFile)('/bin/sh', ['-c', 'command -p mkfifo "$1"', 'sh', path], { env: {} });
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writerFd = openSync(path, constants.O_WRONLY);
  unlinkSync(path);
  return { reader: new Socket({ fd, readable: true, writable: false }), writerFd };
}

function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group has already gone.
  }
}

function exitCodeOf({ exitCode, signalCode }: ChildProcess): number | null {
  return signalCode ? 128 + os.signals[signalCode] : exitCode;
}

/** Runs a command in a process group of its own, and kills the group however the command ends. */
export async function runInGroup(command: string, options: RunOptions): Promise<CommandResult> {
  const { cwd, env, privateFolder, timeoutMs, signal } = options;
  const { reader, writerFd } = await openPipe(privateFolder);
  const output = new OutputCapture();
  const drained = new Promise((resolve) => reader.on('close', resolve).on('error', resolve));
  reader.on('data', (chunk) => output.write(chunk));

  const startedAt = performance.now();
  let child: ChildProcess;
  try {
    signal.throwIfAborted();
    child = spawn('/bin/sh', ['-c', LAUNCHER, 'sh', command], {
      cwd,
      env,
      detached: true,
      stdio: ['pipe', writerFd, writerFd],
    });
  } finally {
    closeSync(writerFd);
  }

  const kill = () => killGroup(child);
  signal.addEventListener('abort', kill);
  try {
    const exited = once(child, 'exit');
    const isInTime = await endsWithin(timeoutMs, exited);
    const durationMs = Math.round(performance.now() - startedAt);
    kill();
    await exited;
    await endsWithin(DRAIN_MS, drained);
    signal.throwIfAborted();
    return { exitCode: isInTime ? exitCodeOf(child) : null, output: output.text(), durationMs };
  } finally {
    signal.removeEventListener('abort', kill);
    reader.destroy();
  }
}
