import { readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { withDir } from 'tmp-promise';

const WARM_ROUNDS = 3;
const ISSUE = `# Simplifying an expression gives the wrong result

Parsing a nested expression and printing it again drops a sign, and \`evaluate\` then raises a TypeError.
`;

const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const say = (line: string) => void process.stdout.write(`${line}\n`);

interface Cost {
  seconds: number;
  megabytes: number;
}

/** The whole process, by GNU time. */
async function measure(folder: string, command: string[]): Promise<Cost & { stdout: string }> {
  const report = join(folder, 'time.txt');
  const env = { PATH: process.env.PATH, HOME: folder, PATCHPILOT_HOME: join(folder, 'home') };
  const { stdout } = await execa('time', ['-f', '%e %M', '-o', report, ...command], {
    cwd: folder,
    env,
    extendEnv: false,
  });
  const [seconds = Number.NaN, kilobytes = Number.NaN] = (await readFile(report, 'utf8')).split(' ').map(Number);
  return { seconds, megabytes: kilobytes / 1024, stdout };
}

/** Aider is timed without its start-up, and PatchPilot with it. */
async function round(folder: string, repository: string, python: string) {
  const issue = join(folder, 'issue.md');
  const ours = await measure(folder, [
    process.execPath,
    beside('../dist/cli/bin.js'),
    'map',
    '--repo',
    repository,
    '--issue',
    issue,
  ]);
  const aider = await measure(folder, [python, beside('aider_map.py'), repository, issue, join(folder, 'aider')]);
  return { ours, aider: { ...aider, seconds: Number(aider.stdout.trim().split('\n').at(-1)) } };
}

function median(costs: Cost[]): Cost {
  const seconds = costs.map((cost) => cost.seconds).sort((a, b) => a - b)[costs.length >> 1] ?? Number.NaN;
  return { seconds, megabytes: Math.max(...costs.map((cost) => cost.megabytes)) };
}

function check(what: string, value: number, under: number): void {
  if (!(value < under)) process.exitCode = 1;
  say(`${value < under ? 'met   ' : 'MISSED'} ${what}: ${value.toFixed(2)} (under ${under})`);
}

async function compare(folder: string, repository: string, python: string): Promise<void> {
  await writeFile(join(folder, 'issue.md'), ISSUE);
  const cold = await round(folder, repository, python);
  const rounds: (typeof cold)[] = [];
  while (rounds.length < WARM_ROUNDS) rounds.push(await round(folder, repository, python));
  const warm = { ours: median(rounds.map(({ ours }) => ours)), aider: median(rounds.map(({ aider }) => aider)) };

  const show = ({ seconds, megabytes }: Cost) => `${seconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB`;
  say(cold.ours.stdout.split('\n\n').at(-1) ?? '');
  say(`cold: PatchPilot ${show(cold.ours)}; Aider ${show(cold.aider)}`);
  say(`warm: PatchPilot ${show(warm.ours)}; Aider ${show(warm.aider)}`);
  check("cold, as a share of Aider's time", cold.ours.seconds / cold.aider.seconds, 1);
  check("warm, as a share of Aider's time", warm.ours.seconds / warm.aider.seconds, 1);
  check('warm, as a share of cold', warm.ours.seconds / cold.ours.seconds, 0.2);
  check('peak memory in MB', Math.max(cold.ours.megabytes, warm.ours.megabytes), 500);
}

const [repository, python] = process.argv.slice(2);
if (repository && python) {
  const program = python.includes('/') ? resolve(python) : python;
  await withDir(({ path }) => compare(path, resolve(repository), program), { unsafeCleanup: true });
} else {
  say('Usage: npm run bench:map -- CHECKOUT PYTHON, where PYTHON has aider-chat installed');
  process.exitCode = 2;
}
