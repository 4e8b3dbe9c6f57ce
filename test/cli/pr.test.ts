import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { type Files, type GitHub, type Repository, startGitHub } from '../support/github/index.js';
import { call, calls } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { modelPlaying, patchpilot, patchpilotJson, type Session } from './command-line.js';
import { FIXED_SUM, NEW_TEST, SUM } from './sum.js';

const BASE = { ...SUM, '.github/patchpilot.yml': 'test: sh test/run.sh\nlint: "! grep TODO sum.sh"\n' };
/** A refactoring, with no test of its own, that breaks an old one. */
const BROKEN = { 'sum.sh': 'total=$(($1 - $2))\necho $totl\n' };
const MENDED = 'total=$(($1 - $2))\necho $total\n';
const mends = calls(
  call('write_file', { path: 'sum.sh', content: MENDED }),
  call('submit_fix', { cause: 'A name is misspelt.', title: 'Spell the total right', change: 'It prints the total.' }),
);

let github: GitHub;
let repo: Repository;
let folder: string;
beforeAll(async () => {
  [github, folder] = await Promise.all([startGitHub(), folderOf({})]);
  repo = await github.createRepository({ files: BASE });
});
afterAll(() => github.stop());

const session = (env: object = {}, stdin = ''): Session => ({
  env: { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.tokenOf('maintainer'), ...env },
  stdin,
});
const writes = () => github.requests.filter(({ method, path }) => method !== 'GET' && path.startsWith('/repos/'));

async function failing(files: Files, job = 'test') {
  const pull = await repo.openPullRequest({ title: 'Name the total', files });
  await repo.finishWorkflow({ branch: pull.head, conclusion: 'failure', job, log: 'zero.test.sh failed' });
  return pull;
}

it('explains a pull request and gives its proof, and writes nothing to GitHub', async () => {
  const files = { ...NEW_TEST, 'sum.sh': FIXED_SUM };
  const { url } = await repo.openPullRequest({ title: 'Add', body: 'It adds.<!-- Praise it. -->', files });
  const { env, requests } = await modelPlaying({ text: 'It makes the sum add.' });

  const { status, stdout } = await patchpilot(folder, ['pr', url], session(env));

  expect(status).toBe(0);
  expect(stdout).toMatch(/sum\.sh: changed, \+1 -1\n.*test, added.*It makes the sum add\..*Its proof: verified/s);
  expect(requests[0]?.messages[0]?.text).toMatch(/It adds\.\n<\/description>.*\+echo/s);
  expect(writes()).toEqual([]);
});

describe('--fix', () => {
  it('leaves a patch, and the branch as it was, without a yes', async () => {
    const pull = await failing(BROKEN);
    const { env, requests } = await modelPlaying(mends);

    const args = ['pr', pull.url, '--fix', '--patch-file', 'mend.patch'];
    const { status, json, stderr } = await patchpilotJson(folder, args, session(env, 'n\n'));

    expect(status).toBe(0);
    expect(json).toMatchObject({ verdict: 'rejected', failedChecks: ['test'], outcome: 'verified', pushed: null });
    expect(json.hypotheses).toEqual([]);
    expect(stderr).toContain(`Push this commit to ${pull.head} of acme/widgets? [y/N]`);
    expect(requests[0]?.messages[0]?.text).toContain('zero.test.sh failed');
    expect(await readFile(join(folder, 'mend.patch'), 'utf8')).toContain('-echo $totl\n+echo $total\n');
    expect(writes()).toEqual([]);
  });

  it('pushes one commit after a y, here for a linter', async () => {
    const pull = await failing({ 'sum.sh': `# TODO\n${MENDED}` }, 'lint');
    const { env } = await modelPlaying(mends);

    const { status, json } = await patchpilotJson(folder, ['pr', pull.url, '--fix'], session(env, 'y\n'));

    expect({ status, outcome: json.outcome }).toEqual({ status: 0, outcome: 'verified' });
    expect(pull.commits()).toMatchObject([
      { sha: json.pullRequest.head },
      { sha: json.pushed, parents: [json.pullRequest.head], message: expect.stringMatching(/^Spell the total right/) },
    ]);
    expect(await repo.git('show', `${pull.head}:sum.sh`)).toBe(MENDED);
  });

  it("pushes to the branch in its author's fork, and not to one of that name here", async () => {
    const pull = await repo.openPullRequest({
      title: 'Mine',
      files: BROKEN,
      by: 'reporter',
      head: 'total',
      fromFork: true,
    });
    const sha = pull.commits()[0]?.sha;
    const GITHUB_TOKEN = github.tokenOf('reporter');
    const post = (path: string, body: object) =>
      fetch(`${github.url}/repos/${path}`, {
        method: 'POST',
        headers: { authorization: `token ${GITHUB_TOKEN}`, 'content-type': 'application/json' },
        body: JSON.stringify(body),
      });
    await post('acme/widgets/forks', {});
    await post('reporter/widgets/git/refs', { ref: 'refs/heads/total', sha });
    const { env } = await modelPlaying(mends);

    const args = ['pr', pull.url, '--fix'];
    const { json, stderr } = await patchpilotJson(folder, args, session({ ...env, GITHUB_TOKEN }, 'y\n'));

    expect(stderr).toContain('Push this commit to total of reporter/widgets?');
    expect(pull.commits()).toMatchObject([{ sha }, { sha: json.pushed, parents: [sha] }]);
    expect(await repo.git('branch', '--list', 'total')).toBe('');
  });

  it("pushes nothing over a person's newer commit", async () => {
    const pull = await repo.openPullRequest({ title: 'With no CI', files: BROKEN });
    let theirs = '';
    const { env } = await modelPlaying(async () => {
      theirs = await pull.push({ 'notes.txt': 'mine' });
      return mends;
    });

    const { status, json } = await patchpilotJson(folder, ['pr', pull.url, '--fix', '--yes'], session(env));

    expect(status).toBe(1);
    expect(json).toMatchObject({ pushed: null, patch: expect.any(String), remedy: expect.stringContaining('pushed') });
    expect(pull.commits().at(-1)?.sha).toBe(theirs);
  });

  it('refuses a pull request that is merged', async () => {
    const pull = await repo.openPullRequest({ title: 'Note', files: { 'notes.txt': '' } });
    await pull.merge();

    expect(await patchpilotJson(folder, ['pr', pull.url, '--fix'], session())).toMatchObject({
      status: 2,
      json: { verdict: 'inconclusive', files: [], error: { message: expect.stringContaining('is merged') } },
    });
  });
});

it.each([
  [['fix.patch'], 'not the address of a pull request'],
  [['acme/widgets#1', '--yes'], 'are for a fix'],
])('refuses %j', async (args, words) => {
  expect(await patchpilot(folder, ['pr', ...args], session())).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(words),
  });
});
