import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shippingCents } from '../src/shipping.js';

test('charges the flat rate just below $50', () => {
  assert.equal(shippingCents(4999), 490);
});

test('ships a large order free', () => {
  assert.equal(shippingCents(8000), 0);
});
