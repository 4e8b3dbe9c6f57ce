import { beforeAll, expect, it } from '@jest/globals';
import { describeNeeding } from '../support/needs.js';
import { folderOf } from '../support/trees.js';
import { buildIn } from './processes.js';
import { runTrial, type TrialPlan } from './trial.js';

const TIME_LIMIT_MS = 600_000;

let program: string;
beforeAll(async () => {
  program = await buildIn(await folderOf({}));
});

async function expectNothingLost(
  plan: Pick<TrialPlan, 'database' | 'issues' | 'blows'>,
  PATCHPILOT_CONCURRENCY: string,
) {
  const settings = { PATCHPILOT_SANDBOX: 'local', PATCHPILOT_WORKER_TIMEOUT: '10', PATCHPILOT_CONCURRENCY };

  const { problems, figures } = await runTrial({ ...plan, program, folder: await folderOf({}), seed: 1, settings });

  expect(problems).toEqual([]);
  expect(figures).toMatchObject({ issues: plan.issues, blows: plan.blows.length });
  expect(Math.min(figures.interruptedRuns, figures.githubFaults, figures.missedWebhooks)).toBeGreaterThan(0);
}

it(
  'gives each issue one result on the embedded database, while the server is killed and GitHub fails',
  () => expectNothingLost({ database: 'embedded', issues: 6, blows: ['kill-server', 'kill-server'] }, '2'),
  TIME_LIMIT_MS,
);

describeNeeding('postgres', 'with three workers on PostgreSQL', () => {
  const blows = ['kill-server', 'kill-worker', 'restart-postgres', 'freeze-worker'] as const;
  it(
    'gives each issue one result, while processes are killed and frozen, and both PostgreSQL and GitHub fail',
    () => expectNothingLost({ database: 'postgres', issues: 12, blows }, '1'),
    TIME_LIMIT_MS,
  );
});
