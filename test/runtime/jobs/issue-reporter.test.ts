import { afterEach, beforeEach, expect, it, jest } from '@jest/globals';
import type { IssueThread } from '../../../src/adapters/github/issue-thread.js';
import { IssueReporter } from '../../../src/runtime/jobs/issue-reporter.js';
import { provedRun } from '../../report/run-state.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

function startReporter() {
  const upsertComment = jest.fn<IssueThread['upsertComment']>().mockResolvedValue();
  const errors: unknown[] = [];
  const reporter = new IssueReporter({ upsertComment } as unknown as IssueThread, (error) => errors.push(error));
  const statuses = () => upsertComment.mock.calls.flatMap(([key, text]) => (key === 'run:status' ? text : []));
  return { reporter, upsertComment, errors, statuses };
}

it('posts at once, then only the latest state of every ten seconds, and nothing once stopped', async () => {
  const { reporter, statuses } = startReporter();

  for (const cause of ['First', 'Skipped', 'Latest']) reporter.update(provedRun({ cause }));
  await jest.advanceTimersByTimeAsync(9999);
  expect(statuses()).toHaveLength(1);
  await jest.advanceTimersByTimeAsync(1);
  reporter.update(provedRun({ cause: 'Too late' }));
  await reporter.stop();
  await jest.runAllTimersAsync();

  expect(statuses()).toEqual([expect.stringContaining('First'), expect.stringContaining('Latest')]);
});

it('makes good a comment that failed with the next update', async () => {
  const { reporter, upsertComment, errors } = startReporter();
  upsertComment.mockRejectedValueOnce('502');

  reporter.update(provedRun());
  await jest.advanceTimersByTimeAsync(0);
  reporter.update(provedRun());
  await jest.runAllTimersAsync();

  expect(errors).toEqual(['502']);
  expect(upsertComment.mock.calls.map(([key]) => key)).toEqual(['run:status', 'run:status', 'run:candidate-1']);
});
