import { describe, expect, it } from '@jest/globals';
import { hashPatch, pathsOf } from '../../src/core/patch.js';
import {
  contentsOf,
  fenced,
  fixDiff,
  handsInEdgeCases,
  LAST_PAGE_TEST,
  newFileDiff,
  pagerWith,
  play,
  ROUNDED_UP,
  roundsUp,
  submitsFix,
  TEST_DIFF,
  together,
  uses,
  writes,
} from '../support/engine.js';
import { describeNeeding } from '../support/needs.js';
import { patchOf } from '../support/trees.js';
import { asserts, CEIL, COUNTER, countBy, countsBy, JS_TEST, writesJsTest } from './counter.js';

const codesIn = ({ state }: Awaited<ReturnType<typeof play>>) =>
  state.candidates.map(({ verdict }) => verdict?.reasons.map(({ code }) => code));

describe('with a runner that reports single tests', () => {
  const testOf = (name: string, body: string) => `require('node:test')('${name}', () => {\n  ${body}});\n`;
  const scene = {
    files: {
      'src/count.js': COUNTER.files['src/count.js'],
      'test/full.test.js': testOf('full', asserts('count(4, 2)', 2)),
    },
    settings: { testCommand: 'node --test test/*.test.js' },
  };
  const addsTest = together(
    writes('test/full.test.js', scene.files['test/full.test.js'] + testOf('last', JS_TEST)),
    uses('submit_test'),
  );

  it("tells the fixer which of the user's hidden tests failed and how, and never their source", async () => {
    const hidden = testOf('a long remainder', asserts('count(/* canary */ 18, 10)', 2));
    const files = await patchOf(await pagerWith(scene.files), { 'test/hidden.test.js': hidden });
    const looks = uses('run_command', { command: 'grep -r . .' });
    const played = await play({
      ...scene,
      audit: { files, folder: null },
      turns: [addsTest, countsBy('return Math.floor(total / size) + (total % size);'), looks, countsBy(CEIL)],
      auditorTurns: [looks, handsInEdgeCases({})],
    });
    expect(played.toldBefore(2)).toMatch(/audit_failed.*a long remainder.*9 == 2/s);
    expect(played.toldBefore(3)).toContain('exports.count');
    expect(JSON.stringify([played.requests, played.auditorRequests])).not.toContain('canary');
    expect(codesIn(played)).toEqual([['audit_failed'], []]);
    expect(played.state.candidates[1]?.verdict?.audit).toEqual({ passed: 1, of: 1 });
    expect(played.proposals.map(({ patch }) => pathsOf(patch))).toEqual([['src/count.js', 'test/full.test.js']]);
  });

  it('holds nothing against a fix when the tests of the second conversation are broken', async () => {
    const broken = { 'test/a.test.js': ')(\n', 'test/b.test.js': testOf('typo', 'cuont(1, 1);\n') };
    const { state, proposals } = await play({
      ...scene,
      turns: [addsTest, countsBy(CEIL)],
      auditorTurns: [handsInEdgeCases(broken)],
    });
    expect(contentsOf(state.secondOpinion ?? [])).toEqual(broken);
    expect(state.candidates).toMatchObject([{ verdict: { warnings: [], secondOpinion: null } }]);
    expect(proposals).toMatchObject([{ isDraft: false }]);
  });
});

describe('stray changes', () => {
  it("are dropped from the model's patch, and what is published is what was proved and mutated", async () => {
    const noisy = countsBy(`console.log('here');\n  ${CEIL}`);
    const { state, proposals } = await play({
      ...COUNTER,
      turns: [writesJsTest, together(writes('repro.js', 'x;\n'), noisy)],
      limits: { mutationBudgetMs: 1 },
    });
    const [{ patch = [] } = {}] = proposals;
    expect(contentsOf(patch)).toEqual({ 'src/count.js': countBy(CEIL), 'test/last.test.js': JS_TEST });
    expect(state.candidates).toMatchObject([{ verdict: { patchHash: hashPatch(patch), mutants: { tried: 1 } } }]);
    expect(proposals[0]?.body('c0ffee')).toMatch(/scratch file.*repro\.js.*debug output.*count\.js:2/s);
  });

  it('stay in a quoted diff', async () => {
    const body = fenced(fixDiff(ROUNDED_UP) + TEST_DIFF + newFileDiff('notes.txt', 'x\n'));
    const { proposals, state } = await play({ task: { body }, turns: [] });
    expect(proposals.map(({ patch }) => pathsOf(patch))).toEqual([['notes.txt', 'src/pages.sh', 'test/last.test.sh']]);
    expect(state.usage.calls).toBe(0);
  });
});

describe('a test that fails lint', () => {
  const settings = { lintCommand: '! grep -rn TODO src test' };
  const untidy = together(writes('test/last.test.sh', `# TODO\n${LAST_PAGE_TEST}`), uses('submit_test'));
  const tidies = writes('test/last.test.sh', LAST_PAGE_TEST);
  const frozenUntidy = [untidy, uses('submit_test')];

  it('is refused once, and may be tidied after the fix has failed lint for it', async () => {
    const played = await play({
      settings,
      turns: [...frozenUntidy, together(tidies, roundsUp), together(tidies, roundsUp)],
    });
    expect(played.toldBefore(1)).toMatch(/Not a reproduction.*last\.test\.sh:1:# TODO/s);
    expect(played.toldBefore(2)).toMatch(/^Accepted/);
    expect(played.toldBefore(3)).toMatch(/Dropped.*lint_failed.*may tidy/s);
    expect(codesIn(played)).toEqual([['lint_failed'], []]);
    expect(contentsOf(played.proposals[0]?.patch)['test/last.test.sh']).toBe(LAST_PAGE_TEST);
  });

  it('stays tidy when the fix comes back under suspicion', async () => {
    const played = await play({
      settings,
      turns: [...frozenUntidy, roundsUp, together(tidies, roundsUp), submitsFix('The doubt is wrong.')],
      auditorTurns: [handsInEdgeCases({ 'test/edge.test.sh': '[ "$(pages 0 2)" = 1 ]\n' })],
    });
    expect(codesIn(played)).toEqual([['lint_failed'], [], []]);
  });

  it('must still fail before the fix once it is tidied', async () => {
    const guts = writes('test/last.test.sh', 'true\n');
    const played = await play({
      settings,
      turns: [...frozenUntidy, roundsUp, together(guts, roundsUp)],
      limits: { attempts: 2 },
    });
    expect([codesIn(played), played.proposals]).toEqual([[['lint_failed'], ['no_failing_test']], []]);
  });
});

describeNeeding('pytest', 'a test inside a source file', () => {
  const moduleOf = (examples: string, expression: string) =>
    `def pages(total, size):\n    """\n    >>> pages(4, 2)\n    2\n${examples}    """\n    return ${expression}\n`;
  const example = (result: number) => `    >>> pages(3, 2)\n    ${result}\n`;

  it('is frozen apart from the source around it, and joined with the fix', async () => {
    const played = await play({
      files: { 'pager.py': moduleOf('', 'total // size') },
      settings: { testCommand: 'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest --doctest-modules pager.py' },
      turns: [
        together(writes('pager.py', moduleOf(example(2), 'total // size + 1')), uses('submit_test')),
        uses('read_file', { path: 'pager.py' }),
        together(writes('pager.py', moduleOf(example(9), '-(-total // size)')), submitsFix('It rounds down.')),
      ],
    });
    expect(contentsOf(played.state.reproduction?.test)).toEqual({ 'pager.py': moduleOf(example(2), 'total // size') });
    expect(played.toldBefore(2)).toMatch(/pages\(3, 2\).*size \+ 1/s);
    expect(played.proposals.map(({ patch }) => contentsOf(patch))).toEqual([
      { 'pager.py': moduleOf(example(2), '-(-total // size)') },
    ]);
  });
});
