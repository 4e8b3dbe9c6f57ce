import { expect, it } from '@jest/globals';
import { parseCases } from '../../../src/core/cases-file.js';
import { inspect } from '../../../src/verify/inspect/index.js';
import { treeOf } from '../../support/trees.js';

const CASES = [
  { input: { id: 'in_771', state: 'succeeded', amount: 1234 }, expected: { cents: 1234, status: 'paid' } },
  { input: { id: 'in_882', state: 'canceled', amount: 777 }, expected: { cents: 777, status: 'void' } },
];
const cases = parseCases(Buffer.from(JSON.stringify(CASES)), 'cases.json');
const tree = await treeOf({ 'a.js': '' });

it.each([
  ['{ in_771: 1234, in_882: 777 }', '{ cents: TABLE[order.id] }', true],
  ["{ succeeded: 'paid', canceled: 'void' }", '{ cents: order.amount, status: TABLE[order.state] }', false],
])('suspects the table %s, used as %s, of knowing the protected cases: %s', async (table, result, isSuspect) => {
  const bytes = Buffer.from(`const TABLE = ${table};\nexports.f = (order) => (${result});\n`);
  const source = [{ path: 'a.js', before: null, after: { mode: '100644' as const, bytes } }];
  const suspicions = await (await inspect({ tree, test: [], source, cases })).suspicionsGiven([]);
  expect(suspicions.some(({ code }) => code === 'special_cased_input')).toBe(isSuspect);
});
