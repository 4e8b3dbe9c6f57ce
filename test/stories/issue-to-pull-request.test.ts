import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { execa } from 'execa';
import type { Repository } from '../support/github/index.js';
import { describeNeeding, TEST_IMAGE } from '../support/needs.js';
import { addsOne, PAGER, PAGER_ISSUE, roundsUp, writesTest } from '../support/pager.js';
import { call, calls } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { startWorld } from '../support/world.js';

/** Checks the branch out as a reviewer would, and runs the new test there. */
async function newTestPassesOn(repo: Repository, ref: string): Promise<boolean> {
  const cwd = await folderOf({});
  await repo.checkOut(ref, cwd);
  return (await execa('node', ['test/last-page.test.js'], { cwd, reject: false })).exitCode === 0;
}

describeNeeding('docker', 'in real containers', () => {
  const repository = { files: { ...PAGER, '.github/patchpilot.yml': `image: ${TEST_IMAGE}\n` } };

  it('reports the wrong guess on the issue, and proposes only the fix that passed', async () => {
    const { repo, runUntilIdle, botComments } = await startWorld({
      repository,
      model: [writesTest, addsOne, roundsUp],
      env: { PATCHPILOT_SANDBOX: 'docker' },
    });
    const issue = await repo.openIssue(PAGER_ISSUE);

    expect((await issue.addLabel('patchpilot')).status).toBe(200);
    await runUntilIdle();

    const [status, hypothesis, ...others] = botComments(issue);
    expect(status).toContain('Opened #2');
    expect(hypothesis).toContain('The count is one too low.');
    expect(hypothesis).toContain('+  return Math.floor(total / size) + 1;');
    expect(hypothesis).toMatch(/splits a list into full pages\nAssertionError/);
    expect(others).toEqual([]);
    expect(repo.pullRequests()).toMatchObject([{ head: 'patchpilot/issue-1', base: 'main', draft: false }]);
    expect(repo.pullRequests()[0]?.body).toContain(`fresh containers of \`${TEST_IMAGE}\``);
    expect(await repo.git('rev-list', '--count', 'main..patchpilot/issue-1')).toBe('1\n');
    expect(await newTestPassesOn(repo, 'patchpilot/issue-1')).toBe(true);
  });

  it('builds a retry on what failed, and then updates its pull request', async () => {
    const rewords = calls(
      call('edit_files', {
        edits: [
          {
            path: 'src/pager.js',
            old_text: 'Math.floor(total / size)',
            new_text: 'Math.floor((total + size - 1) / size)',
          },
        ],
      }),
      call('submit_fix', {
        cause: 'It rounds down.',
        title: 'Round up in whole numbers',
        change: 'Adds `size - 1` first.',
      }),
    );
    const { repo, runUntilIdle, botComments, modelRequests } = await startWorld({
      repository,
      model: [writesTest, addsOne, writesTest, roundsUp, writesTest, rewords],
      env: { PATCHPILOT_SANDBOX: 'docker', PATCHPILOT_MAX_ATTEMPTS: '1' },
    });
    const issue = await repo.openIssue(PAGER_ISSUE);
    await issue.addLabel('patchpilot');
    await runUntilIdle();
    expect(botComments(issue)[0]).toContain('No fix held up in 1 attempt');
    expect(repo.pullRequests()).toEqual([]);

    const earlierRequests = modelRequests.length;
    await issue.comment('/patchpilot retry Look at the rounding.');
    await runUntilIdle();
    const briefing = modelRequests[earlierRequests]?.messages[0]?.text;
    expect(briefing).toContain('Look at the rounding.');
    expect(briefing).toMatch(/The count is one too low\.[\s\S]*size\) \+ 1;[\s\S]*regression/);
    expect(repo.pullRequests()).toMatchObject([{ body: expect.stringContaining('The count is one too low.') }]);

    await issue.comment('/patchpilot retry without Math.ceil');
    await runUntilIdle();
    expect(botComments(issue).at(-1)).toContain('Updated #2');
    expect(repo.pullRequests()).toMatchObject([{ number: 2, title: 'Round up in whole numbers' }]);
    expect(await repo.git('log', '--format=%s', 'main..patchpilot/issue-1')).toBe('Round up in whole numbers\n');
    expect(await newTestPassesOn(repo, 'patchpilot/issue-1')).toBe(true);
  });
});

describe('with each provider', () => {
  it.each(['openai', 'anthropic', 'compatible'])('takes an issue to a pull request through %s', async (provider) => {
    const { repo, runUntilIdle } = await startWorld({
      model: [writesTest, roundsUp],
      env: { PATCHPILOT_PROVIDER: provider },
    });
    await (await repo.openIssue(PAGER_ISSUE)).addLabel('patchpilot');
    await runUntilIdle();

    expect(repo.pullRequests()).toMatchObject([{ title: 'Count a last page that is not full' }]);
    expect(await newTestPassesOn(repo, 'patchpilot/issue-1')).toBe(true);
  });
});

it('leaves a trace with every command, each candidate and a summary', async () => {
  const { repo, runUntilIdle, home } = await startWorld({ model: [writesTest, addsOne, roundsUp] });
  await (await repo.openIssue(PAGER_ISSUE)).addLabel('patchpilot');
  await runUntilIdle();

  const [run = ''] = (await readdir(join(home, 'traces'))).filter((name) => name !== '.gitignore');
  const read = (name: string) => readFile(join(home, 'traces', run, name), 'utf8');
  const events = (await read('events.jsonl'))
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(events.filter(({ purpose }) => purpose === 'before')).toEqual(
    Array(3).fill(
      expect.objectContaining({
        command: 'npm test',
        exitCode: 1,
        output: expect.stringContaining('last page'),
        durationMs: expect.any(Number),
      }),
    ),
  );
  expect(await read('candidate-1.patch')).toContain('+  return Math.floor(total / size) + 1;');
  expect(await read('summary.md')).toContain('Bug class: incorrect method called');
  expect(await read('candidate-2.patch')).toContain('+  return Math.ceil(total / size);');
  expect(await read('summary.md')).toMatch(/Fixed, with proof[\s\S]*Failed hypothesis 1/);
});
