import type { Claim, Outcome } from '../example.js';
import { type Atom, atomsOf } from './atoms.js';
import type { Role } from './blocks.js';

type Side = 'expected' | 'actual';

const anyWord = (words: string) => new RegExp(`^(${words.trim().replace(/\s+/g, '|')})$`);
const WISH = anyWord('expect(ed|s|ing)? should must ought supposed want(ed)? correct right desired used');
const FACT =
  anyWord(`return(s|ed|ing)? giv(e|es|ing) gave g[eo]t(s|ting)? yield(s|ed)? produce[sd]? print(s|ed)? equals?
  evaluates? resolves? comes? outputs? results? is was be see received? actual observed =>`);
const ROUGH = anyWord('about approximately approx roughly around ~ ≈');
const NEGATION = anyWord("not never no \\w+n't");
/** A clause with any word beyond all these may speak of something else, as "the length should be" does. */
const FILLER =
  anyWord(`i i'd we you one it it's this that which they the a an to of in as out back have has been would do does
  value answer behaviou?r call function code actually currently now instead really just simply only obviously clearly
  always also still here then correctly wrongly incorrectly exactly again rather than`);
const CLAUSE_BREAK =
  /[,;!?(—–\n]|\.(?:\s|$)|\s-\s|\b(?:but|and|while|whereas|when|where|(?:al)?though|however|so|yet|because)\b/;
/** What may follow a value. In "should return 3 items", 3 is not one. */
const VALUE_END =
  /^(?:\.\.\.)?[*_]*[ \t]*(?:$|[.,;:!?()\n—–✓✔✅❌✗]|- |(?:but|and|instead|rather|not|as|which|whereas|while|(?:al)?though|because|since|here|too|now|today|again|expected|should|got|actual|correct|ok|wrong|when (?:it|I|we)|like)\b)/i;
const VERB_NEXT =
  /^\s*(?:=>|->|→|(?:to|should|must|returns?|gives?|is|yields?|raises?|throws?|hangs|also|still|correctly|currently|now)\b)/;
/** In "With { strict: true }, f(2) fails", the call alone is not the example. A version or an assignment does no harm. */
const CONDITION = /^(with|given|using|after|once|if|when)\b(?!.*(\d\.\d| = )).*,\s*$/i;
const PRAISE =
  /^[\s,(]*(?:(?:which|this|that) is |is )?(?:as expected|as it should|correct(?:ly)?|right|fine|ok(?:ay)?|good|[✓✔✅])(?!\w| (?:is|would|answer|result|value))/i;

/**
 * What a paragraph or a comment says that calls do and should do.
 * @param isAboutCode a value with no words before it is then what the code gives, as in `f(2)  # 5`
 */
export function claimsIn(text: string, role: Role, isAboutCode = false): Claim[] {
  let claim: Claim = { subject: null };
  const claims = [claim];
  let previous: Side | undefined;
  let isWished = false;
  for (const [index, atom] of atomsOf(text).entries()) {
    const words = lastClause(atom.lead);
    const isBare = index === 0 && words.length === 0 && (isAboutCode || (role !== null && !atom.isCall));
    const usual: Side = role === 'expected' || isWished ? 'expected' : 'actual';
    const side: Side | undefined = isBare ? usual : sideOf(atom, words, previous, usual);
    if (atom.isCall && 'text' in atom.outcome && (!side || VERB_NEXT.test(atom.rest))) {
      claim = { subject: CONDITION.test(atom.opening) ? '' : atom.outcome.text };
      claims.push(claim);
      // "I expected f(2) to return 4"
      isWished = words.some((word) => WISH.test(word)) && /^\s*(to|=>)/.test(atom.rest);
      previous = undefined;
      continue;
    }
    isWished = false;
    previous = side ?? (atom.outcome.kind === 'raises' ? 'actual' : undefined);
    if (side && !record(claim, side, atom, words, role)) previous = undefined;
    // "f(2) is 5, and with 3 it should be 9": what follows is about another input.
    const isInput = !side && atom.outcome.kind === 'value' && !/\ban? $/.test(atom.lead);
    if (isInput && claim.subject !== null && !claim.expected) claim = { subject: '' };
  }
  return claims.filter(({ subject, actual, expected }) => subject !== null || actual || expected);
}

function lastClause(lead: string): string[] {
  const plain = lead.toLowerCase().replace(/->|→|={1,3}>?/g, ' => ');
  const clause =
    plain
      .replace(/[:\s]+$/, '')
      .split(CLAUSE_BREAK)
      .at(-1) ?? '';
  return clause.match(/[\p{L}\d']+|=>|[~≈<>]/gu) ?? [];
}

function sideOf({ outcome }: Atom, words: string[], previous: Side | undefined, usual: Side): Side | undefined {
  const has = (pattern: RegExp) => words.some((word) => pattern.test(word));
  if (/(^not|instead of|rather than)( \w+ing| the expected| an?)?$/.test(words.join(' '))) {
    return previous && (previous === 'actual' ? 'expected' : 'actual');
  }
  const isKnown = (word: string) => [WISH, FACT, ROUGH, NEGATION, FILLER].some((pattern) => pattern.test(word));
  if (!words.every(isKnown)) return undefined;
  const isValue = outcome.kind === 'value';
  if (has(NEGATION)) return !isValue && (has(WISH) || usual === 'expected') ? 'expected' : undefined;
  if (has(WISH)) return 'expected';
  if (has(/^(actual(ly)?|currently|instead|now|got|observed|wrongly|incorrectly)$/)) return 'actual';
  if (isValue && !has(FACT)) return undefined;
  // "I expected 4, but it returns 5", under whichever heading.
  return previous === 'expected' ? 'actual' : usual;
}

function record(claim: Claim, side: Side, { outcome, rest }: Atom, words: string[], role: Role): boolean {
  if (outcome.kind === 'value' && !VALUE_END.test(rest)) return false;
  // "should raise for negative numbers" is a rule, and this call may not fall under it.
  if (side === 'expected' && /^\s*(if|for|when|unless|on|or)\b/.test(rest)) return false;
  const isDenied = side === 'expected' && words.length > 1 && words.some((word) => NEGATION.test(word));
  const isRough = words.some((word) => ROUGH.test(word)) || rest.startsWith('...');
  const stated: Outcome = outcome.kind === 'value' ? { ...outcome, isRough } : outcome;
  claim[side] ??= isDenied ? { kind: 'completes' } : stated;
  const isPraised = role === 'fine' || words.includes('correctly') || PRAISE.test(rest);
  if (side === 'actual' && isPraised) claim.expected ??= stated;
  return true;
}
