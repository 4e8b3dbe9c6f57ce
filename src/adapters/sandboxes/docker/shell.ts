import { count } from '../../../core/text.js';
import { sandboxLost } from '../lifetime.js';
import { tooMuchToRead } from './archive.js';
import type { Container } from './container.js';
import { openSession, type Session } from './session.js';

const MAX_REPLY_MB = 64;

/** The way to run things in a container. An exec takes the engine tens of milliseconds, so one is made to last. */
export interface Shell {
  readonly container: Container;
  readonly isBusy: boolean;
  /** Lends a session to one piece of work at a time, starting another if the last has ended. Fails as `use` does. */
  lend<T>(work: (session: Session, abortSignal: AbortSignal) => Promise<T>, timeoutMs?: number): Promise<T>;
  close(): void;
}

export function shellIn(container: Container): Shell {
  let session: Session | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let borrowers = 0;
  const close = () => session?.close();

  const lendNow: Shell['lend'] = async (work, timeoutMs) => {
    try {
      return await container.use(async (abortSignal) => {
        if (!session?.isOpen) session = await openSession(container, abortSignal);
        return work(session, abortSignal);
      }, timeoutMs);
    } catch (error) {
      // It may be in the middle of a reply.
      close();
      throw error;
    } finally {
      borrowers -= 1;
    }
  };

  return {
    container,
    get isBusy() {
      return borrowers > 0;
    },
    lend(work, timeoutMs) {
      borrowers += 1;
      const result = queue.then(() => lendNow(work, timeoutMs));
      queue = result.catch(() => {});
      return result;
    },
    close,
  };
}

/** Runs a script of our own, of any length. Returns its output, or `null` if it stops itself with a failing `exit`. */
export function tryScript(shell: Shell, script: string): Promise<Buffer | null> {
  return shell.lend(async (session) => {
    const chunks: Buffer[] = [];
    let bytesLeft = MAX_REPLY_MB * 2 ** 20;
    const write = (chunk: Buffer) => {
      bytesLeft -= chunk.length;
      if (bytesLeft >= 0) chunks.push(chunk);
    };
    const status = await session.ask(`(${script}\nexit 0) </dev/null; pp_reply=$?`, { write });
    if (status === null) throw new Error(`The container's shell ended: ${Buffer.concat(chunks).subarray(0, 1000)}`);
    if (bytesLeft < 0) throw tooMuchToRead(`${count(MAX_REPLY_MB, 'MB', 'MB')} of file names in one place`);
    return status === '0' ? Buffer.concat(chunks) : null;
  });
}

/** For a script that must run to its last line. */
export async function runScript(shell: Shell, script: string): Promise<Buffer> {
  const output = await tryScript(shell, script);
  if (!output) throw sandboxLost(new Error(`A script in the container stopped early: ${script.slice(-200)}`));
  return output;
}
