import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { provedCandidate } from '../../src/core/findings.js';
import type { Verdict } from '../../src/core/verdict.js';
import { MAX_BODY_BYTES } from '../../src/report/markdown.js';
import { proposalText } from '../../src/report/pull-request.js';
import { liveParts, markup, render } from './rendered.js';
import { provedRun } from './run-state.js';

function bodyOf(pullRequestTemplate: string | null, verdict: Partial<Verdict> = {}, state = provedRun()): string {
  const fix = provedCandidate(state);
  if (!fix) throw new Error('The run lacks a fix.');
  const task = { ...state.started.task, conventions: { pullRequestTemplate, commitMessages: [] } };
  const proved = { ...fix, verdict: { ...fix.verdict, ...verdict } };
  return proposalText({ ...state, started: { ...state.started, task } }, proved).body('decade0');
}

/** The body on one line, with a word for each of our parts. */
const outlineOf = (template: string) =>
  bodyOf(template, { warnings: [] })
    .replace(/\*\*Cause\..*/, 'CAUSE')
    .replace(/\*\*Change\..*\n\n.*/, 'CHANGE')
    .replace(/\*\*Proof\..*\*\*Cost\.\*\* No model calls\./s, 'PROOF')
    .replace(/\n+/g, ' / ');

it.each([
  [
    '## Description\nWrite here.\n## Why is this change needed?\n<!-- Say. -->\n## Related issue\nCloses #\n## How was this tested?\n1. Step',
    '## Description / CHANGE / ## Why is this change needed? / CAUSE / ## Related issue / Fixes #7 / ## How was this tested? / PROOF',
  ],
  [
    'Type of change\r\n---\r\n* [x] Feature\r\n  * [ ] Big\r\n\r\nSummary\r\n---\r\n[your text]\r\n# Screenshots',
    '## Type of change / - [ ] Feature /   - [ ] Big / ## Summary / CAUSE / CHANGE / PROOF / Fixes #7 / # Screenshots',
  ],
  [
    '**Current behaviour**:\n\n- **What is the new behaviour?** (if any)\n\n**Ticket**\nFixes #12',
    '**Current behaviour** / CAUSE / **What is the new behaviour?** / CHANGE / PROOF / **Ticket** / Fixes #7',
  ],
  [
    'Thanks!\n\nAnything else?\n\nBefore you change things:\n\n- [ ] Read [this](docs/a.md) and [that](../issues/3)',
    'CAUSE / CHANGE / PROOF / Fixes #7 / Before you change things: / - [ ] Read [this](<docs/a.md>) and that',
  ],
  [
    '---\nname: Fix\n---\n**I agree to the CLA**\n\nBy submitting this, I give up my rights.\n\nSigned-off-by: Name\n\n/assign @ann',
    'CAUSE / CHANGE / PROOF / Fixes #7',
  ],
])('fills in %j', (template, outline) => {
  expect(outlineOf(template)).toBe(outline);
});

const GREEN = { suite: { passed: 3, skipped: 0, alreadyFailing: [] }, warnings: [] };

it.each<[string, Partial<Verdict>, boolean]>([
  ["I've added tests that prove the fix works", GREEN, true],
  ['Tests added', { ...GREEN, tests: [] }, false],
  ['Tests and docs added', GREEN, false],
  ['No tests added', GREEN, false],
  ['All new and existing tests pass.', GREEN, true],
  ['All tests pass', {}, false],
  ['All tests pass', { ...GREEN, packages: ['a'] }, false],
  ['All tests pass', { ...GREEN, warnings: [{ code: 'audit_disagrees', message: '' }] }, false],
  ['Tests pass on Windows', GREEN, false],
  ['Lint passes', { ...GREEN, linted: ['ruff check'] }, true],
  ['Lint passes', GREEN, false],
  ['Tests pass, and I have signed the CLA', GREEN, false],
])('ticks %j only if the proof shows it (%#)', (item, verdict, isTicked) => {
  expect(bodyOf(`- [x] ${item}`, verdict)).toContain(`- [${isTicked ? 'x' : ' '}] ${item}`);
});

it('lets no template ping anyone, refer to another issue, or hide the evidence', () => {
  const line = fc.tuple(fc.constantFrom('', '## ', '## Tests ', '- [ ] ', '    - [x] ', '**Why** '), markup);
  const property = fc.property(fc.array(line, { maxLength: 4 }), (lines) => {
    const { words, html } = render(bodyOf(lines.map((parts) => parts.join('')).join('\n')));

    expect(liveParts(words).filter((part) => !/:\/\/|^www/i.test(part))).toEqual(['#7']);
    expect(words).toContain('passes 3 of 3');
    expect(html).toBe(render(bodyOf(null)).html);
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});

it('gives up a template that leaves no room for the evidence', () => {
  const body = bodyOf(`- [ ] ${'€'.repeat(900)}\n`.repeat(22));

  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(MAX_BODY_BYTES);
  expect(body).toBe(bodyOf(null));
});

it('closes no other issue once a squash has made the body a commit message', () => {
  const body = bodyOf('- [ ] Say `closes #4`', {}, provedRun({ cause: 'See `fixes #5`.', output: 'ok: fixes #6' }));

  expect(body.match(/(fixes|closes) #\d/gi)).toEqual(['Fixes #7']);
});
