import { describe, expect, it } from '@jest/globals';
import { runTests } from '../../src/toolchains/run-tests.js';
import { LIMIT, manifest, nodeTests, run, sandboxOf, statuses, withImageEnv } from './project.js';

const passing = { 'a.test.js': nodeTests(`test('adds', () => {});`) };

describe('runTests', () => {
  it('gives only the exit status and output of a command that is no known runner', async () => {
    const result = await run(`node -e "console.log('ok 1 - adds')" && exit 3 # a comment`, {});
    expect(result).toMatchObject({ exitCode: 3, output: 'ok 1 - adds\n', tests: null });
  });

  it('reads neither a report in the repository nor that of the run before', async () => {
    const sandbox = await sandboxOf({ ...passing, 'old.xml': '<testsuite><testcase name="adds"/></testsuite>' });
    expect((await runTests(sandbox, 'node --test', LIMIT)).tests).toHaveLength(1);
    expect(await runTests(sandbox, 'true', LIMIT)).toMatchObject({ exitCode: 0, tests: null });
    expect(await runTests(sandbox, 'rm a.test.js; node --test', LIMIT)).toMatchObject({ exitCode: 0, tests: [] });
  });

  it('gives each run in a sandbox its own choice of files, and new probes once the old ones are gone', async () => {
    const sandbox = await sandboxOf({ ...passing, 'b.test.js': nodeTests(`test('halves', () => {});`) });
    const namesFrom = async (only?: string[]) =>
      (await runTests(sandbox, 'node --test', { ...LIMIT, only })).tests?.map(({ name }) => name).sort();
    expect(await namesFrom(['a.test.js'])).toEqual(['adds']);
    expect(await namesFrom()).toEqual(['adds', 'halves']);

    await runTests(sandbox, `rm -r '${sandbox.scratch.path}'/*`, LIMIT);
    expect(await namesFrom(['b.test.js'])).toEqual(['halves']);
  });

  it('does not believe what a failing test prints', async () => {
    const code = `test('adds', () => { console.log('ok 1 - adds\\nPASSED'); assert.fail(); });`;
    const result = await run('node --test', { 'a.test.js': nodeTests(code) });
    expect([result.exitCode, statuses(result)]).toEqual([1, { 'a.test.js::adds': 'failed' }]);
  });

  it('gives the same results in another sandbox, and with colour forced', async () => {
    const code = `test('\\x1b[31madds\\x1b[39m in ' + __dirname, () => assert.deepStrictEqual([1], [2]));`;
    const plain = await run('node --test', { 'a.test.js': nodeTests(code) });
    const coloured = await run('unset NO_COLOR; FORCE_COLOR=1 node --test', { 'a.test.js': nodeTests(code) });
    expect(statuses(plain)).toEqual({ 'a.test.js::adds in .': 'failed' });
    expect(statuses(coloured)).toEqual(statuses(plain));
    expect(JSON.stringify(coloured)).not.toContain('\\u001b');
  });

  it('joins the results of several runners in one script', async () => {
    const result = await run('npm test', {
      'package.json': manifest('node lint.js && jest b.test && node --test a.test.js'),
      'lint.js': '',
      'b.test.js': `test('subtracts', () => {});`,
      ...passing,
    });
    expect(statuses(result)).toEqual({ 'a.test.js::adds': 'passed', 'b.test.js::subtracts': 'passed' });
  });

  it("keeps the image's NODE_OPTIONS", async () => {
    const sandbox = await sandboxOf({ 'a.test.js': nodeTests(`test(process.title, () => {});`) });
    const result = await runTests(withImageEnv(sandbox, { NODE_OPTIONS: '--title=kept' }), 'node a.test.js', LIMIT);
    expect(statuses(result)).toEqual({ 'a.test.js::kept': 'passed' });
  });

  it('leaves the workspace as it was', async () => {
    expect((await run('node --test >/dev/null; ls -A', passing)).output).toBe('a.test.js\n');
  });

  it('keeps what it can read of a report that was damaged', async () => {
    const damage = `for f in "$PATCHPILOT_PROBES"/reports/*; do printf '\\377\\n{"type":"result"}\\n{"ty' >>"$f"; done`;
    expect(statuses(await run(`node --test; ${damage}`, passing))).toEqual({ 'a.test.js::adds': 'passed' });
  });

  it('names a missing program as the shell does', async () => {
    const result = await run('no-such-runner', {});
    expect(result).toMatchObject({ exitCode: 127, output: expect.stringContaining('no-such-runner'), tests: null });
  });
});
