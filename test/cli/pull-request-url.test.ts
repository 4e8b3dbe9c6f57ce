import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { type GitHub, type Repository, startGitHub } from '../support/github/index.js';
import { folderOf } from '../support/trees.js';
import { patchpilotJson } from './command-line.js';
import { FIXED_SUM, NEW_TEST, SUM } from './sum.js';

let github: GitHub;
let repo: Repository;
let url: string;
beforeAll(async () => {
  github = await startGitHub();
  repo = await github.createRepository({ files: SUM });
  const files = { ...NEW_TEST, 'sum.sh': FIXED_SUM };
  ({ url } = await repo.openPullRequest({ title: 'Add', files, by: 'stranger', fromFork: true }));
});
afterAll(() => github.stop());

async function verify(address: string, GITHUB_TOKEN?: string) {
  return patchpilotJson(await folderOf({}), ['verify', address], { env: { GITHUB_API_URL: github.url, GITHUB_TOKEN } });
}

it("proves a fork's pull request on the commit that it branched from, and writes nothing to GitHub", async () => {
  const branchedFrom = (await repo.git('rev-parse', '--short=7', 'main')).trim();
  await repo.commit('main', { 'sum.sh': FIXED_SUM, 'test/later.test.sh': 'exit 1\n' });

  const { status, json, stderr } = await verify(`${url}/files#diff-1`, repo.issueToken());

  expect({ status, verdict: json.verdict }).toEqual({ status: 0, verdict: 'verified' });
  expect(stderr).toContain(`on main at ${branchedFrom}`);
  expect(github.requests.filter(({ method, path }) => method !== 'GET' && path.startsWith('/repos/'))).toEqual([]);
});

it.each([
  ['no token', () => verify(url), '(401), and there is no token.'],
  ['a token that is not valid', () => verify(url, 'expired'), '(401: '],
  ['a number that no pull request has', () => verify(`${url}0`, repo.issueToken()), '(404: '],
])('says what to check, given %s', async (_what, act, words) => {
  expect(await act()).toMatchObject({
    status: 2,
    json: {
      error: {
        code: 'github_failed',
        message: expect.stringContaining(words),
        remedy: expect.stringMatching(/Check the address.*GITHUB_TOKEN/),
      },
    },
  });
});

it('sends nothing anywhere for an address on another GitHub', async () => {
  const other = await startGitHub();
  const earlier = github.requests.length;

  const result = await verify(url.replace(github.url, other.url), repo.issueToken()).finally(other.stop);

  expect(result).toMatchObject({ status: 2, json: { error: { remedy: expect.stringContaining('GITHUB_API_URL') } } });
  expect([...other.requests, ...github.requests.slice(earlier)]).toEqual([]);
});
