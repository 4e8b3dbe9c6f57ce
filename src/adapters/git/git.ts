import { spawn } from 'node:child_process';
import { dirname, resolve } from 'node:path';
import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { PatchPilotError } from '../../core/errors.js';
import { oneLine, printable } from '../../core/text.js';
import { killTree } from '../process-tree.js';

type Environment = Record<string, string | undefined>;
type Input = string | Buffer | Iterable<Buffer> | AsyncIterable<Buffer>;

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

/** Git in one folder. Its environment may hold a token, so no error carries that. */
export interface Git {
  /** For a command whose failure is an answer. */
  attempt(args: string[], input?: Input): Promise<GitResult>;
  /** Throws `source_failed` if the command fails. */
  run(args: string[], input?: Input): Promise<Buffer>;
  /** Like `run`, for output that may not fit in memory. */
  stream(args: string[], input?: Input): AsyncIterable<Buffer>;
  with(env: Environment): Git;
}

/** Given as arguments, these outrank every configuration file. */
const SETTINGS = ['core.fsmonitor=', 'core.hooksPath=/dev/null', 'gc.auto=0', 'maintenance.auto=false'];

/** Of git's own variables, only those that say where it is installed and how it reaches the network are inherited. */
const INHERITED = /^(?!GIT_)|^GIT_(EXEC_PATH$|SSL_|PROXY_SSL_|HTTP_PROXY_)/i;

const MAX_OUTPUT_BYTES = 500_000_000;

const FIXED: Environment = {
  LC_ALL: 'C',
  // No protocol is allowed unless a caller names it, so a partial clone cannot start fetching by itself.
  GIT_ALLOW_PROTOCOL: '',
  GIT_ASKPASS: '',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_TERMINAL_PROMPT: '0',
};

export function gitIn(folder: string, env: Environment, signal?: AbortSignal): Git {
  const call = (args: string[], input: Input = '') => ({ folder, env, signal, args, input });
  const attempt: Git['attempt'] = async (args, input) => start(call(args, input), { keepsOutput: true }).result;
  return {
    attempt,
    run: async (args, input) => outputOf(await attempt(args, input)),
    async *stream(args, input) {
      const { stdout, result, stop } = start(call(args, input), { keepsOutput: false });
      // A reader may pause for long, or leave early, while the command fails.
      const ended = result.catch(() => {});
      try {
        yield* stdout;
        outputOf(await result);
      } finally {
        stop();
        await ended;
      }
    },
    with: (more) => gitIn(folder, { ...env, ...more }, signal),
  };
}

/** Git's complaint on one line, without its `fatal:` and `error:` marks. */
export function reasonOf({ stderr }: Pick<GitResult, 'stderr'>): string {
  const lines = printable(stderr)
    .split('\n')
    .filter((line) => line.trim() && !/^(hint|warning):/.test(line))
    .map((line) => line.replace(/^(fatal|error): /, '').replace(/\.$/, ''));
  return oneLine(lines.join('; '), 600) || 'it gave no reason';
}

/** The records of a command run with `-z`. Bytes that are not UTF-8 become U+FFFD. */
export function recordsOf(output: Buffer): string[] {
  return output.toString().split('\0').slice(0, -1);
}

export function lineOf(output: Buffer): string {
  return output.toString().replace(/\n$/, '');
}

export function outputOf(result: GitResult): Buffer {
  if (result.ok) return result.stdout;
  throw new PatchPilotError(
    'source_failed',
    `Git failed: ${reasonOf(result)}.`,
    'Check that the repository is whole (`git fsck`) and that the temporary folder has free space.',
  );
}

interface Call {
  folder: string;
  env: Environment;
  signal: AbortSignal | undefined;
  args: string[];
  input: Input;
}

function start({ folder, env, signal, args, input }: Call, { keepsOutput }: { keepsOutput: boolean }) {
  signal?.throwIfAborted();
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
  // Git's HTTP helper outlives a killed git and keeps its pipes open, so its whole tree has to be ended.
  const isWindows = process.platform === 'win32';
  const hasOwnGroup = signal !== undefined && !isWindows;
  // A run starts git dozens of times, and a wrapper such as execa costs more each time than git itself does.
  const child = spawn('git', ['-C', resolve(folder), ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
    env: { ...inherited, ...FIXED, ...env },
    // Windows looks for a program in the working directory first, where a repository may have a git.exe of its own.
    cwd: isWindows ? dirname(process.execPath) : undefined,
    detached: hasOwnGroup,
    windowsHide: true,
  });

  let isRunning = true;
  let failure: NodeJS.ErrnoException | undefined;
  const stop = () => {
    if (!isRunning || child.pid === undefined) return;
    if (hasOwnGroup || isWindows) killTree(child.pid);
    else child.kill('SIGKILL');
  };
  const fail = (error: Error) => {
    failure ??= error;
    stop();
  };
  signal?.addEventListener('abort', stop);
  child.on('error', fail);

  const stdout = keepsOutput ? collect(child.stdout, fail) : [];
  const stderr = collect(child.stderr, fail);
  const closed = new Promise<number | null>((onClose) => child.on('close', onClose)).finally(() => {
    isRunning = false;
  });
  const result = Promise.all([closed, feed(child.stdin, input, fail)]).then(([status]): GitResult => {
    signal?.removeEventListener('abort', stop);
    signal?.throwIfAborted();
    if (failure instanceof PatchPilotError) throw failure;
    if (failure?.code === 'ENOENT' && child.pid === undefined) throw gitMissing();
    return {
      ok: status === 0 && !failure,
      stdout: Buffer.concat(stdout),
      stderr: Buffer.concat(stderr).toString() || (failure?.message ?? ''),
    };
  });
  return { stdout: child.stdout as AsyncIterable<Buffer>, result, stop };
}

/** The list grows as the output comes. */
function collect(output: Readable, fail: (error: Error) => void): Buffer[] {
  const chunks: Buffer[] = [];
  let bytes = 0;
  output.on('error', fail).on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= MAX_OUTPUT_BYTES) chunks.push(chunk);
    else fail(new Error(`it printed more than ${MAX_OUTPUT_BYTES / 1e6} MB`));
  });
  return chunks;
}

/** Git may stop reading early, which its exit status explains. Only an input that breaks off is a failure here. */
async function feed(stdin: Writable, input: Input, fail: (error: Error) => void): Promise<void> {
  stdin.on('error', () => {});
  if (typeof input === 'string' || Buffer.isBuffer(input)) return void stdin.end(input);
  async function* watched(chunks: Iterable<Buffer> | AsyncIterable<Buffer>) {
    try {
      for await (const chunk of chunks) yield chunk;
    } catch (error) {
      if (!stdin.destroyed) fail(error as Error);
    }
  }
  await pipeline(Readable.from(watched(input), { objectMode: false }), stdin).catch(() => {});
}

const gitMissing = () =>
  new PatchPilotError(
    'source_failed',
    'PatchPilot needs git, and there is none on the PATH.',
    'Install git 2.31 or later, and check that `git --version` works for this user.',
  );
