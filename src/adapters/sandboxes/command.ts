import type { CommandResult } from '../../core/test-run.js';
import { count } from '../../core/text.js';

/** Linux takes no argument or variable beyond 128 KB. */
const MAX_COMMAND_BYTES = 100 * 1024;
/** A timer set for longer fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export const COMMAND_ENV = {
  CI: 'true',
  // Python trusts a .pyc while its source keeps its size and its time in whole seconds, as a quick edit often does.
  PYTHONDONTWRITEBYTECODE: '1',
};

/** The result for a command that no shell could be handed; `null` for any other. */
export function refusalOf(command: string, env: Record<string, string>): CommandResult | null {
  const refuse = (why: string) => ({ exitCode: 126, output: `The command was not run: ${why}\n`, durationMs: 0 });
  const text = command + Object.entries(env).flat().join('');
  if (text.includes('\0')) return refuse('it holds a NUL character.');
  if (Buffer.byteLength(text) <= MAX_COMMAND_BYTES) return null;
  return refuse(`it is longer than ${count(MAX_COMMAND_BYTES, 'byte')}. Put long text in a file.`);
}

/** Whether the work ends in time. Its failure is thrown if it comes in time, and is ignored otherwise. */
export async function endsWithin(timeoutMs: number, work: Promise<unknown>): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, Math.min(timeoutMs, MAX_TIMER_MS), false);
  });
  try {
    return await Promise.race([work.then(() => true), expiry]);
  } finally {
    clearTimeout(timer);
  }
}
