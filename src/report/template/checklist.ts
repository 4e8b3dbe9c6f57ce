import type { Verdict } from '../../core/verdict.js';

const FILLERS = `a all an and any applicable appropriate are be been bug change changes code existing features feature fix fixes
  for has have i if is it locally my necessary new of or pr project still successfully suite that the these this unit ve where with`;

interface Claim {
  /** The item says all of this. */
  needs: readonly RegExp[];
  /** And has no word but these and the fillers: "tests and docs are added" claims more than the proof shows. */
  words: string;
  isShownBy(verdict: Verdict): boolean;
}

const CLAIMS: readonly Claim[] = [
  {
    needs: [/\btests?\b/, /\b(add(ed|s)?|include[ds]?|written|wrote)\b/],
    words: `add added adds include included includes written wrote updated test tests regression to cover covers covering
      prove proves effective works fail fails without`,
    isShownBy: ({ tests }) =>
      tests.some(({ baseline, before, after }) => baseline === 'absent' && before !== 'passed' && after === 'passed'),
  },
  {
    needs: [/\btests?\b/, /\bpass(es|ed|ing)?\b/],
    words: 'test tests pass passes passed passing',
    isShownBy: ({ suite, packages, warnings }) =>
      suite?.alreadyFailing.length === 0 &&
      !packages &&
      !warnings.some(({ code }) => code === 'partial_suite' || code === 'flaky_elsewhere'),
  },
  {
    needs: [/\blint/, /\bpass(es|ed|ing)?\b/],
    words: 'lint linter linters linting checks pass passes passed passing',
    isShownBy: ({ linted }) => linted.length > 0,
  },
];

/** Whether the proof shows all that a checklist's item says. Whatever is not understood is for a person to tick. */
export function isProved(item: string, verdict: Verdict): boolean {
  const text = item.toLowerCase();
  const words = text.match(/[\p{L}\d]+/gu) ?? [];
  return CLAIMS.some((claim) => {
    const known = new Set(`${FILLERS} ${claim.words}`.split(/\s+/));
    const isThisClaim = claim.needs.every((need) => need.test(text)) && words.every((word) => known.has(word));
    return isThisClaim && claim.isShownBy(verdict);
  });
}
