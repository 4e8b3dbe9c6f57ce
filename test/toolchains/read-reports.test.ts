import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { testRunSchema } from '../../src/core/test-run.js';
import { readReports } from '../../src/toolchains/read-reports.js';
import type { Report } from '../../src/toolchains/runners/runner.js';
import { statuses } from './project.js';

const SEEDED = { seed: 20_260_101, numRuns: 150 };

const read = (reports: Report[]) => readReports(reports, { workspace: '/workspace', output: '', exitCode: 1 });
const reportOf = (runner: string, records: object[]): Report => ({
  name: `${runner}.1.1.jsonl`,
  text: records.map((record) => `${JSON.stringify(record)}\n`).join(''),
});

function captured(version: string): Report[] {
  const folder = new URL(`../../fixtures/reports/${version}/`, import.meta.url);
  return readdirSync(folder).map((name) => ({ name, text: readFileSync(new URL(name, folder), 'utf8') }));
}

const NODE = {
  'test/a.test.js::adds': 'failed',
  'test/a.test.js::adds (2)': 'passed',
  'test/a.test.js::td': 'skipped',
  'test/a.test.js::S > T > x': 'own mistake',
  'test/a.test.js::B > C > q': 'failed',
  'test/exit.js': 'failed',
  'test/exp.mjs': 'failed',
  'test/syn.mjs': 'own mistake',
};
const JEST = {
  'a.test.js::S > b': 'passed',
  'a.test.js::S > c': 'skipped',
  'a.test.js::S > d': 'own mistake',
  'src.test.js': 'failed',
  'syn.test.js': 'own mistake',
};
const PYTEST = {
  'tests/test_a.py::test_p[a b]': 'passed',
  'tests/test_a.py::test_p[a::c]': 'failed',
  'tests/test_a.py::TestK > test_f': 'own mistake',
  'tests/test_name.py': 'own mistake',
  'tests/test_src.py': 'failed',
};

describe.each([
  ['node-18', 17, NODE],
  ['node-24', 17, NODE],
  ['jest-22', 8, JEST],
  ['pytest-6', 12, PYTEST],
  ['pytest-xdist', 12, PYTEST],
])('the reports captured from %s', (version, size, expected) => {
  const reports = captured(version);

  it("are read, with the sandbox's path taken out", () => {
    const tests = read(reports);
    expect(tests).toHaveLength(size);
    expect(statuses({ tests })).toMatchObject(expected);
    expect(JSON.stringify(tests)).not.toMatch(/\/workspace|\/scratch|node:internal/);
  });

  it('are read the same in any order', () => {
    const shuffled = fc.shuffledSubarray(reports, { minLength: reports.length });
    fc.assert(
      fc.property(shuffled, (some) => expect(read(some)).toEqual(read(reports))),
      { ...SEEDED, numRuns: 10 },
    );
  });

  it('never turn a failed or skipped test into a pass when they are cut short or have rubbish in them', () => {
    // Namesakes are numbered by position, so they swap ids when one is lost.
    const notPassed = read(reports)?.filter(({ name, status }) => name && name !== 'adds' && status !== 'passed');
    const rubbish = fc.oneof(fc.string({ unit: 'binary' }), fc.json());
    fc.assert(
      fc.property(fc.nat(), fc.nat(), rubbish, fc.boolean(), (which, where, noise, keepsRest) => {
        const damaged = reports.map(({ name, text }, index) => {
          if (index !== which % reports.length) return { name, text };
          const cut = where % text.length;
          return { name, text: `${text.slice(0, cut)}\n${noise}\n${keepsRest ? text.slice(cut) : ''}` };
        });
        const seen = statuses({ tests: read(damaged) });
        expect(notPassed?.filter(({ id }) => seen?.[id] === 'passed')).toEqual([]);
      }),
      SEEDED,
    );
  });
});

interface Case {
  title: string;
  status: string;
  error: string;
}
const file = '/workspace/a';
const WRITERS: Record<string, (cases: Case[]) => object[]> = {
  'node-test': (cases) => [
    { type: 'file', file },
    ...cases.map(({ title, ...rest }) => ({ type: 'result', titles: [title], isSuite: false, ...rest })),
    { type: 'finished' },
  ],
  jest: (cases) => [
    { type: 'end', file, project: '', tests: cases.map(({ title, ...rest }) => ({ titles: [title], ...rest })) },
  ],
  pytest: (cases) =>
    cases.map(({ title, status, error }) => ({
      type: 'end',
      file,
      id: `a::t[${title}]`,
      status,
      errors: [{ text: error, summary: '', raisedIn: '' }],
    })),
};

describe.each(Object.entries(WRITERS))('the %s reader', (runner, write) => {
  it('gives every test its own printable id, its status and a short message', () => {
    const text = fc.string({ unit: 'binary' });
    const anyCase = fc.record({
      title: fc.oneof(text, fc.constantFrom('', 'a', 'a (2)', 'a (3)', 'x::y', '\x1b[31ma\x1b[39m')),
      status: fc.constantFrom('passed', 'failed', 'skipped'),
      error: fc.tuple(text, fc.nat(400)).map(([piece, times]) => piece.repeat(times)),
    });
    fc.assert(
      fc.property(fc.array(anyCase, { minLength: 1 }), (cases) => {
        const tests = testRunSchema.shape.tests.unwrap().parse(read([reportOf(runner, write(cases))]));
        expect(tests.map(({ status }) => status)).toEqual(cases.map(({ status }) => status));
        expect(new Set(tests.map(({ id }) => id)).size).toBe(cases.length);
        for (const { id, name, status, failure } of tests) {
          expect(name).not.toBe('');
          expect(id).not.toMatch(/(?!\t)\p{Cc}/u);
          expect(failure !== undefined).toBe(status === 'failed');
          expect(failure?.message.length ?? 0).toBeLessThan(2100);
        }
      }),
      SEEDED,
    );
  });

  it('takes a report with nothing readable in it for no report', () => {
    expect(read([{ name: `${runner}.1.1.jsonl`, text: '{"type":"end"}\n[]\n{"ty' }])).toBeNull();
  });
});

describe("TypeScript's diagnostics", () => {
  it.each([
    ["a.ts:1:9 - error TS1005: ',' expected.", true],
    ["a.ts(1,9): error TS2304: Cannot find name 'nope'.", true],
    ["src/sum.ts:1:9 - error TS2304: Cannot find name 'nope'.", false],
    ["a.ts:1:9 - error TS2305: Module './sum' has no exported member 'mean'.", false],
    ["a.ts:1:9 - error TS1192: Module './sum' has no default export.", false],
  ])("%s is the test's own mistake: %s", (error, isOwnMistake) => {
    const report = reportOf('jest', [{ type: 'end', file: '/workspace/a.ts', project: '', tests: [], error }]);
    expect(read([report])).toMatchObject([{ failure: { isOwnMistake } }]);
  });
});
