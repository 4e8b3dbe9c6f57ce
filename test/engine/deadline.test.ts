import { afterEach, expect, it, jest } from '@jest/globals';
import { startDeadline } from '../../src/engine/deadline.js';

afterEach(() => void jest.useRealTimers());

it('does not count the time that a person takes, and goes on with what was left', async () => {
  jest.useFakeTimers();
  const deadline = startDeadline(1000);

  jest.advanceTimersByTime(600);
  await deadline.pausedFor(async () => jest.advanceTimersByTime(60_000));
  jest.advanceTimersByTime(399);
  expect(deadline.signal.aborted).toBe(false);

  jest.advanceTimersByTime(1);
  expect(deadline.signal.aborted).toBe(true);
});
