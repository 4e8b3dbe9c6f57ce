import type { Dialect } from '../code.js';
import { type Claim, isFailure, isSameOutcome, type Observation, type Outcome, squeeze } from '../example.js';
import { type Block, blocksOf } from './blocks.js';
import { claimsIn } from './prose.js';
import { readSnippet, type Session } from './snippets.js';
import { claimsInTable } from './tables.js';
import { errorIn } from './transcripts.js';

const MAX_BLOCKS = 200;
const FENCES = {
  python: /^(i?py(thon)?3?|pycon|python-repl|doctest)\b/,
  javascript: /^([cm]?[jt]sx?|javascript|typescript|node(js)?)\b/,
};
const PLAIN_FENCE = /^(|te?xt|plain(text)?|console|output|shell|sh|bash|json|pytb|python-traceback)$/;

/** A claim and the number of its block. */
type Placed = Claim & { block: number };

/**
 * Every expression that the texts show, with what they say that it does and should do.
 * @param usualCallee the function that the issue is about, for tables that hold only inputs
 */
export async function observe(texts: string[], dialect: Dialect, usualCallee?: string): Promise<Observation[]> {
  const session: Session = { dialect, statements: [], observations: [] };
  const claims: Placed[] = [];
  for (const [block, content] of texts.flatMap(blocksOf).slice(0, MAX_BLOCKS).entries()) {
    claims.push(...(await claimsOf(content, block, session, usualCallee)).map((claim) => ({ ...claim, block })));
  }
  const observations = merged([...session.observations, ...claims.flatMap((claim) => told(claim, session))]);
  const loose = claims.filter(({ subject }) => subject === null);
  // What happens comes first, since it tells which call an expectation is about.
  for (const claim of loose.filter(({ actual }) => actual)) attach(claim, observations);
  for (const claim of loose.filter(({ actual }) => !actual)) attach(claim, observations);
  return observations;
}

async function claimsOf(content: Block, block: number, session: Session, callee?: string): Promise<Claim[]> {
  if (content.kind === 'table') return claimsInTable(content.rows, callee);
  const { text, role } = content;
  if (content.kind === 'prose') return claimsIn(text, role);
  if (!FENCES[session.dialect].test(content.language) && !PLAIN_FENCE.test(content.language)) return [];

  const isLoneValue = role === 'expected' && /^[A-Z]\w*\(.*\)$/.test(text.trim()) && session.observations.length > 0;
  if (!isLoneValue && (await readSnippet(text, { block, role }, session))) return [];
  const error = errorIn(text);
  const said = error ? [] : claimsIn(text, role === 'expected' ? role : null).filter(({ expected }) => expected);
  if (said.length > 0 && /^\s*(expected|actual|[\w.]+\(.*\) )/im.test(text)) return said;
  const outcome: Outcome = error ?? { kind: 'value', text: text.trim() };
  if (role === 'expected') return [{ subject: null, expected: outcome }];
  return error || role === 'actual' ? [{ subject: null, actual: outcome }] : [];
}

/** Words may come before the code that sets their call up, as a title does. */
function told({ subject, ...claim }: Placed, { statements }: Session): Observation[] {
  const earlier = statements.filter(({ block }) => block <= claim.block);
  return subject ? [{ ...claim, subject, display: 'told', before: earlier.length > 0 ? earlier : statements }] : [];
}

/** Joins what is said of one expression in different blocks. Within a block, a repeated call is a later state. */
function merged(observations: Observation[]): Observation[] {
  const kept: Observation[] = [];
  for (const next of observations) {
    const namesakes = kept.filter(({ subject }) => squeeze(subject) === squeeze(next.subject));
    const others = namesakes.filter(({ block }) => block !== next.block || next.display === 'told');
    const agrees = (side: 'actual' | 'expected', other: Observation) =>
      !other[side] || !next[side] || isSameOutcome(other[side], next[side]);
    const [same, ...rivals] = others.filter((other) => agrees('actual', other) && agrees('expected', other));
    const isNewState =
      next.display !== 'told' && next.before.some(({ block, isQuery }) => block === next.block && !isQuery);
    const isRepeated = same && textBefore(same) === textBefore(next);
    if (!same || rivals.length > 0 || (isNewState && !isRepeated)) kept.push(next);
    else {
      same.actual ??= next.actual;
      same.expected ??= next.expected;
      if (same.display === 'told') same.block = next.block;
    }
  }
  return kept;
}

function textBefore({ before, block }: Observation): string {
  return before.flatMap((some) => (some.block === block && !some.isQuery ? some.node.text : [])).join('\n');
}

/** Gives a claim that names no call to the call that it must be about. Where that is in doubt, it is lost. */
function attach({ actual, expected, block }: Placed, observations: Observation[]): void {
  const earlier = observations.map((some) => some.block).filter((at) => at <= block);
  const nearest = earlier.length > 0 ? Math.max(...earlier) : Math.min(...observations.map((some) => some.block));
  const group = observations.filter((some) => some.block === nearest);
  const prints = group.filter(({ display }) => display === 'printed');
  const lines = (outcome?: Outcome) => (outcome?.kind === 'value' ? outcome.text.split('\n') : []);
  if (prints.length > 1 && lines(actual ?? expected).length === prints.length) {
    const side = actual ? 'actual' : 'expected';
    for (const [index, print] of prints.entries())
      print[side] ??= { kind: 'value', text: lines(actual ?? expected)[index] ?? '' };
    return;
  }
  const target = targetIn(group, actual);
  if (!target || target.expected) return;
  target.actual ??= actual;
  target.expected = expected;
}

function targetIn(group: Observation[], actual: Outcome | undefined): Observation | undefined {
  const open = group.filter(({ expected }) => !expected);
  const choices = [
    open.filter((some) => isSameOutcome(some.actual, actual)),
    open.filter((some) => isFailure(some.actual)),
    // The test runs all that comes before the last call too, so it meets the crash wherever that is.
    isFailure(actual) ? group.slice(-1).filter((some) => !some.actual) : [],
    open.filter((some) => some.display === 'printed' || some.actual),
    group.slice(-1).filter(({ display }) => display !== 'told' || group.length === 1),
  ];
  const [target, ...rivals] = choices.find((some) => some.length > 0) ?? [];
  return rivals.length === 0 ? target : undefined;
}
