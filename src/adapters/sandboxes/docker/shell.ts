import { addAbortSignal, type Duplex } from 'node:stream';
import type Docker from 'dockerode';
import { shellQuote } from '../../../core/text.js';
import { OutputCapture } from '../output.js';
import type { Container } from './container.js';
import { type Sink, splitFrames } from './frames.js';
import { USER_ID } from './layout.js';

const MAX_REPLY_BYTES = 4 * 1024 * 1024;

interface Shell {
  exec: Docker.Exec;
  input: Duplex;
  /** What it printed to standard error, once both outputs have closed. */
  ended: Promise<string>;
}

/** Starts `/bin/sh` as the commands' user. */
export async function startShell(
  container: Container,
  { args, env = {}, stdout }: { args: string[]; env?: Record<string, string>; stdout: Sink },
  abortSignal: AbortSignal,
): Promise<Shell> {
  const exec = await container.api.exec({
    Cmd: ['/bin/sh', ...args],
    Env: Object.entries(env).map(([name, value]) => `${name}=${value}`),
    User: `${USER_ID}:${USER_ID}`,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    abortSignal,
  });
  const input = addAbortSignal(abortSignal, await exec.start({ hijack: true, stdin: true, abortSignal }));
  const stderr = new OutputCapture();
  return { exec, input, ended: splitFrames(input, stdout, stderr).then(() => stderr.text()) };
}

/** Runs a script of our own, of any length, and returns the start of its output. It must run to its last line. */
export function runScript(container: Container, script: string): Promise<string> {
  return container.use(async (abortSignal) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const write = (chunk: Buffer) => {
      if (bytes < MAX_REPLY_BYTES) chunks.push(chunk);
      bytes += chunk.length;
    };
    const { input, ended } = await startShell(container, { args: ['-s'], stdout: { write } }, abortSignal);
    input.write(`${script}\necho finished >&2; exit\n`);
    const errors = await ended;
    if (!errors.endsWith('finished\n')) throw new Error(`A script in the container stopped early: ${errors}`);
    return Buffer.concat(chunks).toString();
  });
}

/** The names in a folder. */
export async function listFolder(container: Container, folder: string): Promise<string[]> {
  const script = `
    chmod u+rwx ${shellQuote(folder)} && cd ${shellQuote(folder)} || exit
    for name in * .[!.]* ..?*; do
      if [ -e "./$name" ] || [ -L "./$name" ]; then printf '%s/' "$name"; fi
    done`;
  return (await runScript(container, script)).split('/').slice(0, -1);
}
