import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { type Database, openDatabase } from '../../../src/adapters/store/database.js';
import { type Allowance, databaseBudget } from '../../../src/adapters/store/spending.js';
import { Suspension } from '../../../src/core/errors.js';
import type { Usage } from '../../../src/core/ports/model.js';
import { newHome } from '../../support/home.js';

const DAILY: Allowance = { period: 'day', unit: 'tokens', limit: 1000, setting: 'DAILY' };
const MONTHLY: Allowance = { period: 'month', unit: 'usd', limit: 1, setting: 'MONTHLY' };
const CALL = { inputTokens: 500, outputTokens: 100, usd: 0.6 };

let database: Database;
beforeAll(async () => {
  database = await openDatabase({ home: await newHome() });
});
beforeEach(() => database.sql.exec('DELETE FROM patchpilot.spending'));
afterAll(() => database.close());

function reserve(
  allowance: Allowance,
  { repositoryId = 1, at = '2030-12-31T23:59:59Z', run = randomUUID() } = {},
  usage: Usage = CALL,
) {
  return databaseBudget(database, [allowance], { run, repositoryId }, () => new Date(at)).reserve(usage);
}

it.each([
  ['a day, in the same repository', DAILY, { at: '2030-12-31T00:00:00Z' }, 'short'],
  ['a day, in another repository', DAILY, { repositoryId: 2 ** 40 }, 'reserved'],
  ['a day, from the day before', DAILY, { at: '2030-12-30T23:59:59Z' }, 'reserved'],
  ['a month, in any repository', MONTHLY, { repositoryId: 2, at: '2030-12-01T00:00:00Z' }, 'short'],
  ['a month, from the month before', MONTHLY, { at: '2030-11-30T23:59:59Z' }, 'reserved'],
])('weighs an unsettled call against the budget for %s', async (_, allowance, earlier, kind) => {
  await reserve(allowance, earlier);
  expect(await reserve(allowance)).toMatchObject({ kind });
});

it.each([
  [DAILY, '2030-12-16'],
  [MONTHLY, '2031-01-01'],
])('says when the budget %j renews', async (allowance, day) => {
  const used = { ...allowance, limit: 0 };
  expect(await reserve(used, { at: '2030-12-15T12:00:00Z' })).toEqual({
    kind: 'short',
    ...used,
    renewsAt: new Date(day),
  });
});

it.each([DAILY, MONTHLY])('frees what a call did not use of %j, and only that', async (allowance) => {
  const run = randomUUID();
  const first = await reserve(allowance, { run });
  if (first.kind === 'reserved') await first.settle({ inputTokens: 300, outputTokens: 100, usd: 0.25 });
  expect([await reserve(allowance, { run }), await reserve(allowance, { run })]).toMatchObject([
    { kind: 'reserved' },
    { kind: 'short' },
  ]);
});

it('grants runs that ask at once no more than there is', async () => {
  const answers = await Promise.all(Array.from({ length: 10 }, () => reserve({ ...DAILY, limit: 2000 })));
  expect(answers.filter(({ kind }) => kind === 'reserved')).toHaveLength(3);
});

it('holds a call of unknown price to tokens alone, and does not store it as free', async () => {
  const unpriced = { inputTokens: 2000, outputTokens: 0 };
  expect(await reserve(DAILY, {}, unpriced)).toMatchObject({ kind: 'short' });
  await reserve({ ...MONTHLY, limit: 0 }, {}, unpriced);
  expect((await database.sql.query('SELECT usd FROM patchpilot.spending')).rows).toEqual([{ usd: null }]);
});

it('suspends the run while the database does not answer', async () => {
  const down = { ...database, sql: { ...database.sql, transaction: () => Promise.reject(new Error('Gone.')) } };
  const budget = databaseBudget(down, [], { run: randomUUID(), repositoryId: 1 });
  await expect(budget.reserve(CALL)).rejects.toBeInstanceOf(Suspension);
});
