import { expect, it } from '@jest/globals';
import { dueRuns } from '../../../src/runtime/public-demo/kept-runs.js';

it.each<[string, number[], number, number[]]>([
  ['none of a few small runs', [1, 1, 1], 0, []],
  ['those that are too old', [1, 1, 1], 2, [1, 0]],
  ['the oldest of too many', Array(202).fill(0), 0, [1, 0]],
  ['the oldest of those that take too much memory', [1, 100, 100, 100], 0, [1, 0]],
])('lets go of %s', (_, megabytes, since, due) => {
  const runs = megabytes.map((size, startedAt) => ({ startedAt, bytes: size * 2 ** 20 }));
  expect(dueRuns(runs, since).map(({ startedAt }) => startedAt)).toEqual(due);
});
