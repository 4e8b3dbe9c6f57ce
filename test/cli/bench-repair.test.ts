import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { call, calls } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { modelPlaying, patchpilot, patchpilotJson } from './command-line.js';
import { CHECK, fixesSum, issueQuoting, RIGHT, SUM, sourceDiff } from './sum.js';

const HIDDEN = 'test "$(sh sum.sh 70 4)" = 74\n';
const ISSUE = '# The sum is wrong\n\n`sh sum.sh 2 3` should print 5.\n';
const WITH_CHECK = { 'case.yml': `hidden_test: sh secret.sh\ntest_command: ${CHECK}\n` };

function caseOf(id: string, parts: Record<string, string> = {}) {
  const repo = Object.fromEntries(Object.entries(SUM).map(([path, text]) => [`repo/${path}`, text]));
  const files = {
    ...repo,
    'case.yml': 'hidden_test: sh secret.sh\n',
    'issue.md': ISSUE,
    'hidden/secret.sh': HIDDEN,
    ...parts,
  };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`suite/${id}/${path}`, text]));
}
const bench = (...args: string[]) => ['bench', 'repair', 'suite', '--out', 'out', ...args];
const written = (folder: string, name: string) => readFileSync(join(folder, 'out', name), 'utf8');

it('tells a right fix from a wrong one, from none, and from a case that measures nothing', async () => {
  const folder = await folderOf({
    ...caseOf('a-passes', { 'hidden/secret.sh': 'true\n' }),
    ...caseOf('b-bad-reference', { 'fix.patch': sourceDiff('*') }),
    ...caseOf('c-right', { 'issue.md': issueQuoting(RIGHT), 'fix.patch': sourceDiff('+') }),
    ...caseOf('d-wrong', { ...WITH_CHECK, 'issue.md': issueQuoting(sourceDiff('+ $2 % 4 + 0 *')) }),
    ...caseOf('e-unfixed'),
  });

  const { status, json, stderr } = await patchpilotJson(folder, bench());

  expect(status).toBe(1);
  expect(stderr).toContain('[3/5] c-right with none');
  expect(json.models).toMatchObject([
    { model: 'none', measured: 3, fixed: 1, verifiedButWrong: 1, notFixed: 1, errors: 2 },
  ]);
  expect(parse(written(folder, 'fix-log.csv'), { columns: true })).toMatchObject([
    { result: 'error', success: '', reason: expect.stringContaining('passes with no fix') },
    { result: 'error', reason: expect.stringContaining('fails with the reference fix') },
    {
      success: 'true',
      files: 'sum.sh',
      bug_class: 'other',
      code_before: 'echo $(($1 - $2))',
      code_after: 'echo $(($1 + $2))',
    },
    { success: 'false', verified_but_wrong: 'true' },
    { result: 'not_fixed', verified_but_wrong: 'false' },
  ]);
  expect(written(folder, 'report.md')).toContain('| `none` | 1 of 3 |');
});

it('counts what a model uses, and never lets it see the hidden test', async () => {
  const folder = await folderOf(caseOf('sum', { ...WITH_CHECK, 'fix.patch': sourceDiff('+') }));
  const { env, requests } = await modelPlaying(
    calls(call('run_command', { command: 'find . -type f; grep -r 70 .' })),
    fixesSum,
  );

  const { status, json } = await patchpilotJson(folder, bench(), { env: { ...env, PATCHPILOT_MODEL_PRICE: '1,2' } });

  expect(status).toBe(0);
  expect(json.runs).toMatchObject([
    { model: 'compatible/scripted', result: 'fixed', attempts: 1, calls: requests.length },
  ]);
  expect(json.models[0].costUsd).toBeGreaterThan(0);
  const seen = requests.map(({ rawBody }) => rawBody).join();
  expect(seen).toContain('./sum.sh');
  expect(seen).not.toMatch(/secret\.sh|70 4|fix\.patch/);
});

it('stops a model whose key is wrong, without counting that against it, and goes on with the others', async () => {
  const folder = await folderOf({ ...caseOf('sum'), ...caseOf('left-out') });
  const { env, requests } = await modelPlaying({ status: 401 });

  const args = bench('--models', 'scripted, none', '--repeat', '2', '--only', 'SUM');
  const { status, json } = await patchpilotJson(folder, args, { env });

  expect(status).toBe(1);
  expect(requests).toHaveLength(1);
  expect(json.models).toMatchObject([
    { measured: 0, notFixed: 0, errors: 1, notRun: 1, stopped: expect.stringContaining('API key') },
    { model: 'none', measured: 2 },
  ]);
});

it('keeps the finished runs when it is interrupted', async () => {
  const folder = await folderOf(caseOf('sum'));
  const interruption = new AbortController();
  const { env } = await modelPlaying(() => {
    interruption.abort();
    return { text: 'Too late.' };
  });

  const { status } = await patchpilot(folder, bench('--models', 'none,scripted'), { env, signal: interruption.signal });

  expect(status).toBe(130);
  expect(JSON.parse(written(folder, 'report.json'))).toMatchObject({ isComplete: false, runs: [{ model: 'none' }] });
});

it.each([
  [['--repeat', '0'], '--repeat is "0"'],
  [['--only', 'sum,typo'], 'No case has "typo"'],
  [['--models', ','], '--models is empty'],
  [['--models', 'some-model'], 'No key is set'],
  [['--out', 'suite/sum/issue.md'], 'cannot be written'],
])('refuses %j before any run', async (args, words) => {
  const { status, json } = await patchpilotJson(await folderOf(caseOf('sum')), bench(...args));

  expect(status).toBe(2);
  expect(json).toMatchObject({ runs: [], error: { message: expect.stringContaining(words) } });
});
