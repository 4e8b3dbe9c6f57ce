import { expect, it } from '@jest/globals';
import { newTask } from '../../../src/core/task.js';
import { failuresNamedIn } from '../../../src/repair/failing-already.js';
import { findQuotedDiffs } from '../../../src/repair/quoted-diffs.js';
import { issueAbout } from '../../../src/runtime/github/pull-failures.js';
import { verdictWithoutRuns } from '../../../src/verify/verdicts.js';

const [OLD, NEW] = ['has failed for a year', 'counts the last partial page'];
const file = (text: string) => ({ mode: '100644', bytes: Buffer.from(text) }) as const;
const patch = [{ path: 'pages.js', before: file('ceil\n'), after: file('floor\n') }];

const runFailing = (...names: string[]) => ({
  exitCode: 1,
  output: '',
  durationMs: 0,
  tests: names.map((name) => ({ id: name, name, file: 'a.js', status: 'failed' as const })),
});

function issueWith(failing: string[]) {
  const log = failing.map((name) => `not ok - ${name}`).join('\n');
  const tests = failing.map(
    (test) => ({ test, baseline: test === OLD ? 'failed' : 'passed', before: 'passed', after: 'failed' }) as const,
  );
  return issueAbout(
    { pull: { title: 'Tidy', body: '' }, patch, failures: [{ name: 'CI', read: async () => ({ name: 'CI', log }) }] },
    {
      verdict: { ...verdictWithoutRuns('rejected', patch, []), tests },
      baseline: { command: '', run: runFailing(OLD) },
    },
  );
}

it.each([
  ['only the new failures, where there are any', [OLD, NEW], [NEW]],
  ['an old failure, where there is no other', [OLD], [OLD]],
])('asks for %s', async (_what, failing, asked) => {
  const { body } = await issueWith(failing);

  expect(failuresNamedIn(body, runFailing(...failing))).toEqual(asked);
});

it("shows the pull request's diff, but not as a fix to try", async () => {
  const issue = await issueWith([NEW]);
  const base = { tree: '', commit: null, branch: null, description: '', notes: [] };

  expect(issue.body).toContain('+floor');
  expect(findQuotedDiffs(newTask({ goal: 'fix', issue, base }))).toEqual([]);
});
