import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, it } from '@jest/globals';
import { commitAll, git, gitBytes, repositoryOf, writeFiles } from '../adapters/git/real-git.js';
import { call, calls } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { modelPlaying, patchpilotJson } from './command-line.js';
import { FIXED_SUM, fixesSum, SUM, writesTest } from './sum.js';

let repository: string;
let clones: string;
let base_commit: string;
beforeAll(async () => {
  repository = await repositoryOf(SUM);
  base_commit = git(repository, 'rev-parse', 'HEAD');
  writeFiles(repository, { 'SECRET.txt': 'SECRET\n' });
  commitAll(repository);
  clones = await folderOf({});
  for (const name of ['acme__sum', 'acme/sum.git']) git(clones, 'clone', '--bare', repository, name);
});

const instance = (instance_id: string, repo = 'acme/sum') => ({
  instance_id,
  repo,
  base_commit,
  problem_statement: 'The sum is wrong\r\n`sh sum.sh 2 3` should print 5.',
  ...Object.fromEntries(
    ['patch', 'test_patch', 'hints_text', 'FAIL_TO_PASS', 'PASS_TO_PASS'].map((key) => [key, 'SECRET']),
  ),
});
const bench = (...args: string[]) => ['bench', 'swe-bench', 'instances', '--out', 'out', ...args];
const predictionsIn = (folder: string) =>
  readFileSync(join(folder, 'out/predictions.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

it('predicts the source side of a verified fix, from the problem statement and the base commit alone', async () => {
  const folder = await folderOf({ instances: JSON.stringify([instance('acme__sum-1')], null, 2) });
  const looksAround = calls(call('run_command', { command: 'find . -type f; git log --all --stat' }));
  const { env, requests } = await modelPlaying(looksAround, writesTest, fixesSum);

  const { status, stderr } = await patchpilotJson(folder, bench('--remote', pathToFileURL(clones).href), { env });

  expect(status).toBe(0);
  expect(stderr).toContain('No score was measured');
  const seen = requests.map(({ rawBody }) => rawBody).join();
  expect(seen).toContain('./sum.sh');
  expect(seen).not.toContain('SECRET');
  const [{ model_patch, ...names }] = predictionsIn(folder);
  expect(names).toEqual({ instance_id: 'acme__sum-1', model_name_or_path: 'patchpilot__compatible__scripted' });
  gitBytes(repository, ['apply'], model_patch);
  expect(git(repository, 'status', '--short')).toBe('M sum.sh');
  expect(readFileSync(join(repository, 'sum.sh'), 'utf8')).toBe(FIXED_SUM);
});

it('goes on with the instances that have no prediction yet, and only for the same model', async () => {
  const rows = [instance('late-1', 'acme/late'), instance('sum-1')];
  const folder = await folderOf({ instances: rows.map((row) => `${JSON.stringify(row)}\r\n`).join('') });
  const { env } = await modelPlaying();

  const first = await patchpilotJson(folder, bench('--repos', clones));
  git(clones, 'clone', repository, 'late');
  const second = await patchpilotJson(folder, bench('--repos', clones));
  const other = await patchpilotJson(folder, bench('--repos', clones), { env });

  expect(first).toMatchObject({ status: 1, json: { empty: 1, missing: 1 } });
  expect(second).toMatchObject({ status: 0, json: { empty: 2, instances: [{ id: 'late-1' }] } });
  expect(other).toMatchObject({ status: 2, stderr: expect.stringContaining('its own --out') });
  expect(predictionsIn(folder)).toMatchObject([{ instance_id: 'sum-1', model_patch: '' }, { instance_id: 'late-1' }]);
});

it.each<[string, () => string]>([
  ['is not valid JSON', () => '[{"instance_id"'],
  ['instance 2: repo: must be owner/name', () => JSON.stringify([instance('a'), instance('b', '../sum')])],
  ['an earlier case has the id a', () => JSON.stringify([instance('a'), instance('a')])],
])('refuses a file with the words: %s', async (words, text) => {
  const { status, json } = await patchpilotJson(await folderOf({ instances: text() }), bench('--repos', clones));

  expect(status).toBe(2);
  expect(json.error.message).toContain(words);
});
