import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { whileOwning } from '../../src/runtime/runs/trace.js';
import { writeFiles } from '../adapters/git/real-git.js';
import { call, calls } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { modelPlaying, patchpilot, patchpilotJson } from './command-line.js';
import { CHECK, FIXED_SUM, fixesSum, issueQuoting, SUM, sourceDiff, writesTest } from './sum.js';

const sumIn = (folder: string) => readFileSync(join(folder, 'sum.sh'), 'utf8');

describe('a run that met an error in the middle of an attempt', () => {
  const edits = calls(call('write_file', { path: 'sum.sh', content: FIXED_SUM }));
  const submits = calls(call('submit_fix', { cause: 'It subtracts.', title: 'Add', change: 'It adds.' }));
  let [folder, audit, trace] = ['', '', ''];
  let model: Awaited<ReturnType<typeof modelPlaying>>;
  const log = () => readFileSync(join(trace, 'events.jsonl'), 'utf8');

  beforeAll(async () => {
    folder = await folderOf(SUM);
    audit = await folderOf({ 'test/hidden.test.sh': 'test "$(sh sum.sh 1 1)" = 2\n' });
    model = await modelPlaying(writesTest, edits, { status: 401 }, submits);
    const args = [
      'run',
      '`sum.sh` is wrong',
      '--audit',
      audit,
      '--model',
      'from-the-flag',
      '--patch-file',
      'fix.patch',
    ];
    ({ trace } = (
      await patchpilotJson(folder, args, { env: { ...model.env, PATCHPILOT_API_KEY: 'a-key-to-keep-out' } })
    ).json);
  });

  async function expectRefusal(words: RegExp, args: string[] = [], env: object = model.env) {
    const before = log();
    const { status, stderr } = await patchpilot(folder, ['resume', ...args], { env: { ...env } });
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(words) });
    expect(log()).toBe(before);
  }

  it.each([
    ['base', () => join(folder, 'new.txt'), /The files have changed since the run began.* Written since: new.txt/],
    ['audit', () => join(audit, 'new.test.sh'), /The audit folder \S+ has changed/],
  ])('is refused once its %s has changed', async (_what, path, words) => {
    writeFileSync(path(), 'true\n');
    await expectRefusal(words).finally(() => rmSync(path()));
  });

  it('is refused with no model, under a wrong name, and while another process has it', async () => {
    await expectRefusal(/no key is set/, [], {});
    await expectRefusal(/There is no run or trace at "1999"/, ['1999']);
    await whileOwning(trace, () => expectRefusal(/still under way/, [trace]));
  });

  it.each([
    [
      'altered',
      (text: string) => text.replace('fix.patch', '../elsewhere'),
      /flags are not known.*Name it again with --audit/s,
    ],
    ['as a release without one left it', () => '', /flags are not known.*Name it again with --audit/s],
    ['of a later version', (text: string) => text.replace('"version": 1', '"version": 2'), /A newer PatchPilot/],
  ])('takes nothing from a plan that is %s', async (_what, alter, words) => {
    const path = join(trace, 'run.json');
    const text = readFileSync(path, 'utf8');
    expect(text).not.toContain('a-key-to-keep-out');
    writeFileSync(path, alter(text));
    await expectRefusal(words, [trace]).finally(() => writeFileSync(path, text));
  });

  it('goes on with its edit and its flags, past half an event, and repeats no model call', async () => {
    const asked = model.requests.length;
    appendFileSync(join(trace, 'events.jsonl'), '{"version":3,"seq":');

    const result = await patchpilotJson(await folderOf({}), ['resume', trace, '--yes'], { env: model.env });

    expect(result).toMatchObject({ status: 0, json: { outcome: 'verified', written: true, trace } });
    expect(model.requests[asked]?.messages).toEqual(model.requests[asked - 1]?.messages);
    expect(JSON.parse(model.requests[asked]?.rawBody ?? '').model).toBe('from-the-flag');
    expect([sumIn(folder), existsSync(join(folder, 'fix.patch'))]).toEqual([FIXED_SUM, true]);
    await expectRefusal(/has ended \(verified\)/, [basename(trace).slice(0, 8)]);
    await expectRefusal(/There is no run to resume/);
  });
});

it('proves a saved fix again, and does not write one that no longer holds', async () => {
  const [folder, outside] = await Promise.all([folderOf(SUM), folderOf({})]);
  const check = `${CHECK} && test ! -e ${outside}/broken`;
  const first = await patchpilotJson(folder, ['run', issueQuoting(sourceDiff('+')), '--test-command', check]);
  writeFiles(outside, { broken: '' });

  const second = await patchpilotJson(folder, ['resume', '--yes']);

  expect([first.json.outcome, second.json.outcome]).toEqual(['verified', 'unresolved']);
  expect(second.stderr).toMatch(/Proving the saved fix again\n.*still_failing/s);
  expect(sumIn(folder)).toBe(SUM['sum.sh']);
});

it('reproduces an issue with a test alone, and saves it without touching the folder', async () => {
  const { env } = await modelPlaying(writesTest, fixesSum);
  const folder = await folderOf(SUM);

  const result = await patchpilot(
    folder,
    ['reproduce', '`sum.sh` is wrong', '--approve-edits', '--yes', '--patch-file', 'test.patch'],
    {
      env,
      stdin: 'y\r\n',
    },
  );

  expect(result).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/\(reproduced\).*Your files are unchanged/s),
  });
  expect(readFileSync(join(folder, 'test.patch'), 'utf8')).toContain(`+${CHECK}\n`);
  expect(existsSync(join(folder, 'test/adds.test.sh'))).toBe(false);
  expect(sumIn(folder)).toBe(SUM['sum.sh']);
});
