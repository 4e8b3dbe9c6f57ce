import type { Language } from './languages.js';
import { field, ofType, partsOf, type SyntaxNode } from './node.js';
import type { TextEdit } from './parse.js';
import {
  argumentsOf,
  calledName,
  calleeOf,
  conditionOf,
  isBinaryOperation,
  isBlock,
  isCall,
  isNumber,
  isString,
  isThrow,
  nameCalledBy,
  negatedBy,
  operationOf,
  unwrap,
} from './shapes.js';

/** One kind of small edit: all that it can do to a node. */
type Operator = (node: SyntaxNode, family: Family) => TextEdit[];

export const WORDS = {
  c: { true: '1', false: '0', not: '!', nothing: ';' },
  javascript: { true: 'true', false: 'false', not: '!', nothing: ';' },
  python: { true: 'True', false: 'False', not: 'not ', nothing: 'pass' },
};

/** The families that the operators know. */
export type Family = keyof typeof WORDS;

export function familyOf({ family }: Language): Family | undefined {
  return family === 'c' || family === 'javascript' || family === 'python' ? family : undefined;
}

const BOUNDARIES = bothWays('< <=', '> >=');
const OPPOSITES = new Map([
  ...bothWays('== !=', '=== !==', '< >=', '> <='),
  ...Object.entries({ is: 'is not', 'is not': 'is', in: 'not in', 'not in': 'in' }),
]);
const BOOLEANS = bothWays('true false', 'True False', 'TRUE FALSE');
const LOGIC = new Map([...bothWays('&& ||', 'and or'), ['??', '||']]);
const ARITHMETIC = new Map([
  ...bothWays('+ -', '* /', '+= -=', '*= /=', '++ --', '<< >>', '& |', '&= |='),
  ...Object.entries({ '%': '*', '//': '/', '**': '*', '^': '|', '//=': '*=', '%=': '*=' }),
]);
const TWINS = bothWays(
  'min max',
  'floor ceil',
  'any all',
  'some every',
  'startsWith endsWith',
  'startswith endswith',
  'toLowerCase toUpperCase',
  'lower upper',
  'trimStart trimEnd',
  'lstrip rstrip',
  'padStart padEnd',
  'ljust rjust',
  'indexOf lastIndexOf',
  'push unshift',
  'bisect_left bisect_right',
  'lower_bound upper_bound',
  'min_element max_element',
  'all_of any_of',
  'front back',
  'tolower toupper',
);
/** The order of their arguments makes no difference, or any other order is a type error. */
const NOT_WORTH_SWAPPING = /^(min|max|hypot|gcd|is|isclose|isinstance|issubclass|[gsh][ea][ts]attr|super)$/;

const isUpdate = ofType(
  'augmented_assignment',
  'augmented_assignment_expression',
  'assignment_expression',
  'update_expression',
);
const isJump = ofType('break_statement', 'continue_statement', 'delete_statement');
const isUnmovable = ofType('keyword_argument', 'spread_element', 'list_splat', 'dictionary_splat', 'arrow_function');

/** The most telling first: a test that misses an early one has missed the point of the line. */
export const OPERATORS = {
  boundary: swapOperator(BOUNDARIES),
  forcedCondition,
  logic: swapOperator(LOGIC),
  arithmetic: swapOperator(ARITHMETIC),
  offByOne,
  oppositeComparison: swapOperator(OPPOSITES),
  removedNot,
  boolean,
  twin,
  negatedCondition,
  swappedArguments,
  removedStatement,
} satisfies Record<string, Operator>;

function bothWays(...pairs: string[]): Map<string, string> {
  return new Map(
    pairs.flatMap((pair): [string, string][] => {
      const [a = '', b = ''] = pair.split(' ');
      return [
        [a, b],
        [b, a],
      ];
    }),
  );
}

export function replace({ start, end }: SyntaxNode, to: string | undefined): TextEdit[] {
  return to === undefined ? [] : [{ start, end, to }];
}

function swapOperator(swaps: ReadonlyMap<string, string>): Operator {
  return (node, family) => {
    const { parent, type } = node;
    if (node.isNamed || !parent || !(isBinaryOperation(parent) || isUpdate(parent))) return [];
    if (type === 'in' && family !== 'python') return [];
    return swaps === ARITHMETIC && isPointlessArithmetic(parent, type) ? [] : replace(node, swaps.get(type));
  };
}

/** `x - 0` is `x + 0`, `x / 1` is `x * 1`, and text cannot be subtracted. */
function isPointlessArithmetic(operation: SyntaxNode, operator: string): boolean {
  const operands = partsOf(operation);
  const neutral = /^([+-]=?|<<|>>)$/.test(operator) ? '0' : /^(\*\*?|\/)=?$/.test(operator) ? '1' : undefined;
  return operands.some(isString) || operands.at(-1)?.text === neutral;
}

function testedBy(node: SyntaxNode): SyntaxNode | undefined {
  const condition = conditionOf(node);
  return condition && unwrap(condition);
}

function forcedCondition(node: SyntaxNode, family: Family): TextEdit[] {
  const condition = testedBy(node);
  return condition ? [...replace(condition, WORDS[family].false), ...replace(condition, WORDS[family].true)] : [];
}

function negatedCondition(node: SyntaxNode, family: Family): TextEdit[] {
  const condition = testedBy(node);
  if (!condition || ofType('true', 'false')(condition)) return [];
  const isCoveredElsewhere = negatedBy(condition) || OPPOSITES.has(operationOf(condition)?.operator ?? '');
  return isCoveredElsewhere ? [] : replace(condition, `${WORDS[family].not}(${condition.text})`);
}

function offByOne(node: SyntaxNode): TextEdit[] {
  if (!isNumber(node) || !/^(0|[1-9][\d_]{0,14})$/.test(node.text)) return [];
  const value = Number(node.text.replaceAll('_', ''));
  // After a minus sign, `-1` would make a decrement.
  const isAfterMinus = node.parent?.text[node.start - node.parent.start - 1] === '-';
  const neighbours = value === 0 && isAfterMinus ? [1] : [value + 1, value - 1];
  return neighbours.flatMap((neighbour) => replace(node, String(neighbour)));
}

function removedNot(node: SyntaxNode): TextEdit[] {
  const operand = negatedBy(node);
  // Either half of `!!x` gives the same mutant.
  return operand && !negatedBy(operand) ? replace(node, operand.text) : [];
}

function boolean(node: SyntaxNode): TextEdit[] {
  return node.isNamed && ofType('true', 'false')(node) ? replace(node, BOOLEANS.get(node.text)) : [];
}

function twin(node: SyntaxNode): TextEdit[] {
  const name = nameCalledBy(node);
  const isPromiseAll = calleeOf(node)?.text.startsWith('Promise.');
  return name && !isPromiseAll ? replace(name, TWINS.get(name.text)) : [];
}

function swappedArguments(node: SyntaxNode): TextEdit[] {
  if (!isCall(node) || NOT_WORTH_SWAPPING.test(calledName(node))) return [];
  const all = argumentsOf(node);
  return all.flatMap((a, index) => {
    const b = all[index + 1];
    return !b || isUnmovable(a) || isUnmovable(b) ? [] : swap(node, a, b);
  });
}

/** Exchanges two nodes that lie in `around`, of which `a` comes first. */
export function swap(around: SyntaxNode, a: SyntaxNode, b: SyntaxNode): TextEdit {
  const between = around.text.slice(a.end - around.start, b.start - around.start);
  return { start: a.start, end: b.end, to: b.text + between + a.text };
}

function removedStatement(node: SyntaxNode, family: Family): TextEdit[] {
  const [expression] = partsOf(node);
  const isIdle = isString(expression) || expression?.type === 'ellipsis';
  const isDeclaration = expression?.type === 'assignment' && !field(expression, 'right');
  const hasEffect = node.type === 'expression_statement' && !isIdle && !isDeclaration;
  const isEarlyReturn = node.type === 'return_statement' && node.parent?.parent?.type === 'if_statement';
  const isGuard = node.type === 'return_statement' && node.parent?.type === 'if_statement';
  if (!(hasEffect || isJump(node) || isThrow(node) || isEarlyReturn || isGuard)) return [];
  // Without a name that it binds, the rest fails whatever the tests check.
  if (expression?.type === 'assignment' && isFirstBinding(expression)) return [];
  return replace(node, WORDS[family].nothing);
}

function isFirstBinding(assignment: SyntaxNode): boolean {
  const target = field(assignment, 'left');
  const block = assignment.parent?.parent;
  if (target?.type !== 'identifier' || !block) return false;
  const isOutermost = !isBlock(block) || ofType('function_definition', 'class_definition')(block.parent);
  const scope = block.parent ?? block;
  return (
    isOutermost &&
    !scope.text
      .slice(0, assignment.start - scope.start)
      .split(/\W+/)
      .includes(target.text)
  );
}
