import { field, nodesIn, partsOf, type SyntaxNode } from '../../../syntax/node.js';
import { argumentsOf, calledName, calleeOf, isAwait, isCall } from '../code.js';
import type { Outcome } from '../example.js';

interface Assertion {
  subject: string;
  expected: Outcome;
}

const ASSERTER = /^(assert|self\.assert\w+|assert_?\w+|(assert(\.strict)?|t|console)\.(?!log$)\w+)$/;
const EQUAL = /^(assert_?)?((deep)?(strict)?equals?|(list|dict|set|tuple)equal|is|same|tobe|to(strict)?equal|eql?)$/i;
const CLOSE = /^(assertAlmostEqual|toBeCloseTo)$/;
const TRUTHY = /^(assert|ok|true|truthy|isTrue|assertTrue|toBeTruthy)$/;
const THROWS = /^(throws?|toThrow(Error)?|rejects)$/;
const CONSTANTS: Record<string, string> = {
  assertIsNone: 'None',
  toBeNull: 'null',
  toBeUndefined: 'undefined',
  toBeNaN: 'NaN',
};

/** Whether a statement asserts anything, even in a way that `assertionIn` cannot read. */
export function isAssertion(statement: SyntaxNode): boolean {
  return /^(await )?(assert|self\.assert|expect\(|console\.assert|with \S*[rR]aises\()/.test(statement.text);
}

export function assertionIn(statement: SyntaxNode): Assertion | undefined {
  const [first] = partsOf(statement);
  if (statement.type === 'assert_statement') return first && condition(first);
  if (statement.type === 'with_statement') return raisesBlock(statement);
  const call = isAwait(first) ? partsOf(first)[0] : first;
  if (statement.type !== 'expression_statement' || !call || !isCall(call)) return undefined;
  const callee = calleeOf(call);
  if (ASSERTER.test(callee?.text ?? '')) return compare(calledName(call), argumentsOf(call));

  const expectation = nodesIn(callee).find((node) => isCall(node) && calleeOf(node)?.text === 'expect');
  const chain = callee?.text.slice(expectation?.text.length) ?? '';
  if (expectation?.start !== call.start || /\.(not|rejects|resolves|length|have)\b/.test(chain)) return undefined;
  return compare(calledName(call), [...argumentsOf(expectation).slice(0, 1), ...argumentsOf(call)]);
}

function compare(verb: string, [left, right]: SyntaxNode[]): Assertion | undefined {
  if (!left) return undefined;
  if (right && (EQUAL.test(verb) || CLOSE.test(verb))) return equality(left, right, CLOSE.test(verb));
  if (TRUTHY.test(verb)) return condition(left);
  if (verb === 'assertFalse') return { subject: `not (${left.text})`, expected: { kind: 'truthy' } };
  if (verb === 'assertIn' && right) return { subject: `${left.text} in ${right.text}`, expected: { kind: 'truthy' } };
  const constant = Object.hasOwn(CONSTANTS, verb) && CONSTANTS[verb];
  if (constant) return { subject: left.text, expected: { kind: 'code', text: constant } };
  const body = field(left, 'body');
  if (!THROWS.test(verb) || !body || body.type === 'statement_block') return undefined;
  return { subject: body.text, expected: { kind: 'raises', error: right?.type === 'identifier' ? right.text : null } };
}

function condition(node: SyntaxNode): Assertion {
  const [left, operator, right, ...others] = node.children;
  const isEquality = left && right && others.length === 0 && /^===?$/.test(operator?.text ?? '');
  return isEquality ? equality(left, right, false) : { subject: node.text, expected: { kind: 'truthy' } };
}

/** Some put the expected value first. */
function equality(left: SyntaxNode, right: SyntaxNode, isRough: boolean): Assertion {
  const isLiteral = !nodesIn(left).some(({ type }) => type === 'identifier');
  const [subject, value] = isLiteral ? [right, left] : [left, right];
  return { subject: subject.text, expected: { kind: 'code', text: value.text, isRough } };
}

function raisesBlock(statement: SyntaxNode): Assertion | undefined {
  const error = /^with (?:pytest\.raises|raises|self\.assertRaises)\(([\w.]+)[,)]/.exec(statement.text)?.[1];
  const [only, ...others] = partsOf(field(statement, 'body'));
  return error && only && others.length === 0 ? { subject: only.text, expected: { kind: 'raises', error } } : undefined;
}
