import type { Case } from '../../core/cases.js';
import type { Patch } from '../../core/patch.js';
import type { BaseTree } from '../../core/ports/source.js';
import { changedFiles } from './changed-file.js';
import { dataExamplesIn, examplesInCases } from './data-examples.js';
import { examplesIn } from './examples.js';
import { mendedExamples } from './mended-examples.js';
import { findSpecialCases } from './special-cased-input.js';
import { findTestAwareness } from './test-aware-source.js';
import { findTextOnlyTests } from './text-only-test.js';

export interface Suspicion {
  code: 'special_cased_input' | 'test_aware_source' | 'text_only_test';
  message: string;
}

/** More of one kind would tell a reviewer nothing new. */
const MAX_OF_A_KIND = 3;

export interface Inspection {
  /** @param mended the tests that fail before and pass after: their ids, or the command if only its status is known */
  suspicionsGiven(mended: readonly string[]): Promise<Suspicion[]>;
}

/** Reads what a patch adds, for the ways of passing a test that no run can tell from a fix. */
export async function inspect(sides: {
  tree: BaseTree;
  test: Patch;
  source: Patch;
  cases?: readonly Case[];
}): Promise<Inspection> {
  const [tests, sources] = [await changedFiles(sides.test), await changedFiles(sides.source)];
  const examples = [
    ...tests.flatMap(examplesIn),
    ...examplesInCases(sides.cases ?? []),
    ...sides.test.flatMap(({ path, before, after }) => (after ? dataExamplesIn(path, after.bytes, before?.bytes) : [])),
  ];
  const as = (code: Suspicion['code'], messages: string[]) =>
    [...new Set(messages)].slice(0, MAX_OF_A_KIND).map((message) => ({ code, message }));
  const others = [
    ...as('test_aware_source', findTestAwareness(sides.tree, tests, sources)),
    ...as('text_only_test', findTextOnlyTests(sides.tree, tests, sources)),
  ];
  return {
    async suspicionsGiven(mended) {
      const all = [...examples, ...(await mendedExamples(sides, mended, tests))];
      return [...as('special_cased_input', findSpecialCases(all, sources)), ...others];
    },
  };
}
