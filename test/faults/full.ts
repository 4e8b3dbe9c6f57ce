// The fault test at full size: npm run test:faults -- [--issues N] [--seed N] [--database embedded|postgres]
import '../support/loopback-only.cjs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { buildIn } from './processes.js';
import { type Blow, runTrial } from './trial.js';

const ISSUES_PER_BLOW = 5;
const BLOWS = {
  embedded: ['kill-server'],
  postgres: ['kill-worker', 'restart-postgres', 'kill-worker', 'kill-server', 'kill-worker', 'freeze-worker'],
} as const;

const text = { type: 'string' } as const;
const { issues, seed, database } = z
  .object({
    issues: z.coerce.number().int().min(ISSUES_PER_BLOW).default(100),
    seed: z.coerce.number().int().min(0).default(1),
    database: z.enum(['embedded', 'postgres']).optional(),
  })
  .parse(parseArgs({ options: { issues: text, seed: text, database: text } }).values);
const { DOCKER_HOST, PATCHPILOT_TEST_IMAGE: image } = process.env;
if (!DOCKER_HOST || !image) throw new Error('Set DOCKER_HOST and PATCHPILOT_TEST_IMAGE (docs/development.md).');
const settings = { PATCHPILOT_SANDBOX: 'docker', PATCHPILOT_IMAGE: image, PATCHPILOT_RELAY_IMAGE: image };

const top = await mkdtemp(join(tmpdir(), 'fault-test-'));
const program = await buildIn(top);
for (const kind of database ? [database] : (['embedded', 'postgres'] as const)) {
  const folder = join(top, kind);
  await mkdir(folder);
  const blows = Array.from(
    { length: issues / ISSUES_PER_BLOW },
    (_, index) => BLOWS[kind][index % BLOWS[kind].length] as Blow,
  );
  const { problems, figures, log } = await runTrial({ program, folder, database: kind, issues, blows, seed, settings });
  await writeFile(join(folder, 'log.jsonl'), log.join('\n'));
  process.stdout.write(`${JSON.stringify({ database: kind, ...figures, problems }, null, 2)}\n`);
  if (problems.length > 0) process.exitCode = 1;
}
if (process.exitCode) process.stdout.write(`The processes' logs are in ${top}.\n`);
else await rm(top, { recursive: true });
