import { join } from 'node:path';
import { execa } from 'execa';
import { pino } from 'pino';
import { withDir } from 'tmp-promise';
import { folderSource } from '../src/adapters/git/folder.js';
import { withTree } from '../src/runtime/runs/changes.js';
import { openSandboxes } from '../src/runtime/services.js';
import { readSettings } from '../src/runtime/settings/settings.js';
import { COMMAND_LINE, makeRepository, PLAIN_ENV, type Shape, type Verification, verify } from './subject.js';

const ROUNDS = 5;
const COMMANDS = 30;
const STARTS = 10;

const image = process.env.PATCHPILOT_IMAGE ?? 'node:22-bookworm';
const parts = process.argv.length > 2 ? process.argv.slice(2) : ['help', 'verify', 'command', 'growth'];

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const say = (line: string) => void process.stdout.write(`${line}\n`);
const docker = (...args: string[]) => execa('docker', args);

async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

function report(what: string, value: number, most: number, detail: string): void {
  if (value > most) process.exitCode = 1;
  say(`${value <= most ? 'met   ' : 'MISSED'} ${what}: ${value.toFixed(2)} (at most ${most}); ${detail}`);
}

/** The CPU time of one start of Node, in which waiting for a busy machine has no part. */
async function cpuMsFor(...args: string[]): Promise<number> {
  const script = `for _ in $(seq ${STARTS}); do "$@" >/dev/null; done; times`;
  const options = { env: PLAIN_ENV, extendEnv: false };
  const { stdout } = await execa('bash', ['-ec', script, 'bash', process.execPath, ...args], options);
  const [, , user = 0, system = 0] = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].map(
    ([, minutes, seconds]) => 60 * Number(minutes) + Number(seconds),
  );
  return (1000 * (user + system)) / STARTS;
}

async function help(): Promise<void> {
  const [ours, bare]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await cpuMsFor(COMMAND_LINE, '--help'));
    bare.push(await cpuMsFor('-e', '0'));
  }
  const detail = `${median(ours).toFixed(0)} ms of CPU against ${median(bare).toFixed(0)} ms`;
  report('--help, to node -e 0', median(ours) / median(bare), 3, detail);
}

/** The rounds take turns at each side, so that a busy moment weighs on both. */
async function warmVerify(folder: string, env: Record<string, string>, shape: Shape): Promise<void> {
  await makeRepository(folder, shape);
  await verify(folder, env);
  const rounds: Record<'seconds' | 'bare' | 'start' | 'runs', number>[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const { seconds, commands } = await verify(folder, env);
    const bare = await secondsFor(() =>
      execa('sh', ['-ec', commands.join('\n')], { cwd: folder, env: PLAIN_ENV, extendEnv: false }),
    );
    const start = await secondsFor(() => docker('run', '--rm', '--network=none', image, 'true'));
    rounds.push({ seconds, bare, start, runs: commands.length });
  }
  const [seconds = 0, bare = 0, start = 0] = (['seconds', 'bare', 'start'] as const).map((key) =>
    median(rounds.map((round) => round[key])),
  );
  report(
    `warm verify with ${shape.testFiles} test files, to its allowance`,
    seconds / (1.2 * bare + 3 * start),
    1,
    `${seconds.toFixed(2)} s; its ${rounds[0]?.runs} commands bare ${bare.toFixed(2)} s; docker run ${start.toFixed(2)} s`,
  );
}

async function oneCommand(folder: string, env: Record<string, string>): Promise<void> {
  await makeRepository(folder, { testFiles: 1, otherFiles: 0 });
  const settings = readSettings({ ...process.env, ...env }, folder);
  const sandboxes = await openSandboxes(settings, { log: pino({ level: 'silent' }), tell: say });
  const { signal } = new AbortController();
  await withTree(folderSource(folder), signal, async (tree) => {
    const snapshot = await sandboxes.snapshot({ tree, image: { name: image }, services: [], cacheKey: null }, signal);
    const { stdout: container } = await docker('run', '--detach', '--rm', '--network=none', image, 'sleep', '600');
    try {
      const sandbox = await snapshot.open();
      const [ours, theirs]: [number[], number[]] = [[], []];
      for (let index = 0; index < COMMANDS; index++) {
        ours.push(1000 * (await secondsFor(() => sandbox.exec('ls', { timeoutMs: 60_000 }))));
        theirs.push(1000 * (await secondsFor(() => docker('exec', container, 'ls'))));
      }
      const detail = `${median(ours).toFixed(1)} ms against ${median(theirs).toFixed(1)} ms`;
      report("an agent's command, to docker exec", median(ours) / median(theirs), 0.25, detail);
    } finally {
      await Promise.all([snapshot.dispose(), docker('rm', '--force', container)]);
    }
  });
}

async function growth(root: string, env: Record<string, string>): Promise<void> {
  async function measure(otherFiles: number): Promise<Record<'cold' | 'warm', Verification>> {
    const folder = join(root, `files-${otherFiles}`);
    await makeRepository(folder, { testFiles: 1, otherFiles });
    return { cold: await verify(folder, env), warm: await verify(folder, env) };
  }
  const [small, large] = [await measure(5000), await measure(50_000)];
  for (const kind of ['cold', 'warm'] as const) {
    for (const [name, key, unit] of [
      ['time', 'seconds', 's'],
      ['memory', 'peakMb', 'MB'],
    ] as const) {
      const [few, many] = [small[kind][key], large[kind][key]];
      report(
        `${kind} ${name}, 50,000 files to 5,000`,
        many / few,
        10,
        `${many.toFixed(1)} ${unit} against ${few.toFixed(1)}`,
      );
    }
  }
  report('peak memory in MB', Math.max(large.cold.peakMb, large.warm.peakMb), 500, 'with 50,000 files');
}

await withDir(
  async ({ path }) => {
    const env = {
      PATCHPILOT_HOME: join(path, 'home'),
      PATCHPILOT_SANDBOX: 'docker',
      PATCHPILOT_IMAGE: image,
      PATCHPILOT_MUTATION_BUDGET: '0',
    };
    if (parts.includes('help')) await help();
    for (const testFiles of parts.includes('verify') ? [1, 10] : []) {
      await warmVerify(join(path, `tests-${testFiles}`), env, { testFiles, otherFiles: 10 * testFiles });
    }
    if (parts.includes('command')) await oneCommand(join(path, 'command'), env);
    if (parts.includes('growth')) await growth(path, env);
  },
  { unsafeCleanup: true },
);
