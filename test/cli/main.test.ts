import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { folderOf } from '../support/trees.js';
import { patchpilot, patchpilotJson } from './command-line.js';
import { RIGHT, SUM } from './sum.js';

let folder: string;
beforeAll(async () => {
  folder = await folderOf({ ...SUM, 'fix.patch': RIGHT });
  await mkdir(join(folder, 'empty'));
});

it.each([
  [['--version'], /^\d+\.\d+\.\d+\n$/],
  [['--help'], /run, fix .*verify .*serve /s],
  [['run', '--help'], /--no-llm-repair/],
])('answers %j on standard output', async (args, text) => {
  expect(await patchpilot(folder, args)).toEqual({ status: 0, stdout: expect.stringMatching(text), stderr: '' });
});

it.each([
  [[], 'Usage: patchpilot'],
  [['rnu'], 'Did you mean run?'],
  [['run', 'gone.md'], 'gone.md.\nCheck the path.\n'],
])('exits with 2 for %j, and explains on standard error', async (args, words) => {
  expect(await patchpilot(folder, args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(words) });
});

describe('a mistake found before the start', () => {
  const errorSaying = (words: string) => ({
    code: expect.any(String),
    message: expect.stringContaining(words),
    remedy: expect.stringMatching(/\w/),
  });

  it.each([
    [[], 'No issue is given'],
    [['bug', '--frobnicate'], "unknown option '--frobnicate'"],
    [['bug', '--repo', 'nowhere'], 'There is no folder at'],
    [['bug', '--test-command', ' '], '--test-command is empty'],
    [['bug', '--patch-file', 'nowhere/fix.patch'], 'No file can be written'],
    [['bug', '--patch-file', 'test'], 'No file can be written'],
    [['bug', '--audit', ''], '--audit is empty'],
    [['bug', '--audit', 'nowhere'], 'There is no folder at'],
    [['bug', '--audit', 'empty'], 'holds no files'],
    [['bug', '--audit', '.'], 'holds the whole repository'],
    [['bug', '--sandbox', 'chroot'], 'no sandbox named "chroot"'],
    [['bug', '--provider', 'acme'], 'no provider named "acme"'],
    [['bug', '--model', 'large'], 'no key is set'],
  ])('in run %j still gives every promised field', async (args, words) => {
    const { status, json } = await patchpilotJson(folder, ['run', ...args]);

    expect(status).toBe(2);
    expect(json).toEqual({
      outcome: 'error',
      reason: json.error.message,
      remedy: json.error.remedy,
      questions: [],
      written: false,
      commit: null,
      pullRequest: null,
      migration: null,
      warnings: [],
      receipt: null,
      patch: null,
      hypotheses: [],
      confidence: null,
      bugClass: null,
      usage: { calls: 0, inputTokens: 0, outputTokens: 0 },
      costUsd: 0,
      trace: null,
      error: errorSaying(words),
    });
  });

  it.each([
    [[], 'not clear which change'],
    [['--head', 'HEAD'], 'not clear which change'],
    [['--base', 'HEAD'], 'not clear which change'],
    [['--patch', 'fix.patch', '--base', 'a', '--head', 'b'], 'not clear which change'],
    [['--patch', 'gone.patch'], 'There is no file at'],
    [['--patch', 'fix.patch', '--test-command', ''], '--test-command is empty'],
    [['--base', 'a', '--head', 'b'], 'is not in a git repository'],
    [['fix.patch'], 'not the address of a pull request'],
    [['a', 'b'], 'too many arguments'],
    [['--receipt', 'fix.patch', '--patch', 'fix.patch'], 'not clear which change'],
    [['--receipt', 'fix.patch'], 'The receipt is not JSON'],
    [['--patch', 'fix.patch', '--audit', 'nowhere'], 'There is no folder at'],
    [['--patch', 'fix.patch', '--audit', 'empty'], 'holds no files'],
  ])('in verify %j still gives every promised field', async (args, words) => {
    const { status, json } = await patchpilotJson(folder, ['verify', ...args]);

    expect(status).toBe(2);
    expect(json).toEqual({
      verdict: 'inconclusive',
      reasons: [],
      warnings: [],
      failToPass: [],
      passToFail: [],
      confidence: null,
      bugClass: null,
      differences: null,
      receipt: null,
      trace: null,
      error: errorSaying(words),
    });
  });
});

it.each([
  ['run', 'bug'],
  ['verify', '--patch=-'],
])('gives an error of %s the fields of a result', async (...args) => {
  const result = await patchpilotJson(folder, args);
  const failure = await patchpilotJson(folder, [...args, '--frobnicate']);

  expect(Object.keys(failure.json).sort()).toEqual([...Object.keys(result.json), 'error'].sort());
});

it('lets nothing in a message steer the terminal', async () => {
  const hostile = await folderOf({ ...SUM, '.github/patchpilot.yml': '"\\e[2Jkey": 1\n' });

  const { stderr } = await patchpilot(hostile, ['run', 'bug']);

  expect(stderr).toContain('there is no setting');
  expect(stderr).not.toContain('\x1b');
});
