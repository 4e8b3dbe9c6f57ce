import type { Ending, EventOf } from '../core/events.js';

export function reproduced({ test, output }: EventOf<'reproduced'>): Ending {
  const reason =
    test.length > 0
      ? 'This test fails three times out of three. No fix was asked for.'
      : 'A test that the repository has already fails three times out of three. No fix was asked for.';
  return { outcome: 'reproduced', reason, output, ...(test.length > 0 && { patch: test }) };
}

export const NO_TEST_CAN_SHOW_IT: Ending = {
  outcome: 'not_reproduced',
  reason: 'The issue asks for a change that no test can show.',
};
