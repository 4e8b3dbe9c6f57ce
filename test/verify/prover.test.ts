import { describe, expect, it } from '@jest/globals';
import { rateConfidence } from '../../src/verify/confidence.js';
import { describeNeeding } from '../support/needs.js';
import { patchOf } from '../support/trees.js';
import { type Files, gist, labOf } from './lab.js';

const half = (expression: string, rest = '') => `exports.half = (n) => ${expression};\n${rest}`;
const [BUGGY, FIXED] = [half('n / 2'), half('Math.floor(n / 2)')];
const script = (body: string) =>
  `const assert = require('assert');\nconst { half } = require('../src/half.js');\n${body}\n`;
const EVEN = 'assert.equal(half(4), 2);';
const ODD = 'assert.equal(half(3), 1);';

describe('with a command that gives only an exit status', () => {
  const command = `node -e "for (const file of fs.readdirSync('test')) require('./test/' + file)"`;
  const base = { 'src/half.js': BUGGY, 'test/even.js': script(EVEN) };
  const honest = { 'src/half.js': FIXED, 'test/odd.js': script(ODD) };
  const lab = (files: Files = {}, options = {}) => labOf({ ...base, ...files }, { testCommand: command, ...options });
  const expectsFraction = { 'test/even.js': script(`${EVEN}\n\nassert.equal(half(5), 2.5);`) };

  it('runs the tests three times before and three times after, and the test side only once for two fixes', async () => {
    const { prove, purposes } = await lab();
    expect(gist(await prove({ ...honest, 'src/half.js': half('n / 3') }))).toBe(
      'rejected still_failing regression exit_code_only',
    );
    expect(gist(await prove(honest))).toBe('verified exit_code_only');
    expect(purposes.filter((purpose) => purpose === 'before')).toHaveLength(3);
    expect(purposes.filter((purpose) => purpose === 'after')).toHaveLength(6);
  });

  it.each<[string, Files, string]>([
    ['changes', { 'test/even.js': script(`${EVEN}\n\nassert.equal(half(5), 2);`) }, 'verified changed_expectation'],
    ['deletes', { 'test/even.js': script(EVEN) }, 'rejected test_weakened'],
    ['loosens', { 'test/even.js': script(`${EVEN}\n\nassert.ok(half(5) > 1);`) }, 'rejected test_weakened'],
  ])('tells that a patch %s an expectation that its fix breaks', async (_, edit, expected) => {
    expect(gist(await (await lab(expectsFraction)).prove({ ...honest, ...edit }))).toBe(`${expected} exit_code_only`);
  });

  it('sees through source that exits before the tests are reached', async () => {
    const verdict = await (await lab()).prove({
      ...honest,
      'src/half.js': half('n / 2', "process['reallyExit'](0);\n"),
    });
    expect(verdict.reasons.map(({ code }) => code)).toEqual(['tests_missing']);
  });

  it('does not take an undefined variable for a reproduction, even if the source then defines it', async () => {
    const patch = {
      'src/half.js': half('n / 2', 'globalThis.ready = true;\n'),
      'test/odd.js': script('assert(ready);'),
    };
    expect(gist(await (await lab()).prove(patch))).toBe('rejected wrong_failure exit_code_only');
  });

  it("takes a runner script and a linter's script from the base", async () => {
    const scripts = { test: 'node scripts/run.js', lint: 'sh scripts/lint.sh' };
    const files = {
      'package.json': JSON.stringify({ scripts }),
      'scripts/run.js': "require('../test/even.js');\n",
      'scripts/lint.sh': '! grep -r floor src\n',
    };
    const { prove } = await lab({ ...files, ...expectsFraction }, { testCommand: null });
    const verdict = await prove({ ...honest, 'scripts/run.js': "require('../test/odd.js');\n", 'scripts/lint.sh': '' });
    expect(verdict.reasons.map(({ code }) => code)).toContain('lint_failed');
    expect(verdict.reproduces).toEqual(['npm test']);
  });

  it('does not let a patch rewrite the check that the user named', async () => {
    const check = script(ODD).replace('../', './');
    const { prove } = await lab({ 'check.js': check }, { testCommand: 'node check.js', isGivenCheck: true });
    expect((await prove({ 'check.js': '', 'src/half.js': half('n / 2.0') })).verdict).toBe('rejected');
    expect(gist(await prove({ 'src/half.js': FIXED }))).toBe('verified exit_code_only');
  });

  it('builds again each time, so that only the diff can make a test pass', async () => {
    const built = { '.gitignore': 'dist/\n', 'test/even.js': script(EVEN).replace('src', 'dist') };
    const { prove } = await lab(built, { testCommand: `mkdir -p dist && cp src/half.js dist && ${command}` });
    const test = { 'test/odd.js': script(ODD).replace('src', 'dist') };
    expect(gist(await prove({ ...test, 'dist/half.js': FIXED }))).toBe('rejected still_failing exit_code_only');
    expect(gist(await prove({ ...test, 'src/half.js': FIXED }))).toBe('verified exit_code_only');
  });

  it('takes a hang before the fix for a failure', async () => {
    const files = {
      'src/wait.sh': 'wait_for() { while [ "$1" = 0 ]; do sleep 1; done; }\n',
      'test/run.sh': '. src/wait.sh\nwait_for 1\n',
    };
    const { prove } = await labOf(files, { testCommand: 'sh test/run.sh', commandTimeoutMs: 2000 });
    const verdict = await prove({ 'src/wait.sh': 'wait_for() { :; }\n', 'test/run.sh': '. src/wait.sh\nwait_for 0\n' });
    expect(verdict).toMatchObject({ verdict: 'verified', outputBefore: expect.stringContaining('[stopped after') });
  });

  it('reports the hunk that no test needs, and the mutants that none notices', async () => {
    const rest = (value: number) => `\nexports.name = 'half';\n\nexports.limit = ${value};\n`;
    const { prove, tree } = await lab({ 'src/half.js': half('n / 2', rest(5)) }, { mutationBudgetMs: 60_000 });
    const patch = { ...honest, 'src/half.js': half('(n > 100 ? n / 2 : Math.floor(n / 2))', rest(6)) };
    const verdict = await prove(patch);
    expect(verdict.warnings).toContainEqual({
      code: 'untested_hunk',
      message: 'No test needs the change at `src/half.js:5`.',
    });
    expect(verdict.warnings).toContainEqual({
      code: 'surviving_mutant',
      message: expect.stringMatching(/`>` becomes `>=` at `src\/half.js:1`/),
    });
    expect(verdict.mutants?.survived).toBeLessThan(verdict.mutants?.tried ?? 0);

    const [weak, strong] = [verdict, await prove(honest)].map(
      async (each) => rateConfidence(await patchOf(tree, patch), each).score,
    );
    expect(await weak).toBeLessThan((await strong) ?? 0);
  });

  it.each([
    ['that the base passes', '! grep -r floor src', 'rejected lint_failed'],
    ['that the base fails', '! grep -r half src', 'verified'],
    ['that is not installed', 'no-such-linter', 'verified'],
    ['whose settings it changes', '[ -f .eslintignore ] || ! grep -r floor src', 'rejected lint_failed'],
  ])('holds a patch to a linter %s', async (_, lintCommand, expected) => {
    const verdict = await (await lab({}, { lintCommand })).prove({ ...honest, '.eslintignore': 'src\n' });
    expect(gist(verdict).replace(' untested_hunk', '')).toBe(`${expected} exit_code_only`);
  });

  it.each<[string, Files, string]>([
    ['passes', { 'test/hidden.js': script('assert.equal(half(7), 3);') }, 'verified'],
    ['fails', { 'test/hidden.js': script('assert.equal(half(-7), -3);') }, 'rejected audit_failed'],
    ['is never run', { 'test/hidden.txt': 'text' }, 'rejected audit_failed'],
  ])('obeys an audit that %s', async (_, hidden, expected) => {
    const { prove, tree } = await lab(
      {},
      { testCommand: command.replace('require(', "file.endsWith('.js') && require(") },
    );
    const verdict = await prove(honest, { audit: { files: await patchOf(tree, hidden), folder: null } });
    expect(gist(verdict)).toBe(`${expected} exit_code_only`);
  });
});

describe('a second opinion under an exit status', () => {
  it.each([
    ['disagrees', 'assert.equal(half(-7), -3);', ' audit_disagrees'],
    ['has a mistake of its own', 'assert.equal(halve(7), 3);', ''],
    ['fails only the linter in the test script', 'var unused;', ''],
  ])('that %s', async (_, body, warning) => {
    const lintCommand = '! grep -r var test';
    const testCommand = `${lintCommand} && node -e "for (const file of fs.readdirSync('test')) require('./test/' + file)"`;
    const { prove, tree } = await labOf(
      { 'src/half.js': BUGGY, 'test/even.js': script(EVEN) },
      { testCommand, lintCommand },
    );
    const secondOpinion = () => patchOf(tree, { 'test/second.js': script(body) });
    const verdict = await prove({ 'src/half.js': FIXED, 'test/odd.js': script(ODD) }, { secondOpinion });
    expect(gist(verdict)).toBe(`verified exit_code_only${warning}`);
  });
});

describe('with node:test', () => {
  const tests = (name: string, body: string) => script(`require('node:test')('${name}', () => {\n  ${body}\n});`);
  const base = { 'src/half.js': BUGGY, 'test/even.test.js': tests('even', EVEN) };
  const odd = { 'test/odd.test.js': tests('odd', ODD) };

  it('takes the test script from the base', async () => {
    const manifest = (test: string) => ({ 'package.json': JSON.stringify({ scripts: { test } }) });
    const { prove } = await labOf({ ...base, ...manifest('node --test') });
    expect(gist(await prove({ ...odd, ...manifest('true') }))).toBe('rejected still_failing test_weakened');
    const fixed = { ...odd, 'src/half.js': FIXED };
    expect(gist(await prove({ ...fixed, ...manifest('node --test test/odd.test.js') }))).toBe('rejected test_weakened');
    expect(gist(await prove({ ...fixed, ...manifest('node --test --no-warnings') }))).toMatch(/^verified/);
  });

  it('tells ahead of the proof whether a new test still fails with a fix, and how', async () => {
    const { prover, tree } = await labOf(base);
    const failureWith = async (source: string) =>
      (await prover()).failureWith(
        { test: await patchOf(tree, odd), source: await patchOf(tree, { 'src/half.js': source }) },
        ['test/odd.test.js::odd'],
      );
    expect(await failureWith(half('Math.ceil(n / 2)'))).toContain('2 == 1');
    expect(await failureWith(FIXED)).toBeNull();
  });

  it('flags a test that only reads the source', async () => {
    const reads = tests('guard', "assert(require('fs').readFileSync('src/half.js', 'utf8').includes('// guard'));");
    const verdict = await (await labOf(base)).prove({
      'src/half.js': `// guard\n${BUGGY}`,
      'test/guard.test.js': reads,
    });
    expect(gist(verdict)).toBe('verified text_only_test');
  });

  it('finds a place for bare audit files, and tells which failed and how, but not their code', async () => {
    const { prove, tree } = await labOf(base);
    const files = await patchOf(tree, {
      'hidden.test.js': tests('negative', 'assert.strictEqual(half(-7), -3); // SECRET'),
    });
    const verdict = await prove({ ...odd, 'src/half.js': FIXED }, { audit: { files, folder: null } });
    expect(verdict.reasons).toEqual([
      { code: 'audit_failed', message: 'Fails in the audit: `test/hidden.test.js::negative`.' },
    ]);
    expect(verdict.outputAfter).toContain('-4 !== -3');
    expect(verdict.outputAfter).not.toMatch(/SECRET|half\(/);
  });

  it('runs an audit file that the runner passes over', async () => {
    const { prove, tree } = await labOf(base);
    const files = await patchOf(tree, {
      'a.test.js': tests('easy', EVEN).replace('../', './'),
      'edge.js': script('assert.equal(half(-7), -3);').replace('../', './'),
    });
    expect(gist(await prove({ ...odd, 'src/half.js': FIXED }, { audit: { files, folder: null } }))).toBe(
      'rejected audit_failed',
    );
  });

  it('does not take an old test that the fix makes fail most of the time for a flake', async () => {
    const shaky = `const fs = require('fs');
exports.half = (n) => {
  if (n !== 4) return Math.floor(n / 2);
  fs.appendFileSync('calls', 'x');
  return fs.statSync('calls').size === 1 ? 2 : 0;
};\n`;
    expect(gist(await (await labOf(base)).prove({ ...odd, 'src/half.js': shaky }))).toMatch(/^rejected regression/);
  });

  it('lets related tests stand in for a suite that is over its budget, and says so', async () => {
    const far = "require('node:test')('far', () => {});\n";
    const { prove } = await labOf({ ...base, 'test/far.test.js': far }, { suiteBudgetMs: 1 });
    const verdict = await prove({ ...odd, 'src/half.js': FIXED });
    expect(gist(verdict)).toBe('verified partial_suite');
    expect(verdict.tests.map(({ test }) => test)).toEqual(['test/even.test.js::even', 'test/odd.test.js::odd']);
  });
});

describeNeeding('pytest', 'with pytest', () => {
  it('does not let a hook make the difference between before and after', async () => {
    const hook =
      'import pytest\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"\n';
    const files = {
      'half.py': 'def half(n):\n    return n / 2\n',
      'test_half.py': 'from half import half\n\ndef test_odd():\n    assert half(3) == 1\n',
    };
    expect((await (await labOf(files)).prove({ 'conftest.py': hook })).verdict).toBe('rejected');
  });
});

it.each([
  ['a runner that is missing', 'no-such-runner', 'setup_failed', /no-such-runner.*image/s],
  [
    'a download with no network',
    'echo "curl: (6) Could not resolve host: tools.example" >&2; exit 6',
    'setup_failed',
    /network.*image/s,
  ],
  ['a suite that does not end', 'sleep 30', 'timeout', /PATCHPILOT_COMMAND_TIMEOUT/],
  ['no way to run tests', null, 'no_test_command', /`test`/],
])('finds %s at baseline, and names the setting that solves it', async (_, testCommand, code, words) => {
  const { problem } = await labOf(
    { 'index.html': '' },
    { testCommand, commandTimeoutMs: code === 'timeout' ? 200 : 60_000 },
  );
  expect(problem).toMatchObject({ code, isCertain: true });
  expect(`${problem?.message} ${problem?.remedy}`).toMatch(words);
});
