import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { afterEach } from '@jest/globals';
import { until } from './until.js';

const fromRoot = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Node's arguments for running TypeScript from any folder, with nothing in reach but loopback. */
export const NODE_FLAGS = [
  ...['--import', pathToFileURL(fromRoot('node_modules/tsx/dist/loader.mjs')).href],
  ...['--require', fromRoot('test/support/loopback-only.cjs')],
];

const RELAY = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

const stops: (() => unknown)[] = [];
afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

/** Starts the real command in a pseudo-terminal. It needs `pty`. */
export function inTerminal(cwd: string, args: string[], env: Record<string, string | undefined>, columns = 80) {
  const sized = ['sh', '-c', `stty rows 24 cols ${columns}; exec "$@"`, 'sh'];
  const command = [...sized, process.execPath, ...NODE_FLAGS, fromRoot('src/cli/bin.ts'), ...args];
  const child = spawn('python3', ['-c', RELAY, ...command], {
    cwd,
    env: { PATH: process.env.PATH, TERM: 'xterm', ...env },
  });
  let [output, seen, hasEnded] = ['', 0, false];
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    output += text;
  });
  const status = once(child, 'close').then(([code]) => {
    hasEnded = true;
    return code as number | null;
  });
  stops.push(() => child.kill() && status);

  return {
    status,
    /** Every byte so far. */
    output: () => output,
    /** What stays on a screen that is wide enough: no colours, and nothing that a carriage return has written over. */
    screen: () =>
      stripVTControlCharacters(output)
        .split('\r\n')
        .map((line) =>
          line
            .split('\r')
            .reduce((under, over) => over + under.slice(over.length))
            .trimEnd(),
        )
        .join('\n'),
    /** Waits for the text to appear anew, and types the keys. */
    async answer(text: string, keys: string): Promise<void> {
      await until(() => output.includes(text, seen) || hasEnded);
      if (!output.includes(text, seen)) throw new Error(`It ended without "${text}":\n${output}`);
      seen = output.indexOf(text, seen) + text.length;
      child.stdin.write(keys);
    },
  };
}
