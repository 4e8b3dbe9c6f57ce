import type { Readable } from 'node:stream';

export interface Output {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

/** The process, as far as a command may see it. */
export interface Terminal {
  env: Readonly<Record<string, string | undefined>>;
  cwd: string;
  stdin: Readable & { isTTY?: boolean };
  stdout: Output;
  stderr: Output;
  /** Fires on Ctrl+C. */
  signal: AbortSignal;
}

export const EXIT = { success: 0, failure: 1, usage: 2, interrupted: 130 } as const;
