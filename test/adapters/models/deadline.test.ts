import { afterEach, expect, it, jest } from '@jest/globals';
import { untilSilent } from '../../../src/adapters/models/deadline.js';

afterEach(() => {
  jest.useRealTimers();
});

it('moves the deadline with each sign of progress', async () => {
  jest.useFakeTimers();
  const aborted = await untilSilent(1000, new AbortController().signal, async ({ signal, onProgress }) =>
    [999, 999, 1000].map((quietMs) => {
      onProgress();
      jest.advanceTimersByTime(quietMs);
      return signal.aborted;
    }),
  );
  expect(aborted).toEqual([false, false, true]);
});
