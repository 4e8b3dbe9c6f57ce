import { expect, it } from '@jest/globals';
import type { NewEvent } from '../../src/core/events.js';
import type { Candidate, Lead } from '../../src/core/task.js';
import type { Reason } from '../../src/core/verdict.js';
import { decide } from '../../src/engine/decide.js';
import { verdictWithoutRuns } from '../../src/verify/verdicts.js';
import { reproduced, type Start, stateAfter } from './states.js';

const lead = (brought: Lead['brought']): Lead => ({
  source: 'issue',
  summary: '',
  change: null,
  patch: [],
  brought,
  quoted: brought,
  refusal: null,
});
const [test, fix, both] = [lead('test'), lead('fix'), lead('both')];
const ownFix: Candidate = { ...both, source: 'model', quoted: null };

const understood = (...leads: Lead[]): NewEvent => ({ type: 'understood', kind: 'testable', leads });
const untestable: NewEvent = { type: 'understood', kind: 'untestable', leads: [] };
function prepared(exitCode: number, isCertain?: boolean): NewEvent {
  const baseline = { command: 'make', run: { exitCode, output: '', durationMs: 1, tests: null } };
  const problem =
    isCertain === undefined ? null : { code: 'setup_failed' as const, message: '', remedy: '', isCertain };
  return { type: 'prepared', image: null, baseline, problem };
}
const [green, red, broken, doubtful] = [prepared(0), prepared(1), prepared(127, true), prepared(1, false)];
const explored: NewEvent = { type: 'explored', overview: '' };
const attempt = (number: number): NewEvent => ({ type: 'attempt_started', attempt: number });
const proposed = (candidate: Candidate): NewEvent => ({ type: 'candidate_proposed', number: 1, candidate });
function tried(candidate: Candidate, code?: Reason['code']): NewEvent[] {
  const rejected = verdictWithoutRuns('rejected', [], code ? [{ code, message: '' }] : []);
  const verdict = code ? rejected : { ...rejected, verdict: 'verified' as const };
  return [proposed(candidate), { type: 'candidate_judged', number: 1, verdict, confidence: null }];
}
const sought: NewEvent = { type: 'free_tests_sought' };
const find: Candidate = { ...ownFix, source: 'search' };
const searched = (...finds: Candidate[]): NewEvent => ({ type: 'searched', tried: 9, isCutShort: false, finds });
const chose = (index: number | null): NewEvent => ({ type: 'edit_chosen', index, reason: '' });
const withdrawn: NewEvent = { type: 'test_withdrawn', reason: '' };
const abandoned: NewEvent = { type: 'attempt_abandoned', reason: '' };
const published: NewEvent = { type: 'published', publication: { kind: 'folder', isWritten: false } };
const frozen = [understood(), green, explored, reproduced()];
const [NO_MODEL, CHECK] = [{ model: null }, { givenCheck: 'make' }];
const SEARCH = { limits: { searchBudgetMs: 1, searchBudgetWithModelMs: 1 } };
const ONLY_SEARCH = { ...SEARCH, ...NO_MODEL };

it.each<[string, string, NewEvent[], Start?]>([
  ['at the start', 'understand', []],
  ['once the issue is understood', 'prepare', [understood()]],
  ['once the tests run', 'explore', [understood(), green]],
  ['when some tests already fail', 'explore', [understood(), red]],
  ['after exploring', 'reproduce', [understood(), green, explored]],
  ['with a frozen test', 'plan', frozen],
  ['in an attempt', 'execute', [...frozen, attempt(1)]],
  ['in the last attempt', 'execute', [...frozen, attempt(2)]],
  ['with a new candidate', 'verify', [...frozen, attempt(1), proposed(ownFix)]],
  ['with a proof', 'submit', [...frozen, attempt(2), ...tried(ownFix)]],
  ['after publishing', 'verified', [...frozen, attempt(1), ...tried(ownFix), published]],
  ['after a rejection', 'plan', [...frozen, attempt(1), ...tried(ownFix, 'regression')]],
  ['after the last rejection', 'unresolved', [...frozen, attempt(2), ...tried(ownFix, 'regression')]],
  ['after an attempt ran out of steps', 'plan', [...frozen, attempt(1), abandoned]],
  ['after a test is withdrawn', 'reproduce', [...frozen, attempt(1), withdrawn]],
  ['after a test is withdrawn in the last attempt', 'unresolved', [...frozen, attempt(2), withdrawn]],

  ['when the tests cannot run', 'setup_failed', [understood(both), broken]],
  ['when they cannot run, and none is needed', 'explore', [untestable, broken]],
  ['when they may be unable to run', 'setup_failed', [understood(), doubtful]],
  ['when a quoted diff may mend that', 'plan', [understood(both), doubtful]],
  ['when a quoted fix without a test may mend that', 'plan', [understood(fix), doubtful]],
  ['when it did not', 'setup_failed', [understood(both), doubtful, ...tried(both, 'still_failing')]],

  ['when the named check fails', 'reproduce', [understood(both), red], CHECK],
  ['when it has failed three times', 'explore', [understood(), red, reproduced()], CHECK],
  ['when it passes', 'no_change', [understood(fix), green], CHECK],
  ['when it passes, but a test is quoted', 'plan', [understood(test), green], CHECK],

  ['with a quoted test and fix', 'plan', [understood(both), green]],
  ['with a quoted fix that waits for a test', 'explore', [understood(fix), green]],
  ['with a quoted fix and no model to wait for', 'plan', [understood(fix), green, sought], NO_MODEL],
  ['with a quoted fix that waits for a test from the issue', 'reproduce', [understood(fix), green], NO_MODEL],
  ['with no model and no diff', 'not_reproduced', [understood(), green, sought], NO_MODEL],
  [
    'with no model and a test that passes',
    'not_reproduced',
    [understood(test), green, ...tried(test, 'no_failing_test'), sought],
    NO_MODEL,
  ],
  [
    'with no model and an untested fix',
    'unverified',
    [understood(fix), green, sought, ...tried(fix, 'no_failing_test')],
    NO_MODEL,
  ],
  [
    'with no model and a refuted fix',
    'unresolved',
    [understood(fix), green, sought, ...tried(fix, 'regression')],
    NO_MODEL,
  ],
  [
    'with no model and only a failing check',
    'unresolved',
    [understood(), red, reproduced()],
    { ...NO_MODEL, ...CHECK },
  ],

  ['with a frozen test and time to search', 'search', frozen, SEARCH],
  ['with a quoted fix, which goes before the search', 'plan', [understood(fix), green, reproduced()], SEARCH],
  ['after a fruitless search', 'plan', [...frozen, searched()], SEARCH],
  ['after a fruitless search with no model', 'unresolved', [...frozen, searched()], ONLY_SEARCH],
  ['with a find', 'plan', [...frozen, searched(find)], ONLY_SEARCH],
  [
    'with a find that the proof rejected',
    'unresolved',
    [...frozen, searched(find), ...tried(find, 'regression')],
    ONLY_SEARCH,
  ],
  ['with a doubtful find and a model to ask', 'search', [...frozen, searched(find)], SEARCH],
  ['once the model has chosen', 'plan', [...frozen, searched(find), chose(0)], SEARCH],
  ['with a new test after a search', 'search', [...frozen, searched(), attempt(1), withdrawn, reproduced()], SEARCH],
])('%s: %s', (_, expected, events, start = {}) => {
  const next = decide(stateAfter(events, start));
  expect(typeof next === 'string' ? next : next.outcome).toBe(expected);
});
