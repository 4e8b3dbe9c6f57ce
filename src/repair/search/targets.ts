import { type Patch, pathsOf } from '../../core/patch.js';
import { holdsTests } from '../../toolchains/index.js';
import { testsNaming } from '../../verify/scope.js';
import type { Suite } from '../../verify/suite.js';

const MAX_RELATED_FILES = 8;
const FILES_TO_RELATE = 3;

/** A frozen test. */
export interface Failure {
  test: Patch;
  failing: readonly string[];
  output: string;
}

/** The tests that edits are screened against. */
export interface Targets {
  /** `undefined` where only the whole command shows the failure. */
  failingFiles: string[] | undefined;
  /** The others, or in a large suite, those about the files under suspicion. */
  relatedFiles: string[];
  /** Both together. */
  files: string[] | undefined;
  /** Tests that fail on the base, and that no fix has to mend. */
  bystanders: ReadonlySet<string>;
  /** Tests that pass on the base, and not among the failing ones. */
  passing: ReadonlySet<string>;
}

/** @param suspects source files, likeliest first */
export async function targetsOf(
  suite: Suite,
  { test, failing }: Failure,
  suspects: readonly string[],
): Promise<Targets> {
  const withStatus = (wanted: string) =>
    new Set(
      suite.baseline.run.tests?.flatMap(({ id, status }) => (status === wanted && !failing.includes(id) ? id : [])),
    );
  const known = [...new Set([...suite.files, ...pathsOf(test).filter(holdsTests)])];
  const fileOf = (id: string) => known.find((file) => id === file || id.startsWith(`${file}::`));
  const failingFiles = failing.every(fileOf) ? [...new Set(failing.flatMap((id) => fileOf(id) ?? []))] : undefined;

  const others = failingFiles ? [...suite.files].filter((file) => !failingFiles.includes(file)) : [];
  const related =
    others.length > MAX_RELATED_FILES ? await testsNaming(suite, suspects.slice(0, FILES_TO_RELATE)) : others;
  const relatedFiles = related.filter((file) => others.includes(file)).slice(0, MAX_RELATED_FILES);
  return {
    failingFiles,
    relatedFiles,
    files: failingFiles && [...failingFiles, ...relatedFiles],
    bystanders: suite.isGivenCheck ? new Set() : withStatus('failed'),
    passing: withStatus('passed'),
  };
}
