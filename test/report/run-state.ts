import type { NewEvent } from '../../src/core/events.js';
import { type RunState, replay } from '../../src/core/run-state.js';
import { type Candidate, newTask } from '../../src/core/task.js';
import type { Verdict } from '../../src/core/verdict.js';

/** Every text of a run that comes from an issue, a repository or a model. */
const USUAL = {
  title: 'The last page is missing',
  cause: 'The page count rounds down, so a last page that is not full is lost.',
  change: 'Count a last page that is not full\nThe count now uses `Math.ceil`.',
  path: 'src/pager.js',
  line: 'return Math.ceil(total / size);',
  test: 'test/pager.test.js::keeps a last page',
  reason: 'The patch breaks `splits a list into full pages`.',
  warning: '`counts pages` now expects 2, not 1.',
  output: 'AssertionError: expected 2 pages, got 1',
};
export type Texts = typeof USUAL;

/** A run on issue 7, up to its proved fix. It has `amount` each of failed hypotheses, files, tests and warnings. */
export function provedRun(texts: Partial<Texts> = {}, amount = 1, isSuspect = false): RunState {
  const { title, cause, change, path, line, test, reason, warning, output } = { ...USUAL, ...texts };
  const many = <T>(item: T): T[] => Array(amount).fill(item);
  const file = { path, before: null, after: { mode: '100644' as const, bytes: Buffer.from(`${line}\n`) } };
  const candidate: Candidate = {
    source: 'model',
    summary: cause,
    change,
    patch: [file],
    brought: 'both',
    quoted: null,
  };
  const verified: Verdict = {
    verdict: 'verified',
    patchHash: '',
    reasons: [],
    warnings: [
      ...many({ code: 'changed_expectation' as const, message: warning }),
      ...many({ code: 'flaky_elsewhere' as const, message: warning }),
      ...(isSuspect ? many({ code: 'audit_disagrees' as const, message: warning }) : []),
    ],
    failToPass: many(test),
    passToFail: [],
    reproduces: many(test),
    outputBefore: output,
    outputAfter: isSuspect ? output : '',
    suite: { passed: 24, skipped: 1, alreadyFailing: many(test) },
    tests: many({ test, baseline: 'absent', before: 'failed', after: 'passed' }),
    linted: [],
    audit: null,
    secondOpinion: null,
    mutants: null,
  };
  const rejected: Verdict = {
    ...verified,
    verdict: 'rejected',
    outputAfter: output,
    reasons: many({ code: 'regression', message: reason }),
  };
  const confidence = { score: 0.85, reasons: ['the failure was seen before the fix and not after it'] };
  const base = { tree: '', commit: 'c0ffee0', branch: 'main', description: 'main at c0ffee0', notes: [] };
  const issue = { number: 7, title, body: '', comments: [] };
  const baseline = { command: 'npm test', run: { exitCode: 0, output: '', durationMs: 1, tests: null } };

  const events: NewEvent[] = [
    {
      type: 'run_started',
      run: 'run',
      task: newTask({ goal: 'fix', issue, base }),
      limits: {
        attempts: 3,
        steps: 1,
        tokens: 1,
        commandTimeoutMs: 1,
        runTimeoutMs: 1,
        suiteBudgetMs: 1,
        mutationBudgetMs: 0,
      },
      model: 'scripted',
      sandbox: 'docker',
    },
    { type: 'prepared', image: { name: 'node:22', id: '' }, baseline, problem: null },
    { type: 'reproduced', test: [], failing: many(test), output, draft: [] },
    ...many(rejected).flatMap((verdict, index): NewEvent[] => [
      { type: 'candidate_proposed', number: index + 1, candidate },
      { type: 'candidate_judged', number: index + 1, verdict, confidence: null },
    ]),
    { type: 'candidate_proposed', number: amount + 1, candidate: { ...candidate, patch: many(file) } },
    { type: 'candidate_judged', number: amount + 1, verdict: verified, confidence },
    { type: 'step_started', step: 'submit' },
  ];
  return replay(events.map((event, index) => ({ ...event, version: 1, seq: index + 1, at: '' })));
}
