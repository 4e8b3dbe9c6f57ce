import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { executable, git, repositoryOf, writeFiles } from '../adapters/git/real-git.js';
import { type GitHub, startGitHub } from '../support/github/index.js';
import { folderOf } from '../support/trees.js';
import { patchpilotJson } from './command-line.js';
import { FIXED_SUM, issueQuoting, RIGHT, SUM } from './sum.js';

let github: GitHub;
beforeAll(async () => {
  github = await startGitHub();
});
afterAll(() => github.stop());

async function reported(body = issueQuoting(RIGHT)) {
  const repo = await github.createRepository({ files: SUM });
  const issue = await repo.openIssue({ title: 'The sum is wrong', body });
  const name = `${repo.owner}/${repo.name}`;
  return { repo, short: `${name}#${issue.number}`, url: `${github.webUrl}/${name}/issues/${issue.number}` };
}

const as = (login: string) => ({ env: { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.tokenOf(login) } });

it("opens the pull request on GitHub's branch, without the work that the clone has not pushed", async () => {
  const { repo, url } = await reported();
  const folder = await repositoryOf({ ...SUM, 'unpushed.txt': 'mine\n' });
  git(folder, 'remote', 'add', 'origin', repo.cloneUrl);
  writeFiles(folder, { 'notes.txt': 'mine\n' });

  const { status, json, stderr } = await patchpilotJson(join(folder, 'test'), ['run', url], as('maintainer'));

  const [pull] = repo.pullRequests();
  expect({ status, ...json }).toMatchObject({ status: 0, written: false, pullRequest: { url: pull?.url } });
  expect(await repo.git('diff', '--name-only', 'main', 'patchpilot/issue-1')).toBe('sum.sh\ntest/adds.test.sh\n');
  expect(stderr).toContain('Uncommitted and unpushed work is left out');
  expect(json.trace).toContain(join(folder, '.patchpilot'));
  expect(git(folder, 'status', '--porcelain')).toBe('?? notes.txt');
});

it("works on a fresh clone with gh's token, opens from a fork, and resumes after GitHub has refused", async () => {
  const { repo, short } = await reported();
  const token = github.tokenOf('reporter');
  const gh = executable(
    `#!/bin/sh\ntest "$*" = "auth token --hostname ${new URL(github.url).host}" && echo ${token}\n`,
  );
  const env = { GITHUB_API_URL: github.url, PATH: `${await folderOf({ gh })}:${process.env.PATH}` };
  const folder = await folderOf({});
  const lift = github.fail({ method: 'POST', path: /\/pulls$/, status: 403 });

  const refused = await patchpilotJson(folder, ['run', short, '--yes'], { env }).finally(lift);
  const { json } = await patchpilotJson(folder, ['resume'], { env });

  expect(refused).toMatchObject({ status: 1, json: { outcome: 'error' } });
  expect(json).toMatchObject({ outcome: 'verified', pullRequest: { number: 2, branch: 'patchpilot/issue-1' } });
  expect(await repo.git('show', 'refs/pull/2/head:sum.sh')).toBe(FIXED_SUM);
  expect(await repo.git('branch', '--list', 'patchpilot/*')).toBe('');
  expect(readdirSync(folder)).toEqual(['.patchpilot']);
  for (const file of readdirSync(json.trace)) expect(readFileSync(join(json.trace, file), 'utf8')).not.toContain(token);
});

it('writes nothing to GitHub under --no-pr, and commits to the folder', async () => {
  const { repo, short } = await reported();
  const folder = await repositoryOf(SUM);
  git(folder, 'remote', 'add', 'upstream', `git@github.com:${repo.owner}/${repo.name}.git`);
  const earlier = github.requests.length;

  const { json } = await patchpilotJson(folder, ['run', short, '--no-pr', '--yes', '--commit'], as('maintainer'));

  expect(json).toMatchObject({ pullRequest: null, written: true, commit: git(folder, 'rev-parse', 'HEAD') });
  expect(git(folder, 'log', '-1', '--format=%B')).toContain('Fixes #1');
  expect(github.requests.slice(earlier).filter(({ method }) => method !== 'GET')).toEqual([]);
});

it('says so where the folder is no clone of the repository, and takes any git URL', async () => {
  const { short } = await reported('It is wrong.');
  const other = await repositoryOf({ ...SUM, 'other.txt': '' });

  const inFolder = await patchpilotJson(other, ['run', short, '--repo', '.'], as('maintainer'));
  const onClone = await patchpilotJson(await folderOf({}), ['run', 'It is wrong', '--repo', `file://${other}`]);

  expect(inFolder.stderr).toMatch(/No pull request will be opened: .* is not the root of a clone of acme/);
  expect(onClone.stderr).toContain(`Base: HEAD at ${git(other, 'rev-parse', '--short=7', 'HEAD')}`);
});

it.each([
  [[], 'No issue is given'],
  [['#12'], 'A number alone names no issue'],
  [['acme/widgets#99'], 'GitHub failed to read acme/widgets#99 (404'],
  [
    ['https://example.invalid/acme/widgets/issues/1'],
    'example.invalid is not the GitHub that PatchPilot is set to use',
  ],
  [['https://github.com/acme/widgets/pull/2'], 'the address of a pull request'],
  [['https://github.com/acme/widgets'], 'not the address of an issue'],
  [['bug', '--repo', 'https://me:secret@example.invalid/a/b'], 'holds a login or a token'],
  [['bug', '--commit'], 'is not in a git repository'],
])('refuses %j before any run', async (args, words) => {
  const folder = await folderOf(SUM);

  const result = await patchpilotJson(folder, ['run', ...args], as('maintainer'));

  expect(result).toMatchObject({
    status: 2,
    json: { trace: null, error: { message: expect.stringContaining(words) } },
  });
});
