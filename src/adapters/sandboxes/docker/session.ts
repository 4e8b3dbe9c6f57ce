import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { COMMAND_ENV } from '../command.js';
import type { Container } from './container.js';
import { type Sink, splitFrames } from './frames.js';
import { HOME, USER_ID } from './layout.js';
import { replyReader } from './replies.js';

const NOWHERE: Sink = { write: () => {} };

/** One `sh` that runs as the commands' user and reads requests from its input. A command can kill it. */
export interface Session {
  readonly isOpen: boolean;
  /**
   * Runs a script in the shell itself, and returns the value of `$pp_reply` afterwards, or `null` if the shell ended
   * first. The reply ends at a random mark, which is in no argument, variable or file that a command could print.
   */
  ask(script: string, output: Sink): Promise<string | null>;
  /** Sends an empty line, for the script in progress to read. If that has ended, the shell ignores it. */
  nudge(): void;
  /** `null` while the engine thinks that the shell is running. */
  exitCode(abortSignal: AbortSignal): Promise<number | null>;
  close(): void;
}

export async function openSession({ api }: Container, abortSignal: AbortSignal): Promise<Session> {
  const exec = await api.exec({
    Cmd: ['/bin/sh', '-s'],
    Env: Object.entries({ HOME, ...COMMAND_ENV }).map(([name, value]) => `${name}=${value}`),
    User: `${USER_ID}:${USER_ID}`,
    AttachStdin: true,
    AttachStdout: true,
    abortSignal,
  });
  const stream = (await exec.start({ hijack: true, stdin: true, abortSignal })) as Socket;
  stream.setNoDelay?.(true);

  let isOpen = true;
  let pending: (Sink & { abandon(): void }) | undefined;
  const close = () => {
    isOpen = false;
    stream.destroy();
    pending?.abandon();
  };
  splitFrames(stream, { write: (chunk) => pending?.write(chunk) }, NOWHERE).then(close, close);

  return {
    get isOpen() {
      return isOpen;
    },
    ask: (script, output) =>
      new Promise((resolve) => {
        if (!isOpen) return resolve(null);
        const mark = randomUUID();
        const { write, flush } = replyReader(mark, output, resolve);
        const abandon = () => {
          flush();
          resolve(null);
        };
        pending = { write, abandon };
        // The braces make the shell read the whole request before it runs any, which leaves its input to the script.
        stream.write(`{ ${script}\necho "${mark} $pp_reply"; } 2>/dev/null\n`);
      }),
    nudge: () => void stream.write('\n'),
    exitCode: async (signal) => (await exec.inspect({ abortSignal: signal })).ExitCode,
    close,
  };
}
