import { describe, expect, it } from '@jest/globals';
import { commitAll, repositoryOf, stateOfDisk, writeFiles } from '../adapters/git/real-git.js';
import { PAGER, RIGHT_DIFF, WRONG_DIFF } from '../support/pager.js';
import { folderOf } from '../support/trees.js';
import { patchpilot, patchpilotJson } from './command-line.js';
import { FIXED_SUM, NEW_TEST, RIGHT, SUM, sourceDiff, TEST_DIFF, WRONG } from './sum.js';

const finding = (code: string) => ({ code, message: expect.any(String) });
const PIPED = ['verify', '--patch', '-'];

describe('verify --patch', () => {
  it('proves a file, with progress on standard error, and writes nothing but its trace', async () => {
    const folder = await folderOf({ ...SUM, 'fix.patch': RIGHT });
    const disk = stateOfDisk(folder);

    const { status, stdout, stderr } = await patchpilot(folder, ['verify', '--patch', 'fix.patch']);

    expect(status).toBe(0);
    expect(stdout).toMatch(/^verified\n.*warning, exit_code_only: .*confidence 0\.\d\d/s);
    expect(stderr).toMatch(
      /^The given patch, on the folder as it is.*baseline +sh test\/run\.sh: exit 0.*before .*exit 1.*after .*exit 0/ms,
    );
    expect(stateOfDisk(folder)).toEqual({ ...disk, '.patchpilot': { traces: expect.any(Object) } });
  });

  it.each([
    [
      'verified',
      RIGHT_DIFF,
      {
        reasons: [],
        failToPass: [expect.stringContaining('keeps a last page')],
        passToFail: [],
        bugClass: 'incorrect_method_called',
      },
    ],
    [
      'rejected',
      WRONG_DIFF,
      { reasons: [finding('regression')], passToFail: [expect.any(String), expect.any(String)], bugClass: null },
    ],
  ])('names the tests behind a verdict of %s', async (verdict, fenced, fields) => {
    const stdin = fenced.replace(/^```.*\n?/gm, '');

    const { json } = await patchpilotJson(await folderOf(PAGER), [...PIPED, '--test-command', 'node --test'], {
      stdin,
    });

    expect(json).toMatchObject({ verdict, warnings: [], ...fields });
  });

  it.each([
    ['still_failing', 'a wrong fix', WRONG],
    ['no_failing_test', 'a fix without a test', sourceDiff('+')],
    ['patch_invalid', 'an empty patch', ''],
    ['patch_invalid', 'prose', 'Just add them.\n'],
    ['patch_invalid', 'a patch for other code', RIGHT.replace('-echo', '-printf')],
    ['protected_path', 'a new workflow', TEST_DIFF.replace('test/adds.test.sh', '.github/workflows/ci.yml')],
    ['protected_path', 'a path outside the folder', TEST_DIFF.replace('test/', '../')],
  ])('rejects with %s: %s', async (code, _what, stdin) => {
    const result = await patchpilotJson(await folderOf(SUM), PIPED, { stdin });

    expect(result).toMatchObject({
      status: 1,
      json: { verdict: 'rejected', reasons: [finding(code)], warnings: expect.any(Array), passToFail: [] },
    });
  });

  it.each([
    ['no_test_command', '', {}],
    ['setup_failed', 'test: no-such-runner', {}],
    ['timeout', 'test: sleep 600', { PATCHPILOT_COMMAND_TIMEOUT: '1' }],
  ])('is inconclusive with %s', async (code, config, env) => {
    const folder = await folderOf({ ...SUM, '.github/patchpilot.yml': config });

    const result = await patchpilotJson(folder, PIPED, { stdin: RIGHT, env });

    expect(result).toMatchObject({
      status: 1,
      json: { verdict: 'inconclusive', reasons: [finding(code)], failToPass: [], passToFail: [] },
    });
  });

  it('exits with 130 when it is interrupted', async () => {
    const result = await patchpilotJson(await folderOf(SUM), PIPED, { stdin: RIGHT, signal: AbortSignal.abort() });

    expect(result).toMatchObject({ status: 130, json: { verdict: 'inconclusive' } });
  });
});

describe('verify --base', () => {
  async function fixedRepository() {
    const folder = await repositoryOf(SUM);
    writeFiles(folder, { ...NEW_TEST, 'sum.sh': FIXED_SUM });
    commitAll(folder);
    writeFiles(folder, { 'sum.sh': 'unfinished work\n' });
    return folder;
  }

  it.each([
    [['--head', 'trunk'], { status: 0, json: { verdict: 'verified' } }],
    [['--patch', '-'], { status: 0, json: { verdict: 'verified' } }],
    [['--head', 'HEAD~1'], { status: 1, json: { verdict: 'rejected', reasons: [finding('patch_invalid')] } }],
    [['--head', 'gone'], { status: 2, json: { error: { message: expect.stringContaining('no commit named gone') } } }],
  ])('with %j goes by the commits, not the working tree', async (args, expected) => {
    const result = await patchpilotJson(await fixedRepository(), ['verify', '--base', 'HEAD~1', ...args], {
      stdin: RIGHT,
    });

    expect(result).toMatchObject(expected);
  });
});
