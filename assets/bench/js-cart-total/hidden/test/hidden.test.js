import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Cart } from '../src/cart.js';

test('adds up different items', () => {
  const cart = new Cart();
  cart.add('mug', 800);
  cart.add('tea', 450);
  assert.deepEqual([cart.itemCount, cart.totalCents], [2, 1250]);
});

test('charges for each item', () => {
  const cart = new Cart();
  cart.add('mug', 800, 2);
  cart.add('mug', 800);
  cart.add('tea', 450, 2);
  assert.deepEqual([cart.itemCount, cart.totalCents], [5, 3300]);
});
