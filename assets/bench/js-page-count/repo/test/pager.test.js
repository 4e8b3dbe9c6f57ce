import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pageCount, pageOf } from '../src/pager.js';

test('counts full pages', () => {
  assert.equal(pageCount(40, 10), 4);
});

test('gives a page', () => {
  assert.deepEqual(pageOf([1, 2, 3, 4], 2, 2), [3, 4]);
});
