import { expect, it } from '@jest/globals';
import { SUM } from '../cli/sum.js';
import { shareWorld } from '../support/world.js';
import { answers, commented, revises, withOwnPullRequest } from './own-pull-request.js';

// These stories play on an Enterprise Server, of which the App knows only GITHUB_API_URL.
const world = shareWorld({ repository: { files: SUM }, model: [], github: { enterprise: true } });

const log = (error: string) =>
  `${'Setting up\n'.repeat(5000)}\x1b[31m${error}\x1b[0m\n##[error]Process completed with exit code 1.\nCleaning up`;

it("reads the log of the repository's CI and tries again, twice at most", async () => {
  const { repo, pull, fileAt } = await withOwnPullRequest(world);
  const asked = world.script([revises({ 'sum.sh': commented('MIT') }), revises({ 'sum.sh': commented('SPDX: MIT') })]);

  for (const error of ['sum.sh has no licence', 'the licence is not SPDX', 'still no', 'and no']) {
    await repo.finishWorkflow({ branch: pull.head, conclusion: 'failure', job: error.slice(0, 3), log: log(error) });
    await world.runUntilIdle();
  }

  expect(
    asked().flatMap(({ messages }) => /<failed_check>.*<\/failed_check>/s.exec(messages[0]?.text ?? '')?.[0] ?? []),
  ).toEqual([
    expect.stringMatching(/"Run tests" failed.*\nsum\.sh has no licence\n##\[error\][^\n]*\n<\/failed_check>$/s),
    expect.stringContaining('the licence is not SPDX'),
  ]);
  expect(await fileAt('sum.sh')).toBe(commented('SPDX: MIT'));
  expect(pull.commits()).toHaveLength(3);
  expect(world.botComments(pull)).toEqual([
    expect.stringMatching(/revised, with proof.*CI failed on this pull request: `sum`/s),
    expect.stringContaining('revised, with proof'),
    expect.stringContaining('it has had its 2 tries'),
  ]);
});

it("leaves alone what fails on the base too, on an older commit or on a person's; and may blame the CI", async () => {
  const { repo, pull } = await withOwnPullRequest(world);
  const asked = world.script([answers({ reply: 'The runner lost its network.' }), answers({ reply: 'Again.' })]);
  const botHead = pull.commits()[0]?.sha ?? '';

  await repo.finishCheck({ branch: 'main', name: 'audit', conclusion: 'failure' });
  await repo.finishCheck({ branch: pull.head, name: 'audit', conclusion: 'failure' });
  await world.runUntilIdle();
  expect(asked()).toEqual([]);

  await repo.setStatus({ branch: pull.head, state: 'error', context: 'ci/deploy', description: 'ECONNRESET' });
  await world.runUntilIdle();
  expect(asked()[0]?.messages[0]?.text).toContain(
    '<failed_check>\nci/deploy\n\nECONNRESET\n</failed_check>\n\nThe work',
  );

  await repo.finishCheck({ branch: pull.head, name: 'slow', conclusion: 'timed_out', text: 'No runner' });
  await world.runUntilIdle();
  expect(asked()[1]?.messages[0]?.text).toContain('No runner');

  await pull.push({ 'NOTES.md': 'Mine.\n' });
  await repo.finishWorkflow({ branch: pull.head, conclusion: 'failure' });
  await repo.finishWorkflow({ sha: botHead, conclusion: 'failure' });
  await world.runUntilIdle();

  expect(asked()).toHaveLength(2);
  expect(world.botComments(pull)).toEqual([
    expect.stringContaining('it fails on `main` too'),
    expect.stringMatching(/answered, with no commit.*The runner lost its network/s),
    expect.stringContaining('Again.'),
  ]);
});

it('answers a review there too, through its GraphQL endpoint', async () => {
  const { pull } = await withOwnPullRequest(world);
  world.script([answers({ answers: [{ thread: 1, text: 'Yes.' }] })]);

  const comments = [{ path: 'sum.sh', line: 1, body: 'Is this POSIX?' }];
  const review = await pull.review({ state: 'changes_requested', comments });
  await world.runUntilIdle();

  expect(review.reactions()).toEqual(['eyes']);
  expect(pull.threads()[0]?.comments.at(-1)?.body).toContain('Yes.');
});
