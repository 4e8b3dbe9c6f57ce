import { expect, it } from '@jest/globals';
import { nearest } from '../../src/core/nearest.js';

it.each([
  ['retyr', 'retry'],
  ['REVISE', 'revise'],
  ['revize', 'revise'],
  ['reproduec', 'reproduce'],
  ['stp', 'stop'],
  ['sotp', 'stop'],
  ['ship', undefined],
  ['merge', undefined],
  ['', undefined],
])('takes %j for %s', (word, meant) => {
  expect(nearest(word, ['retry', 'revise', 'reproduce', 'stop', 'help'])).toBe(meant);
});
