import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { parseEvent } from '../src/core/events.js';

export const COMMAND_LINE = fileURLToPath(new URL('../dist/cli/bin.js', import.meta.url));
const PRINT_PEAK = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`;

/** For both sides. A variable such as NODE_EXTRA_CA_CERTS would slow every start of Node outside the sandbox. */
export const PLAIN_ENV = { PATH: process.env.PATH, DOCKER_HOST: process.env.DOCKER_HOST, CI: 'true' };

const testOf = (name: string, body: string) =>
  `const assert = require('node:assert');\nconst { half } = require('../src/half.js');\n` +
  `require('node:test')('${name}', () => ${body});\n`;

const FIX = {
  'src/half.js': 'exports.half = (n) => Math.floor(n / 2);\n',
  'test/odd.test.js': testOf('odd', 'assert.equal(half(3), 1)'),
};

export interface Shape {
  testFiles: number;
  otherFiles: number;
}

async function writeFiles(folder: string, files: Record<string, string>): Promise<void> {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
}

/** A git repository with a bug in `HEAD~` and its fix in `HEAD`. */
export async function makeRepository(folder: string, { testFiles, otherFiles }: Shape): Promise<void> {
  const numbered = (amount: number, file: (n: number) => [string, string]) =>
    Object.fromEntries(Array.from({ length: amount }, (_, n) => file(n)));
  const git = (...args: string[]) =>
    execa('git', ['-c', 'user.name=Benchmark', '-c', 'user.email=benchmark@localhost', '-c', 'gc.auto=0', ...args], {
      cwd: folder,
    });
  const commit = async (files: Record<string, string>) => {
    await writeFiles(folder, files);
    await git('add', '--all');
    await git('commit', '--quiet', '--message', 'Change');
  };
  await mkdir(folder);
  await git('init', '--quiet');
  await commit({
    'package.json': JSON.stringify({ scripts: { test: 'node --test test/*.js' } }),
    'src/half.js': 'exports.half = (n) => n / 2;\n',
    ...numbered(testFiles, (n) => [`test/even-${n}.test.js`, testOf('even', `assert.equal(half(${2 * n}), ${n})`)]),
    ...numbered(otherFiles, (n) => [`data/${n % 500}/${n}.js`, `// Row ${n}\n`.repeat(100)]),
  });
  await commit(FIX);
}

export interface Verification {
  seconds: number;
  peakMb: number;
  /** Every command that ran in a sandbox. */
  commands: string[];
}

/** Runs the built command line as a user would, and insists on a verified fix. */
export async function verify(folder: string, env: Record<string, string>): Promise<Verification> {
  const args = ['--import', PRINT_PEAK, COMMAND_LINE, 'verify', '--base', 'HEAD~', '--head', 'HEAD', '--json'];
  const { stdout, stderr, durationMs } = await execa('node', args, {
    cwd: folder,
    env: { ...PLAIN_ENV, ...env },
    extendEnv: false,
  });
  const log = await readFile(join(JSON.parse(stdout).trace, 'events.jsonl'), 'utf8');
  const events = log.trim().split('\n').map(parseEvent);
  return {
    seconds: durationMs / 1000,
    peakMb: Number(/^peak (\d+)$/m.exec(stderr)?.[1]) / 1024,
    commands: events.flatMap((event) => (event.type === 'command_ran' ? event.command : [])),
  };
}
