import { type ChildProcess, execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, constants, fchmodSync, openSync, unlinkSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as os } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { CommandResult } from '../../../core/test-run.js';
import { endsWithin } from '../command.js';
import { OutputCapture } from '../output.js';

/** How long to wait for output from a process that left the group and still holds the pipe. */
const DRAIN_MS = 1000;

export interface Started {
  child: ChildProcess;
  /** Ends the child and all that it started. It is also called after the child has ended by itself. */
  kill(): void;
}

export interface RunOptions {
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
  // Opening /dev/stderr checks these permissions, and the command may run as another user.
  fchmodSync(writerFd, 0o622);
  return { reader: new Socket({ fd, readable: true, writable: false }), writerFd };
}

/** A negative id names a process group. */
export function killProcess(id: number): void {
  try {
    process.kill(id, 'SIGKILL');
  } catch {
    // It has already gone.
  }
}

function exitCodeOf({ exitCode, signalCode }: ChildProcess): number | null {
  return signalCode ? 128 + os.signals[signalCode] : exitCode;
}

/** Starts a process with both of its streams on one pipe, collects what it prints, and kills it however it ends. */
export async function runProcess(start: (outputFd: number) => Started, options: RunOptions): Promise<CommandResult> {
  const { privateFolder, timeoutMs, signal } = options;
  const { reader, writerFd } = await openPipe(privateFolder);
  const output = new OutputCapture();
  const drained = new Promise((resolve) => reader.on('close', resolve).on('error', resolve));
  reader.on('data', (chunk) => output.write(chunk));

  const startedAt = performance.now();
  let started: Started;
  try {
    signal.throwIfAborted();
    started = start(writerFd);
  } finally {
    closeSync(writerFd);
  }

  const { child, kill } = started;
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
