import assert from 'node:assert/strict';
import { test } from 'node:test';
import { retry } from '../src/retry.js';

test('tries again after a throw', async () => {
  const task = (attempt) => (attempt < 2 ? assert.fail('busy') : 'done');
  assert.equal(await retry(task, 2), 'done');
});

test('tries again after a rejection', async () => {
  const task = async (attempt) => (attempt < 3 ? assert.fail(`busy ${attempt}`) : 'done');
  assert.equal(await retry(task, 3), 'done');
  await assert.rejects(retry(task, 2), /busy 2/);
});
