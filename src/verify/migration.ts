import { CASES_FILE, type CaseResult } from '../core/cases.js';
import { hashPatch, type Patch } from '../core/patch.js';
import { isTestIn } from '../core/test-run.js';
import { listSome } from '../core/text.js';
import { followedBy, remainderAfter } from '../core/tree-with.js';
import type { Reason, Verdict } from '../core/verdict.js';
import { installedVersion, isOlder } from '../setup/upgrade.js';
import type { Proof, ProofOptions, Prover } from './prover.js';
import type { Suite } from './suite.js';
import { amend, verdictWithoutRuns } from './verdicts.js';
import type { MigrationTerms } from './workbench.js';

/**
 * The usual proof, on the tree that has the upgrade: so a test fails with the new version and the old code, and passes
 * with the whole patch. Mending one protected case is not enough here; all must pass.
 */
export async function proveMigration(
  prover: Prover,
  terms: MigrationTerms,
  patch: Patch,
  options: ProofOptions,
): Promise<Proof> {
  const upgrade = terms.upgrade?.patch ?? [];
  const own = remainderAfter(upgrade, patch);
  const evasions = await evasionsBy(own, prover, terms);
  if (evasions.length > 0) return { verdict: verdictWithoutRuns('rejected', patch, evasions) };

  const proof = await prover.prove(own, options);
  const trimmed = proof.trimmed && { ...proof.trimmed, patch: followedBy(upgrade, proof.trimmed.patch) };
  const verdict = { ...proof.verdict, patchHash: hashPatch(trimmed?.patch ?? patch) };
  if (verdict.verdict === 'inconclusive') return { verdict };
  const reasons = verdict.reasons.some(({ code }) => code === 'still_failing')
    ? []
    : unmended(verdict, prover.suite, terms);
  const cases = terms.contract && verdict.tests.length > 0 && [...protectedResults(verdict), ...(verdict.cases ?? [])];
  return { verdict: amend(verdict, { reasons, ...(cases && { cases }) }), trimmed };
}

/** Ways to pass that migrate nothing: other tests, or the old version again. */
async function evasionsBy(patch: Patch, prover: Prover, { subject, areTestsFixed }: MigrationTerms): Promise<Reason[]> {
  const edited = areTestsFixed ? prover.split(patch).test.map(({ path }) => path) : [];
  if (edited.length > 0)
    return [
      {
        code: 'protected_path',
        message: `The tests are the protected cases, and the patch changes ${listSome(edited)}.`,
      },
    ];
  const { installation } = prover.suite.bench;
  if (!installation.isAffectedBy(patch)) return [];
  const version = await installedVersion(installation, subject, patch);
  if (version === null || !isOlder(version, subject.version)) return [];
  const message = `With the patch, ${subject.vendor} ${version} is installed, and not ${subject.version}.`;
  return [{ code: 'patch_invalid', message }];
}

/** Whether a migration has to make this test pass. */
export function isProtectedTest(id: string, { contract, upgrade }: MigrationTerms): boolean {
  if (isTestIn(CASES_FILE, id)) return true;
  // Beside cases, the repository's tests count only where it is the upgrade that breaks them.
  if (!upgrade) return contract === null;
  return !upgrade.failedBefore.some((old) => isTestIn(old, id));
}

function unmended({ tests }: Verdict, { baseline }: Suite, terms: MigrationTerms): Reason[] {
  // All the tests of a file that did not load count as failing, also those that it always skips.
  const wasSeen = (id: string) => baseline.run.tests?.some((test) => test.id === id);
  const left = tests.filter(
    ({ test, baseline: fate, after }) =>
      fate === 'failed' &&
      after !== 'passed' &&
      (after === 'failed' || after === 'mixed' || wasSeen(test)) &&
      isProtectedTest(test, terms),
  );
  const names = listSome(left.map(({ test }) => `\`${test.replaceAll('`', "'")}\``));
  return left.length > 0
    ? [{ code: 'still_failing', message: `Protected, and fails with the patch applied: ${names}.` }]
    : [];
}

function protectedResults({ tests }: Verdict): CaseResult[] {
  return tests
    .filter(({ test }) => isTestIn(CASES_FILE, test))
    .map(({ test, after }) => ({
      name: test.slice(`${CASES_FILE}::`.length),
      kind: 'protected',
      passed: after === 'passed',
    }));
}
