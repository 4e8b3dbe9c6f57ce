import { afterEach, expect, it } from '@jest/globals';
import { cleanUp, startTrial } from './trial.js';

afterEach(cleanUp);

it.each([
  ['/api/v3/repos/acme/widgets', 200],
  ['/repos/acme/widgets', 404],
  ['/graphql', 404],
])('as an Enterprise Server, answers %s with %i', async (path, status) => {
  const { github, token } = await startTrial({ enterprise: true });

  expect((await fetch(github.webUrl + path, { headers: { authorization: `token ${token}` } })).status).toBe(status);
});

it('fails the same share of calls for the same seed, some of them after acting', async () => {
  const play = async () => {
    const { github, repo, call } = await startTrial();
    const issue = await repo.openIssue({ title: 'Bug' });
    github.failAtRandom({ seed: 1, share: 0.5 });
    const statuses: number[] = [];
    while (statuses.length < 30) statuses.push((await call('POST issues/1/comments', { body: 'Hi' })).status);
    return { statuses, posted: issue.comments().length };
  };

  const { statuses, posted } = await play();

  expect((await play()).statuses).toEqual(statuses);
  expect(statuses).toEqual(expect.arrayContaining([201, 429, 502]));
  expect(posted).toBeGreaterThan(statuses.filter((status) => status === 201).length);
});
