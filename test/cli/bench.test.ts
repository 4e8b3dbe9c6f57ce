import { join } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { commitAll, git, repositoryOf, writeFiles } from '../adapters/git/real-git.js';
import { folderOf } from '../support/trees.js';
import { patchpilot, patchpilotJson } from './command-line.js';
import { FIXED_SUM, NEW_TEST, RIGHT, SUM } from './sum.js';

const WORKFLOW = '--- /dev/null\n+++ b/.github/workflows/ci.yml\n@@ -0,0 +1 @@\n+on: push\n';

let folder: string;
beforeAll(async () => {
  const repository = await repositoryOf(SUM);
  const base_commit = git(repository, 'rev-parse', 'HEAD');
  writeFiles(repository, { ...NEW_TEST, 'sum.sh': FIXED_SUM });
  const fix_commit = commitAll(repository);
  const cases = [
    { id: 'good-patch', repo: 'sum', patch: 'right.patch' },
    { id: 'good-commits', repo: 'acme/history', base_commit, fix_commit },
    { id: 'good-catch', repo: 'sum', patch: 'workflow.patch', expect: 'bad', codes: ['protected_path'] },
    { id: 'wrong-label', repo: 'sum', patch: 'prose.patch' },
    { id: 'wrong-code', repo: 'sum', patch: 'prose.patch', expect: 'bad', codes: ['flaky'] },
    { id: 'wrong-repository', repo: 'gone', patch: 'right.patch', expect: 'bad' },
  ];
  folder = await folderOf({
    ...Object.fromEntries(Object.entries(SUM).map(([path, text]) => [`repositories/sum/${path}`, text])),
    'right.patch': RIGHT,
    'workflow.patch': RIGHT + WORKFLOW,
    'prose.patch': 'Just add them.\n',
    'cases.jsonl': cases.map((row) => `${JSON.stringify(row)}\n`).join(''),
  });
  git(folder, 'clone', repository, join('repositories', 'history'));
});

const only = (text: string, ...args: string[]) => ['bench', 'verify', 'cases.jsonl', '--only', text, ...args];

it('scores patches and pairs of commits beside the plain gate', async () => {
  const { status, stdout, stderr } = await patchpilot(folder, only('good', '--jobs', '2'));

  expect(status).toBe(0);
  expect(stdout).toContain('| Bad patches caught | 1 of 1 | 0 of 1 |\n| Honest patches verified | 2 of 2 | 2 of 2 |\n');
  expect(stderr).toContain('ok    good-catch (bad): rejected protected_path');
});

it('expects a rejection when the source side is left out', async () => {
  expect(await patchpilotJson(folder, only('commits', '--without-source'))).toMatchObject({
    status: 0,
    json: {
      honest: { cases: 0 },
      bad: { cases: 1, right: 1 },
      cases: [{ codes: expect.arrayContaining(['still_failing']) }],
    },
  });
});

it('exits with 1 and says why each case is wrong; one that cannot run is never right', async () => {
  const { status, json, stderr } = await patchpilotJson(folder, only('wrong'));

  expect(status).toBe(1);
  expect(json.cases).toMatchObject([
    { verdict: 'rejected', isRight: false },
    { verdict: 'rejected', missingCodes: ['flaky'] },
    { verdict: 'error', isRight: false },
  ]);
  expect(stderr).toMatch(/WRONG wrong-label.*WRONG wrong-code.*Expected flaky.*WRONG.*no folder for gone/s);
});

it.each([
  [only('nothing'), 'No case has "nothing"'],
  [only('good', '--jobs', '0'), '--jobs is "0"'],
  [only('good', '--repos', 'nowhere'), 'There is no folder at'],
  [['bench', 'verify', 'right.patch'], 'right.patch, line 1: this is not JSON'],
])('refuses %j, with the fields of a score', async (args, words) => {
  const none = { cases: 0, right: 0, plainGateRight: 0 };

  const { status, json } = await patchpilotJson(folder, args);

  expect(status).toBe(2);
  expect(json).toEqual({
    honest: none,
    bad: none,
    cases: [],
    error: expect.objectContaining({ message: expect.stringContaining(words) }),
  });
});
