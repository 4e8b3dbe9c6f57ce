import type { PatchPilotError } from '../core/errors.js';
import { ForbiddenPathError } from '../core/forbidden-path.js';
import { hashPatch, type Patch } from '../core/patch.js';
import { cutMiddle } from '../core/text.js';
import type { Reason, SetupProblem, Verdict, VerifiedPatch } from '../core/verdict.js';

/** The verdict on a patch whose tests were never run. */
export function verdictWithoutRuns(verdict: 'rejected' | 'inconclusive', patch: Patch, reasons: Reason[]): Verdict {
  return {
    verdict,
    patchHash: hashPatch(patch),
    reasons,
    warnings: [],
    failToPass: [],
    passToFail: [],
    reproduces: [],
    outputBefore: '',
    outputAfter: '',
    suite: null,
    tests: [],
    linted: [],
    audit: null,
    secondOpinion: null,
    mutants: null,
  };
}

/** What one check adds to a verdict. */
export type Addition = Partial<Omit<Verdict, 'verdict' | 'patchHash'>>;

/** Findings pile up, and one reason is enough to reject. */
export function amend(verdict: Verdict, addition: Addition): Verdict {
  const reasons = [...verdict.reasons, ...(addition.reasons ?? [])];
  return {
    ...verdict,
    ...addition,
    verdict: reasons.length > 0 ? 'rejected' : 'verified',
    reasons,
    warnings: [...verdict.warnings, ...(addition.warnings ?? [])],
    outputAfter: [verdict.outputAfter, addition.outputAfter].filter(Boolean).join('\n\n'),
  };
}

export function inconclusive(
  patch: Patch,
  { code, message, remedy }: Omit<SetupProblem, 'isCertain'>,
  output = '',
): Verdict {
  return {
    ...verdictWithoutRuns('inconclusive', patch, [{ code, message: `${message} ${remedy}`.trim() }]),
    outputAfter: cutMiddle(output.trim(), 3000),
  };
}

/** The only way to a `VerifiedPatch`: these very bytes, with the verdict that they earned. */
export function certify(patch: Patch, verdict: Verdict): VerifiedPatch {
  if (verdict.verdict !== 'verified' || verdict.patchHash !== hashPatch(patch)) {
    throw new Error('A patch reached publishing without a verdict that verifies it.');
  }
  return patch as VerifiedPatch;
}

/** The verdict on a diff that gave no patch. */
export function verdictOnBadDiff(error: PatchPilotError): Verdict {
  const code = error instanceof ForbiddenPathError ? 'protected_path' : 'patch_invalid';
  return verdictWithoutRuns('rejected', [], [{ code, message: error.message }]);
}
