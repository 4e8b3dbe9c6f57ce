import assert from 'node:assert/strict';
import { test } from 'node:test';
import { totalCents } from '../src/checkout.js';

test('adds shipping to a small order', () => {
  assert.equal(totalCents([{ cents: 1200, quantity: 2 }]), 2890);
});
