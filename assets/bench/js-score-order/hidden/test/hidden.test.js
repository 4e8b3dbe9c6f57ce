import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rankOf, topScores } from '../src/scores.js';

test('gives the best first', () => {
  assert.deepEqual(topScores([20, 50, 30], 2), [50, 30]);
});

test('ranks ties alike', () => {
  assert.equal(rankOf(30, [50, 30, 30]), 2);
});

test('orders by value', () => {
  assert.deepEqual(topScores([95, 100, 7], 2), [100, 95]);
  assert.deepEqual(topScores([9, -1, 1000, -20, 80], 5), [1000, 80, 9, -1, -20]);
});
