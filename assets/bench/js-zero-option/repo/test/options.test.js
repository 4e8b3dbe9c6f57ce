const assert = require('node:assert/strict');
const { test } = require('node:test');
const { withDefaults } = require('../src/options.js');

test('fills in what is missing', () => {
  assert.deepEqual(withDefaults(), { retries: 3, timeoutMs: 5000 });
});

test('keeps what is given', () => {
  assert.equal(withDefaults({ retries: 5 }).retries, 5);
});
