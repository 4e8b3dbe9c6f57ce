import { describe, expect, it } from '@jest/globals';
import { failedHypotheses, inheritance } from '../../src/core/findings.js';
import { pathsOf } from '../../src/core/patch.js';
import {
  addsOne,
  BUGGY,
  contentsOf,
  fenced,
  fixDiff,
  LAST_PAGE_TEST,
  newFileDiff,
  ONE_MORE,
  play,
  ROUNDED_UP,
  roundsUp,
  SHELL_PAGER,
  submitsFix,
  TEST_DIFF,
  together,
  uses,
  writes,
  writesTest,
} from '../support/engine.js';

const FIXED = { 'src/pages.sh': SHELL_PAGER['src/pages.sh'].replace(BUGGY, () => ROUNDED_UP) };
const FIXED_AND_TESTED = { ...FIXED, 'test/last.test.sh': LAST_PAGE_TEST };
const givesUp = uses('give_up', { reason: 'I am stuck.' });

describe('with a model', () => {
  it('starts each attempt from a clean tree, knowing what failed, and proposes only what passed', async () => {
    const looks = uses('run_command', { command: 'ls . test; cat src/pages.sh' });
    const { ending, state, proposals, toldBefore, snapshots } = await play({
      turns: [writesTest, together(writes('litter', ''), addsOne), looks, roundsUp],
    });

    expect(toldBefore(1)).toContain('FAILED test/last.test.sh');
    expect(toldBefore(2)).toMatch(/one too low.*\$2 \+ 1.*still_failing.*FAILED test\/full.test.sh.*attempt 2 of 3/s);
    expect(toldBefore(3)).toMatch(/last\.test\.sh.*\(\(\$1 \/ \$2\)\)/s);
    expect(toldBefore(3)).not.toContain('litter');
    expect(ending.outcome).toBe('verified');
    expect(proposals.map(({ patch }) => contentsOf(patch))).toEqual([FIXED_AND_TESTED]);
    expect(failedHypotheses(state)).toMatchObject([{ number: 1, source: 'model' }]);
    expect(state.usage).toEqual({ calls: 5, inputTokens: 500, outputTokens: 50 });
    expect(snapshots).toEqual({ made: 1, disposed: 1 });
  });

  it('treats a small feature as a bug with an acceptance test, and keeps source written before the test', async () => {
    const { proposals } = await play({
      task: { title: 'Please add a way to get the first page', body: 'It should always be page 1.' },
      turns: [
        uses('classify', { kind: 'testable' }),
        together(
          writes('src/pages.sh', `${SHELL_PAGER['src/pages.sh']}first() { echo 1; }\n`),
          writes('test/first.test.sh', '[ "$(first)" = 1 ]\n'),
          uses('submit_test'),
        ),
        submitsFix('There was none.'),
      ],
    });
    expect(proposals.map(({ patch }) => pathsOf(patch))).toEqual([['src/pages.sh', 'test/first.test.sh']]);
  });

  it('asks three questions at most about a vague issue, and starts no sandbox', async () => {
    const { ending, snapshots } = await play({
      task: { title: 'Broken', body: '' },
      turns: [uses('classify', { kind: 'vague', questions: ['1?', '2?', '3?', '4?'] })],
    });
    expect(ending).toMatchObject({ outcome: 'not_reproduced', questions: ['1?', '2?', '3?'] });
    expect(snapshots.made).toBe(0);
  });

  it('goes on after one call when the model does not sort the issue', async () => {
    const { ending, requests } = await play({ task: { body: '' }, turns: [{ text: 'Hm.' }, givesUp] });
    expect(requests.map(({ tools }) => tools[0]?.name)).toEqual(['classify', 'list_files']);
    expect(ending.reason).toBe('I am stuck.');
  });

  it('gives an unverified diff for what no test can show, even where no test can run', async () => {
    const { ending, proposals } = await play({
      task: { title: 'Typo in the README' },
      settings: { testCommand: null },
      turns: [
        uses('classify', { kind: 'untestable' }),
        together(writes('README.md', 'Mended.\n'), uses('submit_untestable', { reason: 'Only prose.' })),
      ],
    });
    expect(ending).toMatchObject({ outcome: 'unverified', reason: 'Only prose.' });
    expect(contentsOf(ending.patch)).toEqual({ 'README.md': 'Mended.\n' });
    expect(proposals).toEqual([]);
  });

  it('does not take a test that passes as a reproduction', async () => {
    const passing = together(writes('test/last.test.sh', 'true\n'), uses('submit_test'));
    const { ending, toldBefore } = await play({ turns: [passing, givesUp] });
    expect(toldBefore(1)).toContain('Not a reproduction');
    expect(ending).toMatchObject({ outcome: 'not_reproduced', questions: [expect.any(String), expect.any(String)] });
  });

  it('proposes nothing when the model calls the bug fixed with no file changed', async () => {
    const boasts = { text: 'It is fixed.' };
    const { ending, state, proposals } = await play({
      turns: [writesTest, submitsFix('Fixed.'), boasts, boasts, boasts],
    });
    expect(ending).toMatchObject({ outcome: 'unresolved', reason: expect.stringContaining('It is fixed.') });
    expect([state.candidates, proposals]).toEqual([[], []]);
  });

  it('drops edits to tests once the test is frozen', async () => {
    const guts = together(
      writes('test/last.test.sh', 'true\n'),
      uses('run_command', { command: 'rm test/full.test.sh' }),
    );
    const { state, proposals } = await play({ turns: [writesTest, together(guts, addsOne), together(guts, roundsUp)] });
    expect(failedHypotheses(state)).toMatchObject([{ output: 'FAILED test/full.test.sh' }]);
    expect(contentsOf(proposals[0]?.patch)).toEqual(FIXED_AND_TESTED);
  });

  it('lets the model withdraw its test, at the cost of an attempt', async () => {
    const wrongTest = together(writes('test/wrong.test.sh', 'false\n'), uses('submit_test'));
    const { state, proposals } = await play({
      turns: [wrongTest, uses('withdraw_test', { reason: 'It always fails.' }), writesTest, roundsUp],
    });
    expect(state.attempts).toBe(2);
    expect(contentsOf(proposals[0]?.patch)).toEqual(FIXED_AND_TESTED);
  });

  it('refuses a change to a workflow by name, before running it', async () => {
    const command = 'mkdir -p .github/workflows; echo x > .github/workflows/ci.yml';
    const { ending, state, events } = await play({
      turns: [writesTest, together(uses('run_command', { command }), roundsUp)],
      limits: { attempts: 1 },
    });
    expect(ending.outcome).toBe('unresolved');
    expect(failedHypotheses(state)).toMatchObject([
      { reasons: [{ code: 'protected_path', message: expect.stringContaining('.github/workflows/ci.yml') }] },
    ]);
    expect(events).not.toContainEqual(expect.objectContaining({ purpose: 'after' }));
  });

  it('spends nothing on the model when the tests cannot run', async () => {
    const { ending, requests } = await play({ turns: [], settings: { testCommand: 'no-such-runner' } });
    expect(ending).toMatchObject({ outcome: 'setup_failed', reason: expect.stringContaining('no-such-runner') });
    expect(requests).toEqual([]);
  });

  it('tells a retry what failed before', async () => {
    const first = await play({ turns: [writesTest, addsOne], limits: { attempts: 1 } });
    expect(first.ending).toMatchObject({ outcome: 'unresolved', reason: 'No fix held up in 1 attempt.' });
    const { toldBefore } = await play({ task: inheritance(first.state), turns: [givesUp] });
    expect(toldBefore(0)).toMatch(/one too low.*\$2 \+ 1.*FAILED test\/full.test.sh/s);
  });
});

describe('with a named check', () => {
  it('needs no test when the check fails', async () => {
    const givenCheck = `. src/pages.sh; ${LAST_PAGE_TEST}`;
    const { proposals } = await play({ task: { givenCheck }, turns: [roundsUp] });
    expect(contentsOf(proposals[0]?.patch)).toEqual(FIXED);
  });

  it('has nothing to do when it passes', async () => {
    const { ending, requests } = await play({ task: { givenCheck: 'true' }, turns: [] });
    expect([ending.outcome, requests]).toEqual(['no_change', []]);
  });

  it('does not build on a check that fails only sometimes', async () => {
    const { ending } = await play({ task: { givenCheck: '[ -e seen ] || { touch seen; false; }' }, turns: [] });
    expect(ending).toMatchObject({ outcome: 'not_reproduced', remedy: 'Name a check that always fails.' });
  });
});

describe('with quoted diffs', () => {
  it('tries them in turn, at the cost of no attempt and no model call', async () => {
    const stale = fixDiff(ROUNDED_UP).replace('pages()', 'count()');
    const unwritable = newFileDiff('x'.repeat(300), 'x\n') + TEST_DIFF;
    const body = fenced(stale, unwritable, fixDiff(ONE_MORE) + TEST_DIFF, fixDiff(ROUNDED_UP) + TEST_DIFF);
    const { state, proposals, requests } = await play({ task: { body }, turns: [], limits: { attempts: 1 } });

    expect(failedHypotheses(state)).toMatchObject([
      { diff: stale, reasons: [{ code: 'patch_invalid' }] },
      { reasons: [{ code: 'patch_invalid' }] },
      { output: 'FAILED test/full.test.sh' },
    ]);
    expect(contentsOf(proposals[0]?.patch)).toEqual(FIXED_AND_TESTED);
    expect([state.attempts, requests]).toEqual([0, []]);
  });

  it("keeps a fix without a test until the model's test is there", async () => {
    const { state, proposals } = await play({ task: { body: fenced(fixDiff(ROUNDED_UP)) }, turns: [writesTest] });
    expect(state).toMatchObject({ attempts: 0, candidates: [{ source: 'issue' }] });
    expect(contentsOf(proposals[0]?.patch)).toEqual(FIXED_AND_TESTED);
  });

  it('joins a fix and a test that are quoted apart, with no model', async () => {
    const { state, proposals } = await play({ task: { body: fenced(fixDiff(ROUNDED_UP), TEST_DIFF) } });
    expect(contentsOf(proposals[0]?.patch)).toEqual(FIXED_AND_TESTED);
    expect(failedHypotheses(state)).toEqual([]);
  });

  it('hands the test of a wrong diff to the model, with what refuted the diff', async () => {
    const { proposals, toldBefore } = await play({
      task: { body: fenced(fixDiff(ONE_MORE) + TEST_DIFF) },
      turns: [roundsUp],
    });
    expect(toldBefore(0)).toMatch(/<failed_hypothesis>.*FAILED test\/full.test.sh.*<test>.*attempt 1 of 3/s);
    expect(contentsOf(proposals[0]?.patch)).toEqual(FIXED_AND_TESTED);
  });

  it.each([
    ['a fix that nothing tests', fixDiff(ROUNDED_UP), 'unverified', 1],
    ['a change to prose', newFileDiff('docs/guide.md', 'Hello.\n'), 'unverified', 0],
    ['a test that passes', newFileDiff('test/last.test.sh', 'true\n'), 'not_reproduced', 1],
    ['a test that fails', TEST_DIFF, 'unresolved', 1],
    ['a workflow', newFileDiff('.github/workflows/ci.yml', 'x\n'), 'unresolved', 1],
  ])('proposes nothing for %s alone, with no model', async (_, diff, outcome, snapshotsMade) => {
    const { ending, proposals, snapshots } = await play({ task: { body: fenced(diff) } });
    expect([ending.outcome, proposals, snapshots.made]).toEqual([outcome, [], snapshotsMade]);
  });
});
