import { BUILD_CHECK, type TestResult, type TestRun } from '../core/test-run.js';
import { cutMiddle, listSome } from '../core/text.js';
import type { Fate } from '../core/verdict.js';

export type TestRef = Pick<TestResult, 'id' | 'file' | 'name'>;

const MAX_OUTPUT_LENGTH = 4000;
const MAX_FAILURES_SHOWN = 3;

/** The runs of the test command on one tree, read test by test. */
export class Phase {
  private readonly results: Map<string, TestResult>[];
  private readonly brokenFiles: Map<string, TestResult>[];
  private readonly deaths: TestRun[];

  /** @param failsByItself the command is known to exit non-zero with no test at fault, as under a coverage threshold */
  constructor(
    readonly runs: readonly TestRun[],
    failsByItself = false,
  ) {
    const tests = runs.map((run) => run.tests ?? []);
    this.results = tests.map((results) => new Map(results.map((result) => [result.id, result])));
    this.brokenFiles = tests.map(
      (results) => new Map(results.filter((r) => r.name === '' && r.status === 'failed').map((r) => [r.file, r])),
    );
    this.deaths = runs.filter((run) => died(run) && !(failsByItself && run.exitCode !== null && run.tests));
  }

  /** Every test that any run reported. */
  get tests(): TestRef[] {
    return [...new Map(this.results.flatMap((results) => [...results])).values()];
  }

  /** A run that hung, or exited non-zero with no test at fault. */
  get death(): TestRun | undefined {
    return this.deaths[0];
  }

  reports(test: TestRef): boolean {
    return this.results.some((results) => results.has(test.id));
  }

  /** A test with no result of its own has failed if the build or its file failed, or the run hung or crashed. */
  fateOf(test: TestRef): Fate {
    const fates = this.runs.map((run, index) => {
      const fallback = this.deaths.includes(run) ? 'failed' : 'absent';
      return this.resultIn(index, test)?.status ?? fallback;
    });
    const [first = 'absent'] = fates;
    return fates.every((fate) => fate === first) ? first : 'mixed';
  }

  everPassed(test: TestRef): boolean {
    return this.results.some((results) => results.get(test.id)?.status === 'passed');
  }

  /** The test's own failure, or that of its file. */
  failureOf(test: TestRef): TestResult | undefined {
    return this.runs.map((_, index) => this.resultIn(index, test)).find((result) => result?.status === 'failed');
  }

  /** What these tests printed when they failed; without that, the output of the command. */
  outputOf(tests: readonly TestRef[]): string {
    const failures = [...new Set(tests.flatMap((test) => this.failureOf(test) ?? []))].filter(
      (r) => r.failure?.message,
    );
    if (failures.length === 0) {
      const run = this.runs.find(({ exitCode }) => exitCode !== 0) ?? this.runs[0];
      const note = run?.exitCode === null ? `\n[stopped after ${Math.round(run.durationMs / 1000)} seconds]` : '';
      return `${gistOf(run?.output ?? '')}${note}`;
    }
    const shown = failures.slice(0, MAX_FAILURES_SHOWN).map(({ id, failure }) => `${id}\n${failure?.message}`);
    return cutMiddle(shown.join('\n\n'), MAX_OUTPUT_LENGTH);
  }

  private resultIn(index: number, test: TestRef): TestResult | undefined {
    const broken = this.brokenFiles[index];
    return this.results[index]?.get(test.id) ?? broken?.get(test.file) ?? broken?.get(BUILD_CHECK);
  }
}

export function died(run: TestRun): boolean {
  return run.exitCode === null || (run.exitCode !== 0 && !run.tests?.some(({ status }) => status === 'failed'));
}

/** A runner's output without its progress marks and ticks, which would crowd out the failure. */
export function gistOf(output: string): string {
  const noise = /^[ \t]*([.·!,]{10,}|(✓|✔|ok \d+|PASS) .*)\n/gm;
  return cutMiddle(
    output
      .replace(noise, '')
      .replace(/\n\s*\n\s*\n/g, '\n\n')
      .trim(),
    MAX_OUTPUT_LENGTH,
  );
}

export const idsOf = (tests: readonly TestRef[]) => tests.map(({ id }) => id);

/** One finding about some tests; none if there are none. */
export function findingAbout<Code extends string>(tests: readonly TestRef[], code: Code, claim: string) {
  const names = listSome(tests.map(({ id }) => `\`${id.replaceAll('`', "'")}\``));
  return tests.length > 0 ? [{ code, message: `${claim}: ${names}.` }] : [];
}

/** Whether a run passes every test that another did, and ends no worse. */
export function isAsGoodAs(expected: TestRun, run: TestRun): boolean {
  const passing = ({ tests }: TestRun) => (tests ?? []).flatMap(({ id, status }) => (status === 'passed' ? id : []));
  const passed = new Set(passing(run));
  const endsWell = run.exitCode === 0 || (run.tests !== null && expected.exitCode !== 0);
  return endsWell && passing(expected).every((id) => passed.has(id));
}

export function withCommandAsTest(run: TestRun, command: string): TestRun {
  const status = run.exitCode === 0 ? 'passed' : 'failed';
  return { ...run, tests: [...(run.tests ?? []), { id: command, file: '', name: command, status }] };
}
