import { hashPatch, type Patch } from '../core/patch.js';
import type { Reason, Verdict } from '../core/verdict.js';
import { holdsTests } from '../toolchains/index.js';
import { admit } from './admit.js';
import { type Audit, runAudit, runSecondOpinion } from './audit.js';
import type { Subject } from './before-and-after.js';
import { gatherEvidence } from './evidence.js';
import { withoutHunks } from './inspect/hunks.js';
import { inspect } from './inspect/index.js';
import { noFailingTest } from './judge.js';
import { judgeBefore } from './judge-before.js';
import { createLinter } from './lint.js';
import { describeHunk, findUntestedHunks, isStray } from './minimality.js';
import { runMutants } from './mutation.js';
import { idsOf, Phase } from './phase.js';
import { describeScope, scopeOf, WHOLE } from './scope.js';
import { joinSides, type Sides, splitSides } from './sides.js';
import { canRunAlone, firstStage, runInStages } from './stages.js';
import type { Suite } from './suite.js';
import { type Addition, amend, verdictWithoutRuns } from './verdicts.js';

export type Reproduction =
  { kind: 'fails'; failing: string[]; output: string } | { kind: 'refused'; reasons: Reason[]; output: string };

export interface ProofOptions {
  audit?: Audit;
  /** The patch is the bot's own, so stray hunks may be taken out of it. */
  mayTrim?: boolean;
  skipsMutants?: boolean;
  /** Gets tests from someone who has not seen the patch. Called only for a patch that all else has verified. */
  secondOpinion?(): Promise<Patch>;
}

export interface Proof {
  verdict: Verdict;
  /** The smaller patch that the verdict is about, and what was taken out. */
  trimmed?: { patch: Patch; dropped: string[] };
}

export class Prover {
  private readonly lint;
  private readonly refusedForLint = new Set<string>();

  constructor(readonly suite: Suite) {
    this.lint = createLinter(suite.bench);
  }

  split(patch: Patch): Sides {
    return splitSides(patch, this.suite);
  }

  /**
   * Does this test side fail on the base, for a good reason, every time?
   * @param among with no test side: the only ones of the repository's failing tests that count
   */
  async reproduce(test: Patch, among?: readonly string[]): Promise<Reproduction> {
    const { suite } = this;
    if (among) {
      const files = suite.baseline.run.tests?.flatMap(({ id, file }) => (among.includes(id) ? file : []));
      return this.reproduceIn(suite.isOverBudget ? [...new Set(files)] : undefined, test, among);
    }
    const refusal = test.length > 0 ? await this.whyNotToFreeze(test) : null;
    if (refusal) return refusal;
    const { only } = await scopeOf(suite, { test, source: [] });
    const own = firstStage(suite, test, only);
    const first = own && (await this.reproduceIn(own, test));
    if (!first) return this.reproduceIn(only, test);
    // Data and helpers show only in other files, and some tests fail whenever they run by themselves.
    const isSound = first.kind === 'fails' ? await canRunAlone(own, suite) : own.every(holdsTests);
    return isSound ? first : this.reproduceIn(only, test);
  }

  private async reproduceIn(only: Subject['only'], test: Patch, among?: readonly string[]): Promise<Reproduction> {
    const { suite } = this;
    const baseline = await suite.baselineFor(only);
    const runs = { before: await suite.repeat(test, 'before', { only }), after: [], oldTests: [] };
    const evidence = gatherEvidence(baseline, runs, test, suite.isGivenCheck);
    const { targets, alreadyFailing, reasons } = judgeBefore(evidence);
    const chosen = alreadyFailing.filter(
      (old) => among?.includes(old.id) ?? (test.length === 0 || evidence.isTouched(old)),
    );
    const failing = targets.length > 0 ? targets : chosen;
    const output = evidence.before.outputOf(failing);
    if (reasons.length > 0) return { kind: 'refused', reasons, output };
    if (failing.length > 0) return { kind: 'fails', failing: idsOf(failing), output };
    // A hang or a crash can leave no report at all. Which test caused it shows only after the fix.
    if (evidence.before.death && baseline.run.exitCode === 0)
      return { kind: 'fails', failing: [suite.baseline.command], output };
    return { kind: 'refused', reasons: [noFailingTest(evidence)], output };
  }

  /** What these tests print if one run shows them failing with the fix too. `null` also where no single test is known. */
  async failureWith(sides: Sides, failing: readonly string[]): Promise<string | null> {
    const { suite } = this;
    if (!suite.baseline.run.tests || suite.bench.installation.isAffectedBy(sides.source)) return null;
    const { only } = await scopeOf(suite, sides);
    const options = { only: firstStage(suite, sides.test, only) ?? only, times: 1 };
    const after = new Phase(await suite.repeat(joinSides(sides), 'after', options));
    const left = after.tests.filter((test) => failing.includes(test.id) && after.failureOf(test));
    return left.length > 0 ? after.outputOf(left) : null;
  }

  /** The whole proof. What can reject a patch always runs; what only qualifies a verified one runs last. */
  async prove(patch: Patch, options: ProofOptions = {}): Promise<Proof> {
    const { suite } = this;
    const refusals = admit(patch, suite.bench);
    if (refusals.length > 0) return { verdict: verdictWithoutRuns('rejected', patch, refusals) };
    const sides = this.split(patch);
    const { tree, migration } = suite.bench;
    const inspection = suite.meanwhile(() => inspect({ tree, ...sides, cases: migration?.contract?.cases }));
    let scope = await scopeOf(suite, sides);
    let verdict = await runInStages(suite, { patch, sides, only: scope.only });
    // A package may be checked by a step that reports no tests.
    if (verdict.verdict === 'verified' && scope.kind === 'packages' && suite.isInDoubt(scope.only)) {
      scope = WHOLE;
      verdict = await runInStages(suite, { patch, sides, only: undefined });
    }
    const subject: Subject = { patch, sides, only: scope.only };
    if (verdict.verdict === 'inconclusive') return { verdict };
    verdict = amend(verdict, describeScope(scope, suite));
    const {
      hunks = [],
      untested = [],
      warnings,
    } = verdict.verdict === 'verified' ? await findUntestedHunks(suite, subject, verdict) : {};

    const stray = options.mayTrim ? untested.filter(isStray) : [];
    if (stray.length > 0) {
      const smaller = joinSides({ ...sides, source: withoutHunks(sides.source, stray) });
      const proof = await this.prove(smaller, { ...options, mayTrim: false });
      if (proof.verdict.verdict === 'verified')
        return { ...proof, trimmed: { patch: smaller, dropped: stray.map(describeHunk) } };
    }

    const suspicions = await (await inspection()).suspicionsGiven(verdict.failToPass);
    verdict = amend(verdict, { warnings: [...suspicions, ...(warnings ?? [])] });
    verdict = amend(verdict, await this.lint(patch));
    if (options.audit) verdict = amend(verdict, await runAudit(suite, subject, options.audit));
    if (verdict.verdict !== 'verified') return { verdict };

    if (options.secondOpinion) verdict = amend(verdict, await this.weigh(await options.secondOpinion(), subject));
    const tested = options.skipsMutants ? [] : hunks.filter((hunk) => !untested.includes(hunk));
    return { verdict: amend(verdict, await runMutants(suite, subject, verdict, tested)) };
  }

  /** An exit status cannot tell a test that disagrees from a test script that objects to its style. */
  private async weigh(opinion: Patch, subject: Subject): Promise<Addition> {
    const { reasons = [] } = opinion.length > 0 && !this.suite.baseline.run.tests ? await this.lint(opinion) : {};
    return reasons.length > 0 ? {} : runSecondOpinion(this.suite, subject, opinion);
  }

  /** A frozen test cannot be tidied, and a test script that lints would fail on it for the wrong reason. */
  private async whyNotToFreeze(test: Patch): Promise<Reproduction | null> {
    const refusals = admit(test, this.suite.bench);
    if (refusals.length > 0) return { kind: 'refused', reasons: refusals, output: '' };
    if (this.refusedForLint.has(hashPatch(test))) return null;
    const { reasons = [], outputAfter = '' } = await this.lint(test);
    if (reasons.length === 0) return null;
    this.refusedForLint.add(hashPatch(test));
    const note = 'If it only misses something that the fix will add, hand the same test in again.';
    return { kind: 'refused', reasons, output: `${outputAfter}\n${note}` };
  }
}
