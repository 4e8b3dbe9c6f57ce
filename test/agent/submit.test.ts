import { beforeAll, describe, expect, it } from '@jest/globals';
import type { AgentContext } from '../../src/agent/hand-in.js';
import type { Reproduction } from '../../src/verify/prover.js';
import { splitSides } from '../../src/verify/sides.js';
import { verdictWithoutRuns } from '../../src/verify/verdicts.js';
import { reproduced, stateAfter } from '../engine/states.js';
import { patchOf } from '../support/trees.js';
import { type Desk, deskWith } from './desk.js';

const FIX = { cause: 'Why.', title: 'Mend\nit', change: 'How.' };
const REASON = { reason: 'Because.' };
const proverThat = (result: Reproduction, failure: string | null = null): AgentContext['prover'] => ({
  failureWith: async () => failure,
  reproduce: async () => result,
  split: splitSides,
});
const prover = proverThat({ kind: 'fails', failing: ['t'], output: 'boom' });

describe('with nothing changed', () => {
  const [open, frozen] = [stateAfter([]), stateAfter([reproduced()])];

  it.each([
    ['submit_test', 'The test is frozen', frozen],
    ['submit_fix', 'No source file has changed', open],
    ['submit_fix', 'No source file has changed', frozen],
    ['withdraw_test', 'No test is frozen', open],
    ['withdraw_test', 'The user named this check', stateAfter([reproduced()], { givenCheck: 'make' })],
    ['submit_untestable', 'A test already shows this issue', frozen],
    ['submit_untestable', 'No file has changed', open],
  ])('%s is refused: %s', async (name, reason, state) => {
    const { call } = await deskWith({ a: '' });
    expect((await call(name, { ...FIX, ...REASON }, { state, prover })).text).toContain(`Error: ${reason}`);
  });

  it('submit_test is refused where no test can run', async () => {
    const { call } = await deskWith({ a: '' });
    expect((await call('submit_test', {})).text).toContain('Error: The tests of this repository cannot be run');
  });

  it('give_up passes on three questions at most', async () => {
    const { call } = await deskWith({ a: '' });
    const { conclusion } = await call('give_up', { ...REASON, questions: ['1', '2', '3', '4'] });
    expect(conclusion).toEqual({ kind: 'gave_up', ...REASON, questions: ['1', '2', '3'] });
  });
});

describe('with a test and a source file changed', () => {
  let desk: Desk;
  beforeAll(async () => {
    desk = await deskWith({ 'a.js': 'old' });
    await desk.use('run_command', { command: "printf new > a.js; printf test > a.test.js; printf '\\0' > blob" });
  });

  it('submit_test freezes the test side, and keeps the rest as a draft', async () => {
    expect(await desk.call('submit_test', {}, { prover })).toEqual({
      text: 'Accepted. Left out as ignored or generated: blob.',
      conclusion: {
        kind: 'test',
        reproduction: {
          test: await patchOf(desk.tree, { 'a.test.js': 'test' }),
          draft: await patchOf(desk.tree, { 'a.js': 'new' }),
          failing: ['t'],
          output: 'boom',
        },
      },
    });
  });

  it('submit_fix freezes no test that fails with the fix too', async () => {
    const prover = proverThat({ kind: 'fails', failing: ['t'], output: 'boom' }, 'still boom');
    expect((await desk.call('submit_fix', FIX, { prover })).text).toMatch(
      /^Error: .*Nothing was handed in.*\nstill boom$/,
    );
  });

  it('submit_test says why a test shows nothing, and what it did not take as a test', async () => {
    const prover = proverThat({ kind: 'refused', reasons: [{ code: 'flaky', message: 'Flaky.' }], output: 'boom' });
    expect((await desk.call('submit_test', {}, { prover })).text).toMatch(
      /^Error: .*Flaky\..*without your changes to a\.js.*\nboom$/,
    );
  });

  it('submit_fix hands in the source with the frozen test, and refuses a patch that has been rejected', async () => {
    const frozen = reproduced(await patchOf(desk.tree, { 'a.test.js': 'frozen', 'b.test.js': 'deleted since' }));
    const patch = await patchOf(desk.tree, { 'a.js': 'new', 'a.test.js': 'frozen', 'b.test.js': 'deleted since' });
    const candidate = {
      source: 'model',
      summary: 'Why.',
      change: 'Mend it\nHow.',
      patch,
      brought: 'both',
      quoted: null,
    } as const;

    const { text, conclusion } = await desk.call('submit_fix', FIX, { state: stateAfter([frozen]), prover });
    expect(conclusion).toEqual({ kind: 'fix', candidate });
    expect(text).toContain('frozen: your changes to a.test.js');

    const verdict = verdictWithoutRuns('rejected', patch, [{ code: 'still_failing', message: '' }]);
    const state = stateAfter([
      frozen,
      { type: 'candidate_proposed', number: 1, candidate },
      { type: 'candidate_judged', number: 1, verdict, confidence: null },
    ]);
    expect((await desk.call('submit_fix', FIX, { state, prover })).text).toContain('has been tried');
  });
});
