import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Receipt } from '../../src/report/receipt.js';
import { commitAll, git, repositoryOf, writeFiles } from '../adapters/git/real-git.js';
import { PAGER, RIGHT_DIFF } from '../support/pager.js';
import { folderOf } from '../support/trees.js';
import { patchpilot, patchpilotJson } from './command-line.js';
import { CHECK, FIXED_SUM, issueQuoting, RIGHT, SUM, sourceDiff } from './sum.js';

async function receiptFrom(folder: string, args: string[], stdin: string): Promise<Receipt> {
  const { status, json } = await patchpilotJson(folder, args, { stdin });
  expect({ status, receipt: json.receipt }).toEqual({ status: 0, receipt: join(json.trace, 'receipt.json') });
  return JSON.parse(readFileSync(json.receipt, 'utf8'));
}

async function replay(folder: string, receipt: object, ...args: string[]) {
  const stdin = JSON.stringify(receipt);
  const { status, json } = await patchpilotJson(folder, ['verify', '--receipt', '-', ...args], { stdin });
  return { status, subjects: json.differences.map(({ subject }: { subject: string }) => subject), json };
}
const MATCH = { status: 0, subjects: [] };

describe('the receipt of verify', () => {
  let folder: string;
  let receipt: Receipt;
  beforeAll(async () => {
    folder = await repositoryOf(SUM);
    receipt = await receiptFrom(folder, ['verify', '--patch', '-'], RIGHT);
  });

  it('binds the base, the commands and each result', () => {
    expect(receipt).toMatchObject({
      verdict: 'verified',
      base: { commit: git(folder, 'rev-parse', 'HEAD'), tree: git(folder, 'rev-parse', 'HEAD^{tree}') },
      commands: { test: 'sh test/run.sh' },
      tests: [{ baseline: 'passed', before: 'failed', after: 'passed' }],
    });
  });

  it('matches when it is saved into the folder, with a byte order mark, CRLF and its keys in another order', async () => {
    const reversed = (_key: string, value: unknown) =>
      value && typeof value === 'object' && !Array.isArray(value)
        ? Object.fromEntries(Object.entries(value).reverse())
        : value;
    const saved = `\ufeff${JSON.stringify(receipt, reversed, '\t').replaceAll('\n', '\r\n')}`;
    const copy = await folderOf({ ...SUM, 'receipt.json': saved });

    expect(await patchpilot(copy, ['verify', '--receipt', 'receipt.json'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^verified\n.*The replay matches the receipt\.\n/s),
    });
  });

  it('reports a base that has changed, and matches with the --base that it names', async () => {
    const clone = await folderOf({});
    git(clone, 'clone', folder, '.');
    writeFiles(clone, { 'README.md': 'Adds.\n' });
    commitAll(clone);

    const { json, ...moved } = await replay(clone, receipt);
    const [, commit = ''] = /Add --base (\w+)\.$/.exec(json.differences[0].message) ?? [];

    expect(moved).toEqual({ status: 1, subjects: ['base'] });
    expect(await replay(clone, receipt, '--base', commit)).toMatchObject(MATCH);
  });

  it('does not blame the patch when it no longer applies', async () => {
    const changed = await folderOf({ ...SUM, 'sum.sh': 'expr "$1" - "$2"\n' });

    expect(await replay(changed, receipt)).toMatchObject({ status: 1, subjects: ['base', 'verdict'] });
  });

  it.each([
    ['an edited diff', '+echo $(($1 + $2))', '+echo $(($2 + $1))', ['receipt', 'patch']],
    ['an edited result', '"baseline":"passed"', '"baseline":"failed"', ['receipt', 'test']],
    ['another image', '"image":null', '"image":{"name":"node:22","id":"sha256:1"}', ['receipt', 'image']],
  ])('reports %s', async (_what, text, replacement, subjects) => {
    const edited = JSON.parse(JSON.stringify(receipt).replace(text, () => replacement));

    expect(await replay(folder, edited)).toMatchObject({ status: 1, subjects });
  });

  it.each([
    [{ version: 99 }, 'newer than this PatchPilot'],
    [{ tests: 'all' }, 'no valid `tests`'],
  ])('is refused with %j', async (fields, words) => {
    const stdin = JSON.stringify({ ...receipt, ...fields });

    expect(await patchpilotJson(folder, ['verify', '--receipt', '-'], { stdin })).toMatchObject({
      status: 2,
      json: { error: { code: 'usage', message: expect.stringContaining(words) } },
    });
  });
});

describe('the receipt of run', () => {
  it('matches after the fix has been written to the folder', async () => {
    const folder = await folderOf(SUM);
    const receipt = await receiptFrom(folder, ['run', '-', '--yes'], issueQuoting(RIGHT));

    expect(readFileSync(join(folder, 'sum.sh'), 'utf8')).toBe(FIXED_SUM);
    expect(await replay(folder, receipt)).toMatchObject(MATCH);
  });

  it('matches for a named check, which needs no new test', async () => {
    const folder = await folderOf(SUM);
    const receipt = await receiptFrom(folder, ['run', '-', '--test-command', CHECK], issueQuoting(sourceDiff('+')));

    expect(await replay(folder, receipt)).toMatchObject(MATCH);
  });

  it('matches with its audit, and reports that it is missing', async () => {
    const folder = await folderOf(SUM);
    const audit = ['--audit', await folderOf({ 'test/hidden.test.sh': 'test "$(sh sum.sh 4 4)" = 8\n' })];
    const receipt = await receiptFrom(folder, ['run', '-', ...audit], issueQuoting(RIGHT));

    expect(await replay(folder, receipt, ...audit)).toMatchObject(MATCH);
    expect(await replay(folder, receipt)).toMatchObject({ status: 1, subjects: ['audit'] });
  });
});

it('names a test whose result has changed, though the verdict has not', async () => {
  const outside = await folderOf({});
  const folder = await folderOf({
    ...PAGER,
    '.github/patchpilot.yml': 'test: node --test\n',
    'test/weather.test.js': `import { readFileSync } from 'node:fs';
import { test } from 'node:test';
test('finds the sun', () => void readFileSync(${JSON.stringify(join(outside, 'sun'))}));
`,
  });
  const receipt = await receiptFrom(folder, ['verify', '--patch', '-'], RIGHT_DIFF.replace(/^```.*\n?/gm, ''));
  writeFiles(outside, { sun: '' });

  const { status, json } = await replay(folder, receipt);

  expect({ status, verdict: json.verdict }).toEqual({ status: 1, verdict: 'verified' });
  expect(json.differences).toEqual([
    {
      subject: 'test',
      message: expect.stringMatching(/finds the sun.*failed\/failed\/failed.*passed\/passed\/passed/),
    },
  ]);
});
