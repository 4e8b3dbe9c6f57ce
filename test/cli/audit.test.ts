import { expect, it } from '@jest/globals';
import { repositoryOf, writeFiles } from '../adapters/git/real-git.js';
import { call, calls } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { modelPlaying, patchpilotJson } from './command-line.js';
import { fixesSum, issueQuoting, RIGHT, SUM, writesTest } from './sum.js';

const PASSING = 'test "$(sh sum.sh 40 2)" = 42 # canary\n';
const FAILING = 'test "$(sh sum.sh 40 2)" = 43\n';
const REJECTED = { status: 1, json: { verdict: 'rejected', reasons: [{ code: 'audit_failed' }] } };

it.each([
  ['laid over the root', { 'test/hidden.test.sh': PASSING }, { status: 0, json: { verdict: 'verified' } }],
  ['of bare files', { 'hidden.test.sh': PASSING }, { status: 0, json: { verdict: 'verified' } }],
  ['laid over the root, that fails', { 'test/hidden.test.sh': FAILING }, REJECTED],
  ['that nothing runs', { 'notes.txt': 'Check by hand.\n' }, REJECTED],
])('verifies with an audit %s', async (_what, files, expected) => {
  const args = ['verify', '--patch', '-', '--audit', await folderOf(files)];

  expect(await patchpilotJson(await folderOf(SUM), args, { stdin: RIGHT })).toMatchObject(expected);
});

it('refutes a fix by an audit in a folder that git ignores', async () => {
  const folder = await repositoryOf({ ...SUM, '.gitignore': 'hidden/\n' });
  writeFiles(folder, { 'hidden/more.test.sh': FAILING });

  const result = await patchpilotJson(folder, ['run', '-', '--audit', 'hidden'], { stdin: issueQuoting(RIGHT) });

  expect(result).toMatchObject({
    status: 1,
    json: { hypotheses: [{ reason: expect.stringMatching(/^audit_failed/) }] },
  });
});

it('keeps an audit that is committed in the repository from the agent, and still runs it', async () => {
  const folder = await repositoryOf({ ...SUM, 'hidden/secret.test.sh': PASSING });
  const looks = calls(call('run_command', { command: 'grep -r sum.sh .' }));
  const { env, requests } = await modelPlaying(looks, writesTest, looks, fixesSum);

  const { status, json } = await patchpilotJson(folder, ['run', 'The sum is wrong', '--audit', 'hidden'], { env });

  const seen = JSON.stringify(requests);
  expect(seen).toContain('./test/zero.test.sh:test');
  expect(seen).not.toMatch(/canary|secret\.test/);
  expect(status).toBe(0);
  expect(json.confidence.reasons.join()).toContain('1 hidden test passes');
});
