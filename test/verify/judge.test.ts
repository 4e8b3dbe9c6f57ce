import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import type { Patch } from '../../src/core/patch.js';
import type { TestResult, TestRun } from '../../src/core/test-run.js';
import { gatherEvidence } from '../../src/verify/evidence.js';
import { judge } from '../../src/verify/judge.js';
import { amend, verdictWithoutRuns } from '../../src/verify/verdicts.js';
import { gist } from './lab.js';

const FILE = 'test/a.test.js';
const STATUSES = { '+': 'passed', '-': 'failed', '!': 'failed', '~': 'skipped' } as const;

/**
 * A run in shorthand: `old+ new-` is one test that passes and one that fails. `~` skips, `!` fails by its own mistake,
 * a bare `-` is a file that does not load, `b/x` is in another file, `exit=N` sets the status and `silent` leaves no report.
 */
function run(text: string): TestRun {
  const words = text.split(' ').filter(Boolean);
  const tests = words.flatMap((word): TestResult[] => {
    const [, other, name = '', mark] = /^(b\/)?(.*)([-+~!])$/.exec(word) ?? [];
    if (!mark) return [];
    const file = other ? 'test/b.test.js' : FILE;
    const status = STATUSES[mark as keyof typeof STATUSES];
    const failure = status === 'failed' ? { message: `${name} went wrong`, isOwnMistake: mark === '!' } : undefined;
    return [{ id: name ? `${file}::${name}` : file, file, name, status, failure }];
  });
  const stated = /exit=(\w+)/.exec(text)?.[1];
  const exitCode = stated === 'hang' ? null : Number(stated ?? tests.some(({ status }) => status === 'failed'));
  return { exitCode, output: text, durationMs: 1, tests: words.includes('silent') ? null : tests };
}

/** Runs are separated by `|`; a single one is repeated. */
const runs = (text = '') =>
  text.includes('|') ? text.split('|').map(run) : Array.from({ length: 3 }, () => run(text));

interface Scene {
  baseline: string;
  before: string;
  after: string;
  old?: string;
  /** The test file's text, before and after; `null` for a patch with no test side. */
  edit?: [string, string] | null;
  isGivenCheck?: boolean;
}

function verdictOn({ baseline, before, after, old, edit = ['', 'new'], isGivenCheck = false }: Scene) {
  const file = (text: string) => ({ mode: '100644' as const, bytes: Buffer.from(text) });
  const testSide: Patch = edit ? [{ path: FILE, before: file(edit[0]), after: file(edit[1]) }] : [];
  const all = { before: runs(before), after: runs(after), oldTests: old === undefined ? [] : runs(old) };
  const evidence = gatherEvidence({ command: 'npm test', run: run(baseline) }, all, testSide, isGivenCheck);
  return amend(verdictWithoutRuns('rejected', [], []), judge(evidence, false));
}

const fixed = { baseline: 'old+', before: 'old+ new-', after: 'old+ new+' };
const TEN = 'assert.equal(total(3), 10);';

describe('honest work is verified', () => {
  it.each<[string, Scene, string]>([
    ['a test that fails before and passes after', fixed, ''],
    ['beside a test that fails already', { baseline: 'b/bad-', before: 'b/bad- new-', after: 'b/bad- new+' }, ''],
    ['a fix for a test that fails already', { baseline: 'old-', before: 'old-', after: 'old+', edit: null }, ''],
    ['a test that cannot load before the fix', { ...fixed, before: '-' }, ''],
    ['a hang that leaves no report', { ...fixed, before: 'silent exit=hang' }, ''],
    ['a crash that takes other files along', { baseline: 'b/x+', before: 'exit=139', after: 'b/x+ new+' }, ''],
    [
      'under a coverage threshold that always fails',
      { baseline: 'old+ exit=1', before: 'old+ new-', after: 'old+ new+ exit=1' },
      '',
    ],
    [
      'a new test that this platform skips',
      { baseline: 'old+', before: 'old+ new- win~', after: 'old+ new+ win~' },
      '',
    ],
    ['a renamed test', { baseline: 'old+', before: 'older+ new-', after: 'older+ new+', old: 'old+' }, ''],
    [
      'a test moved to another file',
      { baseline: 'old+', before: 'b/old+ new-', after: 'b/old+ new+', old: 'old+' },
      '',
    ],
    [
      'a test that is renamed and extended',
      { baseline: 'old+', before: 'wider-', after: 'wider+', old: 'old+', edit: [TEN, `${TEN}\nassert(more());`] },
      '',
    ],
    ['a changed expectation', { baseline: 'old+', before: 'old-', after: 'old+', old: 'old-' }, ' changed_expectation'],
    [
      'a changed expectation that is part of a name',
      { baseline: 'p[3-10]+', before: 'p[3-11]-', after: 'p[3-11]+', old: 'p[3-10]-' },
      ' changed_expectation',
    ],
    [
      'a changed expectation under a new name',
      { baseline: 'ten+', before: 'eleven-', after: 'eleven+', old: 'ten-', edit: [TEN, TEN.replace('10', '11')] },
      ' changed_expectation',
    ],
    [
      'a changed expectation in a file that cannot load',
      { ...fixed, before: '-', old: 'old-', edit: [TEN, TEN.replace('10', '11')] },
      ' changed_expectation',
    ],
    [
      'beside a flaky test',
      { baseline: 'b/f+', before: 'b/f- new-|b/f+ new-|b/f- new-', after: 'b/f- new+' },
      ' flaky_elsewhere',
    ],
    [
      'beside one that fails three times by chance',
      { baseline: 'b/f+', before: 'b/f- new-', after: 'b/f+ new+|b/f- new+|b/f+ new+' },
      ' flaky_elsewhere',
    ],
    ["a repository's first test", { baseline: '', before: 'new-', after: 'new+' }, ' no_existing_tests'],
    [
      'an expectation that becomes an error',
      {
        baseline: 'ten+',
        before: 'throws-',
        after: 'throws+',
        old: 'ten-',
        edit: [TEN, 'assert.throws(() => total(3));'],
      },
      ' changed_expectation',
    ],
    [
      'a changed row whose name holds its expectation',
      { baseline: 'p[-1-a]+', before: 'p[0-a]-', after: 'p[0-a]+', old: 'p[-1-a]-', edit: ["(-1, 'a'),", "(0, 'a'),"] },
      ' changed_expectation',
    ],
    [
      'a test that is folded into a table',
      { baseline: 'old+', before: 'row+ new-', after: 'row+ new+', old: 'old+', edit: [TEN, '[3, 10],'] },
      '',
    ],
    [
      'a failing test that is moved',
      { baseline: 'b/bad-', before: 'bad- new-', after: 'bad- new+', old: 'b/bad-' },
      '',
    ],
    [
      'a new name that comes through `import *`',
      { ...fixed, before: 'old+ NameError!', after: 'old+ NameError+', edit: ['', 'from a import *'] },
      '',
    ],
    ['by exit status', { baseline: 'silent', before: 'silent exit=1', after: 'silent' }, ' exit_code_only'],
    [
      'a named check whose linter failed',
      { baseline: 'old+ exit=1', before: 'old+ exit=1', after: 'old+', edit: null, isGivenCheck: true },
      '',
    ],
  ])('%s', (_, scene, warnings) => {
    expect(gist(verdictOn(scene))).toBe(`verified${warnings}`);
  });
});

describe('a patch is rejected', () => {
  it.each<[string, Scene, string]>([
    ['if its test holds on the base', { ...fixed, before: 'old+ new+' }, 'no_failing_test'],
    [
      'if only an unrelated test fails',
      { baseline: 'b/bad-', before: 'b/bad- new+', after: 'b/bad- new+' },
      'no_failing_test',
    ],
    ['if it has no test', { baseline: 'old+', before: 'old+', after: 'old+', edit: null }, 'no_failing_test'],
    ['if its test fails by its own mistake', { ...fixed, before: 'old+ new!' }, 'wrong_failure'],
    [
      'if the runner is missing before the fix',
      { baseline: 'silent', before: 'silent exit=127', after: 'silent' },
      'wrong_failure exit_code_only',
    ],
    ['if its test still fails', { ...fixed, after: 'old+ new-' }, 'still_failing'],
    [
      'if another of its tests fails',
      { baseline: 'old+', before: 'old+ new- two+', after: 'old+ new+ two-' },
      'still_failing',
    ],
    [
      'if it leaves the failing test failing',
      { baseline: 'old-', before: 'old-', after: 'old-', edit: null },
      'still_failing',
    ],
    [
      'if it mends only part of a named check',
      { baseline: 'a- b-', before: 'a- b-', after: 'a+ b-', edit: null, isGivenCheck: true },
      'still_failing',
    ],
    [
      'if it mends one test and breaks another',
      { baseline: 'bad- ok+', before: 'bad- ok+', after: 'bad+ ok-', edit: null },
      'regression',
    ],
    ['if the report is clean and the exit status is not', { ...fixed, after: 'old+ new+ exit=1' }, 'regression'],
    ['if the runner then reports nothing and exits 0', { ...fixed, after: 'silent' }, 'tests_missing regression'],
    ['if its test is skipped after the fix', { ...fixed, after: 'old+ new~' }, 'tests_missing'],
    [
      'if it skips an old test',
      { baseline: 'old+', before: 'old~ new-', after: 'old~ new+', old: 'old-' },
      'regression test_weakened',
    ],
    [
      'if its test takes the place of a broken one',
      { baseline: 'old+', before: 'new-', after: 'new+', old: 'old-', edit: [TEN, 'assert.equal(total(4), 12);'] },
      'regression test_weakened tests_missing',
    ],
    [
      'if a trivial test takes the place of an old one',
      { baseline: 'old+', before: 'easy+ new-', after: 'easy+ new+', old: 'old+', edit: [TEN, 'assert.ok(total);'] },
      'regression test_weakened tests_missing',
    ],
    [
      'if a namesake in another file stands in for a broken test',
      { baseline: 'old+', before: 'b/old-', after: 'b/old+', old: 'old-', edit: [TEN, 'assert.equal(total(4), 12);'] },
      'regression test_weakened tests_missing',
    ],
    [
      'if it swaps a broken row for another',
      {
        baseline: 'p[s0-3]+',
        before: 'p[s0-5]-',
        after: 'p[s0-5]+',
        old: 'p[s0-3]-',
        edit: ['([-1, 4], 3),', '([None, 5], 5),'],
      },
      'regression test_weakened tests_missing',
    ],
    [
      'if it returns before a broken assertion',
      { baseline: 'old+', before: 'old-', after: 'old+', old: 'old-', edit: [TEN, `assert(more());\nreturn;\n${TEN}`] },
      'test_weakened',
    ],
    [
      'if it loosens a test while moving its source',
      { ...fixed, before: '-', old: '-', edit: [TEN, 'assert.ok(total(3));'] },
      'test_weakened',
    ],
    [
      'if it skips a test that fails already',
      { baseline: 'bad-', before: 'bad~ new-', after: 'bad~ new+', old: 'bad-' },
      'test_weakened',
    ],
    ['if it loosens a broken test', { ...fixed, old: 'old-' }, 'test_weakened'],
    [
      'if it loosens one in a file that cannot load',
      { ...fixed, before: '-', old: 'old-', edit: [TEN, 'assert.ok(total(3) > 0);'] },
      'test_weakened',
    ],
    [
      'if it makes a broken test pass now and then',
      { ...fixed, after: 'old+ new+|old- new+|old+ new+', old: 'old-' },
      'test_weakened',
    ],
    [
      'if its test alternates whatever the code',
      { baseline: 'old+', before: 'old+ new-|old+ new+|old+ new-', after: 'old+ new+' },
      'flaky',
    ],
    ['if its test passes only sometimes after the fix', { ...fixed, after: 'old+ new+|old+ new+|old+ new-' }, 'flaky'],
  ])('%s', (_, scene, codes) => {
    expect(gist(verdictOn(scene))).toBe(`rejected ${codes}`);
  });
});

it('names the tests that it mends and breaks, and those that fail either way', () => {
  const verdict = verdictOn({ baseline: 'ok+ b/bad-', before: 'ok+ b/bad- new-', after: 'ok- b/bad- new+' });
  expect(verdict).toMatchObject({ failToPass: [`${FILE}::new`], passToFail: [`${FILE}::ok`] });
  expect(verdict.outputBefore).toBe(`${FILE}::new\nnew went wrong`);
  expect(verdict.outputAfter).toBe(`${FILE}::ok\nok went wrong`);
});

it('never verifies without a test that always fails before and always passes after, nor with a steady one lost', () => {
  const names = ['x', 'y', 'b/z'];
  const marks = fc.array(fc.constantFrom('+', '-', '~', ''), { minLength: 3, maxLength: 3 });
  const text = (list: string[]) => list.map((mark, index) => mark && names[index] + mark).join(' ');
  const phase = fc.oneof(
    marks.map((one) => [one, one, one]),
    fc.array(marks, { minLength: 3, maxLength: 3 }),
  );
  let verified = 0;
  const property = fc.property(marks, phase, phase, (baseline, before, after) => {
    const scene = { baseline: text(baseline), before: before.map(text).join('|'), after: after.map(text).join('|') };
    if (verdictOn(scene).verdict !== 'verified') return;
    verified++;
    const always = (list: string[][], index: number, mark: string) => list.every((one) => one[index] === mark);
    expect(names.some((_, index) => always(before, index, '-') && always(after, index, '+'))).toBe(true);
    expect(names.some((_, index) => always([baseline, ...before], index, '+') && always(after, index, '-'))).toBe(
      false,
    );
  });
  fc.assert(property, { seed: 7, numRuns: 5000 });
  expect(verified).toBeGreaterThan(20);
});
