import { nodesIn, ofType } from '../../syntax/node.js';
import type { Dialect } from './code.js';
import { type Code, isCall, parseExpression } from './code.js';
import type { Check, Observation, Outcome } from './example.js';

/** The places after the point to which two results of arithmetic may be asked to agree. */
const USUAL_PLACES = 7;
const WORDS = /^\p{L}+ \p{L}+/u;
const SPELLINGS: Record<Dialect, Record<string, string>> = {
  python: { true: 'True', false: 'False', null: 'None', inf: 'float("inf")', '-inf': 'float("-inf")' },
  javascript: { True: 'true', False: 'false' },
};
const isPrimitive = ofType(
  'string',
  'number',
  'integer',
  'float',
  'true',
  'false',
  'none',
  'null',
  'undefined',
  'unary_expression',
);
/** In an issue, `1/2` and `2020-01-02` are how a value looks, and `...` stands for something left out. */
const isNoLiteral = ofType('binary_operator', 'binary_expression', 'ellipsis', 'regex', 'sequence_expression');

export interface Reading {
  check: Check;
  /** The function that turns the subject into the text that the issue shows. */
  through?: string;
  /** The code in the check, whose names need imports. */
  code?: Code;
}

/**
 * The ways to test for what the issue expects, the best first. A later one serves if names in an earlier one are unknown.
 * @param givesText the function is known to return a string, so `12.50` is not a number
 */
export async function readingsOf(observation: Observation, dialect: Dialect, givesText: boolean): Promise<Reading[]> {
  const { expected = { kind: 'completes' }, actual, display } = observation;
  if (expected.kind === 'hangs') return [];
  if (expected.kind === 'raises') {
    // "Should raise a better error" would pass today, or rest on a guess.
    if (actual?.kind === 'raises' && (!expected.error || !actual.error)) return [];
    const code = expected.error ? await parseExpression(expected.error, dialect) : undefined;
    return [{ check: expected, code }];
  }
  if (!('text' in expected)) return [{ check: { kind: expected.kind } }];

  const { text, kind } = expected;
  const code = await parseExpression(
    (Object.hasOwn(SPELLINGS[dialect], text) && SPELLINGS[dialect][text]) || text,
    dialect,
  );
  const asCode = code ? [{ check: comparison(code, expected, actual), code }] : [];
  if (kind === 'code') return asCode;
  const isBareText = givesText && !/^(['"`].*['"`]|None|null|undefined)$/s.test(text);
  const isPadded = display === 'printed' && /^(0\d+|\d+\.\d+0)$/.test(text);
  if (code && isLiteral(code) && !isBareText && !isPadded) return asCode;

  // An object that a prompt showed, with nothing to set it against, is more likely today's than a wish.
  if (display === 'echoed' && !actual) return [];

  // Words in the place of a value describe it, and a value that is shown on many lines is retyped in its own way.
  const today = actual?.kind === 'value' ? actual.text : '';
  if ((WORDS.test(text) && !WORDS.test(today) && !givesText) || today.includes('\n')) return [];

  const isShown = givesText || display === 'printed' || (display === 'echoed' && dialect === 'python');
  const isLikeActual = actual?.kind === 'value' && display !== 'echoed' && !/[([{<]/.test(text + actual.text);
  const isConstruction = code && !givesText && isCall(code.node) && display !== 'printed';
  const isWhole = !/\n|\.\.\.|0x[\da-f]{6}/.test(text) && (dialect === 'python' || !/[[{]/.test(text));
  const shownBy = { python: display === 'echoed' ? 'repr' : 'str', javascript: 'String' }[dialect];
  const check: Check = { kind: 'equals', value: JSON.stringify(text), isPrimitive: true };
  const asText = (isShown || isLikeActual) && isWhole ? [{ check, through: givesText ? undefined : shownBy }] : [];
  // `==` on arrays and frames gives no single answer, so what a prompt showed is compared as it was shown.
  return display === 'echoed' && dialect === 'python' ? asText : [...(isConstruction ? asCode : []), ...asText];
}

function isLiteral({ node, uses }: Code): boolean {
  return (
    uses.every((name) => /^(NaN|Infinity|undefined|float|set)$/.test(name) && node.type !== 'set') &&
    !/^(float|set)$/.test(node.text) &&
    !nodesIn(node).some(isNoLiteral)
  );
}

function comparison({ node }: Code, { isRough }: { isRough?: boolean }, actual: Outcome | undefined): Check {
  const value = node.text;
  const decimals = /^-?\d+\.(\d+)$/.exec(value)?.[1] ?? '';
  const exact: Check = { kind: 'equals', value, isPrimitive: isPrimitive(node) || /^(NaN|Infinity)$/.test(value) };
  if (!/[1-9]/.test(decimals) && !(isRough && decimals)) return exact;
  const places = isRough ? Math.min(decimals.length, USUAL_PLACES) : USUAL_PLACES;
  // A test that is too lenient to tell the two apart would miss a bug of rounding.
  const rival = actual?.kind === 'value' ? Number(actual.text) : 0;
  const gap = Math.abs(Number(value) - rival);
  return gap > 0 && gap < 10 ** (1 - places) * Math.max(1, Math.abs(rival)) && !isRough
    ? exact
    : { kind: 'near', value, places };
}
