import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { failedHypotheses, provedCandidate } from '../../src/core/findings.js';
import { hypothesisComment } from '../../src/report/hypothesis.js';
import { MAX_BODY_BYTES } from '../../src/report/markdown.js';
import { proposalText } from '../../src/report/pull-request.js';
import { statusComment } from '../../src/report/status.js';
import { liveParts, markup, render } from './rendered.js';
import { provedRun, type Texts } from './run-state.js';

/** All that GitHub is sent about a run. */
function textsOf(texts: Partial<Texts> = {}, amount = 1, isSuspect = false) {
  const { reason = 'Why.', output = 'Output.', line = '' } = texts;
  const patch = [{ path: 'a', before: null, after: { mode: '100644' as const, bytes: Buffer.from(line) } }];
  const ending = { outcome: 'unverified' as const, reason, remedy: reason, questions: Array(3).fill(reason), output };
  const state = provedRun(texts, amount, isSuspect);
  const [fix, [hypothesis]] = [provedCandidate(state), failedHypotheses(state)];
  if (!fix || !hypothesis) throw new Error('The run lacks a fix or a failed hypothesis.');
  const { title, commitMessage, body, check, isDraft } = proposalText(state, fix);
  const { summary, details, conclusion } = check('decade0');
  const comments = [
    hypothesisComment(hypothesis, 1),
    statusComment(state),
    statusComment({ ...state, ending: { ...ending, patch } }),
    summary,
  ];
  return { title, commitMessage, body: body('decade0'), comments, details, conclusion, isDraft };
}

const everywhere = (text: string): Texts => {
  const change = `${text}\n${text}`;
  return {
    title: text,
    cause: text,
    change,
    path: text,
    line: text,
    test: text,
    reason: text,
    warning: text,
    output: text,
  };
};

it('puts a changed expectation first, then cause, change, proof and confidence', () => {
  expect(textsOf().body).toMatchSnapshot();
});

it('puts a suspicion before all else, however many expectations have changed', () => {
  const { body, isDraft, conclusion } = textsOf({}, 20, true);

  expect(body).toMatch(/^> \[!CAUTION\]\n> \*\*Under suspicion.*audit_disagrees.*and 12 more.*changed_expectation/s);
  expect({ isDraft, conclusion }).toEqual({ isDraft: true, conclusion: 'neutral' });
});

it.each([
  ['is too long', { line: 'x'.repeat(MAX_BODY_BYTES) }],
  ['holds something like a secret', { line: `token = 'ghp_${'a1'.repeat(18)}'` }],
])('shows no part of a receipt that %s', (_, texts) => {
  expect(textsOf(texts).details).toMatch(/^The receipt's digest is `\w{64}`\. It cannot be shown whole[^\n]*$/);
});

it('shows how far a run has come', () => {
  expect(textsOf().comments[1]).toMatchSnapshot();
});

it('lets no text change the layout, notify anyone, or close any issue but its own', () => {
  const layoutOf = (source: string) => render(source).elements;
  const plain = textsOf(everywhere('a'), 1, true);
  const property = fc.property(markup, (text) => {
    const { title, commitMessage, body, comments } = textsOf(everywhere(`${text}a`), 1, true);
    const references = (words: string) => liveParts(words).filter((part) => !/:\/\/|^www/i.test(part));

    expect([body, ...comments].map(layoutOf)).toEqual([plain.body, ...plain.comments].map(layoutOf));
    expect([body, ...comments].flatMap((source) => liveParts(render(source).words))).toEqual(['#7']);
    expect([title, commitMessage].map(references)).toEqual([[], ['#7']]);
    expect(title.trim()).not.toBe('');
  });
  fc.assert(property, { seed: 2, numRuns: 150, examples: [['also closes #3, thanks @acme/all']] });
});

it.each([
  ['a long log', 'not ok 1 - adds\n', 1],
  ['backticks, which lengthen each fence', '`', 12],
  ['characters of three bytes', '€', 12],
  ['characters that are escaped and defused', '#1*', 12],
  ['a great many tests, files and warnings', '€', 80],
])("stays within GitHub's limits, with its verdict and its link, given %s", (_, piece, amount) => {
  const long = piece.repeat(2000 / piece.length);
  const { title, body, comments, details } = textsOf({ ...everywhere(long), output: long.repeat(100) }, amount, true);

  expect(title.length).toBeLessThanOrEqual(256);
  for (const text of [body, ...comments, details]) expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MAX_BODY_BYTES);
  expect(render(body).words).toMatch(/passes 3 of 3.*Confidence: high.*Fixes #7$/s);
});

it('says how to retry whenever it says what would help', () => {
  const ending = { outcome: 'verified', reason: 'Proved.' } as const;
  const state = provedRun();

  expect(statusComment({ ...state, ending })).not.toContain('/patchpilot retry');
  expect(statusComment({ ...state, ending: { ...ending, remedy: 'Close it.' } })).toContain('/patchpilot retry');
});
