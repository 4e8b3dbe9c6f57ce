import { describe, expect, it } from '@jest/globals';
import { priceAt } from '../../src/adapters/models/prices.js';
import { PatchPilotError, Suspension } from '../../src/core/errors.js';
import { failedHypotheses } from '../../src/core/findings.js';
import type { Budget, Shortfall } from '../../src/core/ports/budget.js';
import type { Usage } from '../../src/core/ports/model.js';
import { costUsd, dollars } from '../../src/core/usage.js';
import { describeUsage } from '../../src/report/progress.js';
import {
  addsOne,
  fenced,
  fixDiff,
  memoryStore,
  play,
  ROUNDED_UP,
  roundsUp,
  scriptedModel,
  TEST_DIFF,
  type Turn,
  uses,
  writesTest,
} from '../support/engine.js';

/** A reply of the greatest length costs 40 cents. */
const pricedModel = (...turns: Turn[]) => ({ ...scriptedModel(turns), price: priceAt({ input: 0, output: 25 }) });
const VAGUE = { body: 'It is broken.' };
const findsItVague = uses('classify', { kind: 'vague' });
const SHORT: Shortfall = {
  kind: 'short',
  period: 'month',
  unit: 'usd',
  limit: 200,
  setting: 'PATCHPILOT_MONTHLY_USD',
  renewsAt: new Date('2031-03-01'),
};

/** Grants everything, and shows what stands counted. */
function ledger(): Budget & { counted: Usage[] } {
  const counted: Usage[] = [];
  return {
    counted,
    async reserve(worstCase) {
      const index = counted.push(worstCase) - 1;
      return { kind: 'reserved', settle: async (used) => void counted.splice(index, 1, used) };
    },
  };
}

describe("a run's limit in dollars", () => {
  it('is shared by all attempts, allows no call that could pass it, and keeps what was found', async () => {
    const costing = (usd: number) => ({ usage: { inputTokens: 100, outputTokens: usd * 40_000 } });
    const looks = { ...uses('list_files'), ...costing(0.2) };
    const model = pricedModel(looks, { ...writesTest, ...costing(0.35) }, { ...addsOne, ...costing(0.4) }, roundsUp);
    const { ending, state } = await play({ model, limits: { usd: 1 } });
    expect(ending).toMatchObject({
      outcome: 'unresolved',
      reason: expect.stringContaining('limit of $1.00'),
      remedy: expect.stringContaining('PATCHPILOT_MAX_USD'),
    });
    expect(describeUsage(state)).toBe('3 calls to scripted/model, 38,300 tokens, $0.95.');
    expect(failedHypotheses(state)).toHaveLength(1);
  });

  it('does not make a model free whose price is unknown', async () => {
    const { state } = await play({ task: VAGUE, turns: [findsItVague], limits: { usd: 0.01 } });
    expect([costUsd(state), describeUsage(state)]).toEqual([
      null,
      '1 call to scripted/model, 110 tokens, price unknown.',
    ]);
  });
});

describe('a budget that runs share', () => {
  const usedUp: Budget = { reserve: async () => SHORT };

  it('ends the run, with when it renews and the setting', async () => {
    const { ending } = await play({ task: VAGUE, turns: [], budget: usedUp });
    expect(ending).toMatchObject({
      outcome: 'unresolved',
      reason: expect.stringContaining("the service's monthly budget of $200.00"),
      remedy: expect.stringMatching(/2031-03-01 at 00:00 UTC.*PATCHPILOT_MONTHLY_USD/),
    });
  });

  it('does not keep a quoted diff from being proved', async () => {
    const { ending } = await play({
      task: { body: fenced(fixDiff(ROUNDED_UP) + TEST_DIFF) },
      turns: [],
      budget: usedUp,
    });
    expect(ending.outcome).toBe('verified');
  });

  const failsWith = (error: Error) => () => Promise.reject(error);
  it.each<[string, Turn, Partial<Usage>]>([
    ['what a call used', findsItVague, { inputTokens: 100, outputTokens: 10, usd: 0.00025 }],
    [
      'nothing for a call that failed',
      failsWith(new PatchPilotError('model_failed', '', '')),
      { inputTokens: 0, usd: 0 },
    ],
    ['the worst case for one that was cut short', failsWith(new Suspension()), { outputTokens: 16_000, usd: 0.4 }],
  ])('counts %s', async (_, turn, usage) => {
    const budget = ledger();
    await Promise.allSettled([play({ task: VAGUE, model: pricedModel(turn), budget })]);
    expect(budget.counted).toMatchObject([usage]);
  });

  it('reserves for input at the price of writing it to the cache, where that is higher', async () => {
    const budget = ledger();
    const price = priceAt({ input: 1e6, output: 0, cacheWrite: 2e6 });
    await Promise.allSettled([
      play({ task: VAGUE, model: { ...pricedModel(failsWith(new Suspension())), price }, budget }),
    ]);
    expect(budget.counted.map(({ usd = 0, inputTokens }) => usd / inputTokens)).toEqual([2]);
  });

  it('keeps the reply, and lets the run go on, when a call cannot be settled', async () => {
    const failure = new PatchPilotError('store_failed', '', '');
    const budget: Budget = { reserve: async () => ({ kind: 'reserved', settle: failsWith(failure) }) };
    const { ending, errors } = await play({ task: VAGUE, turns: [findsItVague], budget });
    expect([ending.outcome, errors]).toEqual(['not_reproduced', [failure]]);
  });
});

it('keeps the cost of a call when the price changes', async () => {
  const store = memoryStore();
  await play({ task: VAGUE, model: pricedModel(findsItVague), store });
  const { state } = await play({ model: { ...pricedModel(), price: () => 99 }, store });
  expect(costUsd(state)).toBe(0.00025);
});

it.each([
  [0, '$0.00'],
  [0.000254, '$0.00025'],
  [0.0349, '$0.035'],
  [0.5, '$0.50'],
  [1234.567, '$1,234.57'],
])('writes %d dollars as %s', (usd, text) => {
  expect(dollars(usd)).toBe(text);
});
