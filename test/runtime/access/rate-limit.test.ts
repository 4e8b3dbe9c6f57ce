import { expect, it } from '@jest/globals';
import { RateLimit } from '../../../src/runtime/access/rate-limit.js';

it('frees each use once its window has passed, and says how long that is', () => {
  let now = 0;
  const limit = new RateLimit(2, 60_000, 'Too many.', () => now);
  limit.use('a');
  now = 20_000;
  limit.use('a');

  expect(() => limit.use('a')).toThrow(
    expect.objectContaining({ waitSeconds: 40, remedy: 'Try again in 40 seconds.' }),
  );
  limit.use('b');
  now = 60_000;
  limit.use('a');
  expect(() => limit.check('a')).toThrow(expect.objectContaining({ waitSeconds: 20 }));
});
