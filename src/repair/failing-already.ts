import { posix } from 'node:path';
import { type TestResult, type TestRun, testsIn } from '../core/test-run.js';

/** A shorter name, such as `works`, may stand in any issue by chance. */
const MIN_NAME_LENGTH = 8;

const failuresIn = (baseline: TestRun) => testsIn(baseline).filter(({ status }) => status === 'failed');
const wordsIn = (text: string) =>
  ` ${text
    .toLowerCase()
    .split(/[^\p{L}\p{N}_]+/u)
    .join(' ')
    .trim()} `;
const titleOf = ({ name }: TestResult) => name.replace(/\[.*/s, '').split(' > ').at(-1) ?? '';

/** Those by which a report could name a failing test. */
export function failingTitlesIn(baseline: TestRun): string[] {
  return failuresIn(baseline)
    .map(titleOf)
    .filter(({ length }) => length >= MIN_NAME_LENGTH);
}

/** The repository's failing tests that the report names: by their titles, or else by their files. */
export function failuresNamedIn(report: string, baseline: TestRun): string[] {
  const words = wordsIn(report);
  const isNamed = (name: string) => name.length >= MIN_NAME_LENGTH && words.includes(wordsIn(name));
  const failures = failuresIn(baseline);
  // A title such as `empty string` is also plain prose, unless it is quoted or its file is named too.
  const isMeant = (title: string, file: string) =>
    /_|[a-z][A-Z]|\s\S+\s+\S+\s/.test(title) ||
    [...'`"\'“'].some((quote) => report.includes(quote + title)) ||
    isNamed(posix.basename(file));
  const byTitle = failures.filter((test) => isNamed(titleOf(test)) && isMeant(titleOf(test), test.file));
  return (byTitle.length > 0 ? byTitle : failures.filter(({ file }) => isNamed(posix.basename(file)))).map(
    ({ id }) => id,
  );
}

/** The repository's failing tests that are named after one of these modules or functions, if the report names it too. */
export function failuresAbout(subjects: readonly string[], report: string, baseline: TestRun): string[] {
  const split = (text: string) => wordsIn(text.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' '));
  const isAbout = (subject: string) => (test: TestResult) =>
    split(`${posix.basename(test.file)} ${test.name}`).includes(split(subject));
  const failures = failuresIn(baseline);
  const found = subjects
    .filter((subject) => wordsIn(report).includes(wordsIn(subject)))
    .map((subject) => failures.filter(isAbout(subject)))
    .find((tests) => tests.length > 0);
  return found?.map(({ id }) => id) ?? [];
}
