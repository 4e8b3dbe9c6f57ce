import { cp, readdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { withDir } from 'tmp-promise';

// Usage: tsx benchmarks/quixbugs.ts FOLDER [PROGRAM...], where FOLDER is a checkout of jkoppel/QuixBugs.

const COMMAND_LINE = fileURLToPath(new URL('../dist/cli/bin.js', import.meta.url));
const COMPARE = fileURLToPath(new URL('quixbugs/compare.py', import.meta.url));
/** All that the Python tests need. The correct programs stay behind. */
const COPIED = ['conftest.py', 'json_testcases', 'python_programs', 'python_testcases'];
/** Three of the programs hang, and would wait ten minutes for each run before the fix. */
const COMMAND_TIMEOUT = '10';

type Result = 'correct' | 'verified but wrong' | 'not fixed';

const say = (text: string) => process.stdout.write(`${text}\n`);

async function repair(checkout: string, name: string, folder: string, home: string) {
  await rm(folder, { recursive: true, force: true });
  for (const path of COPIED) await cp(join(checkout, path), join(folder, path), { recursive: true });
  const check = `python3 -m pytest python_testcases/test_${name}.py`;
  const args = ['run', `${name} gives wrong results`, '--test-command', check, '--no-llm-repair', '--yes', '--json'];
  const env = { PATCHPILOT_HOME: home, PATCHPILOT_COMMAND_TIMEOUT: COMMAND_TIMEOUT };
  const { stdout, durationMs } = await execa('node', [COMMAND_LINE, ...args], {
    cwd: folder,
    env,
    reject: false,
    stdin: 'ignore',
  });
  const { outcome, patch, confidence } = JSON.parse(stdout);
  const comparison =
    outcome === 'verified' && (await execa('python3', ['-B', COMPARE, checkout, folder, name], { reject: false }));
  const result: Result = !comparison ? 'not fixed' : comparison.exitCode === 0 ? 'correct' : 'verified but wrong';
  const added = String(patch)
    .match(/^\+(?!\+\+).*/gm)
    ?.map((line) => line.slice(1).trim());
  const detail = comparison ? [confidence.score, added?.join(' / '), comparison.stdout, comparison.stderr] : [outcome];
  return { result, seconds: durationMs / 1000, detail: detail.filter(Boolean).join('  ') };
}

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[Math.floor((sorted.length - 1) / 2)] ?? 0) + (sorted[Math.floor(sorted.length / 2)] ?? 0)) / 2;
}

const [given, ...only] = process.argv.slice(2);
if (!given) throw new Error('Name the folder of a checkout of QuixBugs.');
const checkout = resolve(given);
const all = (await readdir(join(checkout, 'python_testcases'))).flatMap(
  (file) => /^test_(\w+)\.py$/.exec(file)?.[1] ?? [],
);
const rows: { result: Result; seconds: number }[] = [];
await withDir(
  async ({ path }) => {
    for (const name of only.length > 0 ? only : all) {
      const row = await repair(checkout, name, join(path, 'repository'), join(path, 'home'));
      rows.push(row);
      say(`${name.padEnd(28)}${row.result.padEnd(20)}${row.seconds.toFixed(1).padStart(6)} s  ${row.detail}`);
    }
  },
  { unsafeCleanup: true },
);
const those = (result: Result) => rows.filter((row) => row.result === result);
const medianOf = (some: typeof rows) => median(some.map(({ seconds }) => seconds)).toFixed(1);
say(
  `\n${those('correct').length} of ${rows.length} correct, ${those('verified but wrong').length} verified but wrong.`,
);
say(`Median: ${medianOf(rows)} s of all, ${medianOf(those('correct'))} s of the correct.`);
