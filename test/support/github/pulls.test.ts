import { afterEach, describe, expect, it } from '@jest/globals';
import type { RepositoryOptions } from './index.js';
import { cleanUp, startTrial } from './trial.js';

afterEach(cleanUp);

async function start(options?: RepositoryOptions) {
  const trial = await startTrial(options);
  await trial.repo.commit('fix', { 'a.txt': 'fixed\n' });
  const open = (fields: object = {}) =>
    trial.call('POST pulls', { title: 'Fix', head: 'fix', base: 'main', ...fields });
  return { ...trial, open };
}

describe('a pull request', () => {
  it('shares its numbers with issues, and can be rewritten', async () => {
    const { github, repo, call, open } = await start();
    await repo.openIssue({ title: 'Bug' });
    expect((await open({ draft: true })).body).toMatchObject({ number: 2, commits: 1, additions: 1, changed_files: 1 });
    await call('PATCH pulls/2', { body: 'Fixes #1' });

    const url = `${github.url}/acme/widgets/pull/2`;
    expect(repo.pullRequests()).toMatchObject([
      { number: 2, title: 'Fix', body: 'Fixes #1', head: 'fix', base: 'main', draft: true, state: 'open', url },
    ]);
    expect((await call('GET issues/2')).body).toHaveProperty('pull_request');
    expect((await call('GET pulls/1')).status).toBe(404);
  });

  it.each([
    ['has no commits', { head: 'main' }, { code: 'custom', message: 'No commits between main and main' }],
    ['has no such head', { head: 'absent' }, { code: 'invalid', field: 'head' }],
    ['has no such base', { base: 'absent' }, { code: 'invalid', field: 'base' }],
    ['has a title of 257 characters', { title: 'x'.repeat(257) }, { field: 'title' }],
    ['has a body of 65,537 characters', { body: 'x'.repeat(65_537) }, { field: 'body' }],
    ['is a draft where there are none', { draft: true }, { message: expect.stringContaining('Draft') }],
  ])('is refused when it %s', async (_, fields, error) => {
    const { repo, open } = await start({ draftsAllowed: false });
    expect(await open(fields)).toMatchObject({ status: 422, body: { errors: [error] } });
    expect(repo.pullRequests()).toEqual([]);
  });

  it('is not opened twice for one branch, until the first is closed', async () => {
    const { repo, open } = await start();
    await open({ title: '🐛'.repeat(256) });
    const again = await open({ head: 'acme:fix' });
    expect(again.body.errors).toMatchObject([
      { code: 'custom', message: 'A pull request already exists for acme:fix.' },
    ]);
    repo.pullRequest(1).close();
    expect((await open()).status).toBe(201);
  });

  it('is listed by state, and by head only when that names its owner', async () => {
    const { repo, call, open } = await start();
    await open();
    await repo.openPullRequest({ title: 'From a fork', files: { x: '1' }, by: 'ada', head: 'fix', fromFork: true });
    await repo.openPullRequest({ title: 'Other', files: { x: '2' } });
    await call('PATCH pulls/3', { state: 'closed' });
    const list = async (query: string) =>
      (await call(`GET pulls?${query}`)).body.map((pull: { number: number }) => pull.number);

    expect(await list('state=all')).toEqual([3, 2, 1]);
    expect(await list('state=closed')).toEqual([3]);
    expect(await list('head=acme:fix')).toEqual([1]);
    expect(await list('head=absent')).toEqual([2, 1]);
  });

  it('follows its branch while it is open', async () => {
    const { repo, call, open, shaOf } = await start();
    await open();
    const byPerson = await repo.commit('fix', { x: '1' });
    expect((await call('GET pulls/1')).body.head.sha).toBe(byPerson);
    const byApp = await repo.commit('other', { x: '2' }, { from: 'fix' });
    await call('PATCH git/refs/heads/fix', { sha: byApp });
    expect(await shaOf('refs/pull/1/head')).toBe(byApp);

    repo.pullRequest(1).close();
    await repo.commit('fix', { x: '3' });
    expect(await shaOf('refs/pull/1/head')).toBe(byApp);
  });
});

describe('a check run', () => {
  it('is completed by a conclusion, and gathers annotations', async () => {
    const { repo, call, shaOf } = await start();
    const annotation = { path: 'a.txt', start_line: 1, end_line: 1, annotation_level: 'notice', message: 'Here' };
    const output = { title: 'Proof', summary: 'Running', annotations: [annotation] };
    const { body } = await call('POST check-runs', { name: 'proof', head_sha: await shaOf('fix'), output });
    expect(body.status).toBe('queued');
    await call(`PATCH check-runs/${body.id}`, { conclusion: 'success', output: { ...output, summary: 'Passed' } });
    expect(repo.checkRuns()).toMatchObject([
      { status: 'completed', conclusion: 'success', summary: 'Passed', annotations: [annotation, annotation] },
    ]);
  });

  it('is listed for its own commit, the latest of each name unless all are asked for', async () => {
    const { call, shaOf } = await start();
    const create = async () => (await call('POST check-runs', { name: 'proof', head_sha: await shaOf('fix') })).body.id;
    await create();
    const id = await create();
    expect((await call('GET commits/fix/check-runs')).body.check_runs).toMatchObject([{ id }]);
    expect((await call('GET commits/fix/check-runs?filter=all')).body.total_count).toBe(2);
    expect((await call('GET commits/main/check-runs')).body.total_count).toBe(0);
  });
});
