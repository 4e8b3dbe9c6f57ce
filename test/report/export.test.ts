import { expect, it, jest } from '@jest/globals';
import { unzipSync } from 'fflate';
import { toSource } from '../../src/core/research.js';
import type { EndedRun, RunState } from '../../src/core/run-state.js';
import { exportRun } from '../../src/report/export.js';
import { parseReceipt } from '../../src/report/receipt.js';
import { whenTestEnds } from '../support/cleanup.js';
import { provedRun } from './run-state.js';

const ended = (state: RunState): EndedRun => ({ ...state, ending: { outcome: 'verified', reason: 'Proved.' } });

function unpacked(state: EndedRun) {
  const files = unzipSync(exportRun(state));
  const text = (path: string) => Buffer.from(files[path] ?? []).toString();
  return { paths: Object.keys(files), text, data: (path: string) => JSON.parse(text(path)) };
}

it('holds the code, the diff, the results and the receipt of a fix', () => {
  const { text, data } = unpacked(ended(provedRun()));
  expect(data('export.json')).toEqual({
    version: 1,
    run: 'run',
    goal: 'fix',
    outcome: 'verified',
    verifiedCandidate: 2,
  });
  expect(text('code/after/src/pager.js')).toBe('return Math.ceil(total / size);\n');
  expect(text('patch.diff')).toContain('+return Math.ceil');
  expect(data('results.json')).toMatchObject([{ verdict: 'rejected' }, { tests: [{ after: 'passed' }] }]);
  expect(parseReceipt(Buffer.from(text('receipt.json'))).verdict).toBe('verified');
});

it('offers no rejected candidate as the patch', () => {
  const state = provedRun();
  const ending = { outcome: 'unresolved' as const, reason: 'No attempts are left.' };
  const { paths } = unpacked({ ...state, candidates: state.candidates.slice(0, 1), ending });
  expect(paths).toEqual(['export.json', 'summary.md', 'results.json', 'candidate-1.patch']);
});

it("adds a migration's sources, citations and cases", () => {
  const state = ended(provedRun());
  const source = toSource({ address: '../notes', title: 'Notes', text: 'It is gone.', origin: 'bundled' });
  const cases = [{ name: 'one payment', kind: 'protected' as const, passed: true }];
  const { text, data } = unpacked({
    ...state,
    subject: { vendor: 'acme', version: '2.1' },
    research: { kind: 'evidence', sources: [source], queries: [], passedOver: [] },
    candidates: state.candidates.map((candidate) => ({
      ...candidate,
      citations: [{ source: source.address, quote: 'gone' }],
      verdict: candidate.verdict && { ...candidate.verdict, cases },
    })),
  });
  const [listed] = data('research.json').sources;
  expect(listed).toMatchObject({ sha256: source.sha256, origin: 'bundled' });
  expect(text(listed.file)).toBe(source.text);
  expect(data('citations.json')).toContainEqual({
    candidate: 2,
    verdict: 'verified',
    source: '../notes',
    quote: 'gone',
  });
  expect(data('cases.json').after).toEqual(cases);
});

it.each([
  ['../up', '.%2e/up'],
  ['/etc/x', '%2fetc%2fx'],
  ['.git/config', '%2egit%2fconfig'],
  ['c:\\x', 'c%3a%5cx'],
  ['docs/żółw.md', 'docs/żółw.md'],
])('keeps the path %s inside its folder', (path, stored) => {
  expect(unpacked(ended(provedRun({ path }))).paths).toContain(`code/after/${stored}`);
});

it('gives the same bytes on another day', () => {
  const today = exportRun(ended(provedRun()));
  jest.useFakeTimers({ now: new Date('2040-06-01') });
  whenTestEnds(() => jest.useRealTimers());
  expect(exportRun(ended(provedRun())).equals(today)).toBe(true);
});
