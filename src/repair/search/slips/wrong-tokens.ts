import { field, ofType, partsOf, type SyntaxNode } from '../../../syntax/node.js';
import { OPERATORS, swap, WORDS } from '../../../syntax/operators.js';
import {
  argumentsOf,
  calledName,
  functionAround,
  isBinaryOperation,
  isCall,
  isDocstring,
  isList,
  isNumber,
  isString,
  isSubscript,
  negatedBy,
  operationOf,
  ownerOf,
} from '../../../syntax/shapes.js';
import {
  ARITHMETICAL,
  asTerm,
  COMPARISON,
  isArgument,
  isAssigned,
  isOwner,
  isPosition,
  isRead,
  isReturned,
  isUpdate,
  LOGICAL,
  operatorOf,
  sumAt,
  testedBy,
  tight,
} from './places.js';
import { become, groupsOf, type Undo, weighed } from './slip.js';

const CLOSE_OPERATORS = groupsOf(
  '< >',
  '<= >=',
  '/ //',
  '/= //=',
  '|| ??',
  '& | ^',
  '&= |= ^=',
  '>> >>>',
  '% /',
  '% //',
);
const OTHER_OPERATORS = groupsOf(
  '< <= > >= == !=',
  '< <= > >= === !==',
  '== ===',
  '!= !==',
  '== is',
  '+ - * / %',
  '+ - * // %',
  '* ** ^',
  '& &&',
  '| ||',
  '= += -= *= /=',
);
const ONLY_IN = { python: /^(\/\/=?|\*\*|is)$/, javascript: /^([!=]==|\?\?|>>>|\*\*)$/, c: /^$/ };
const MAX_BORROWED_LITERALS = 8;

export const boundary: Undo = (node, { family }) => weighed(1, OPERATORS.boundary(node, family));

export const wrongOperator: Undo = (node, { family, text }) => {
  const { parent, type } = node;
  const isAssignment = ofType('assignment', 'assignment_expression')(parent);
  if (node.isNamed || !parent || !(isBinaryOperation(parent) || isUpdate(parent) || isAssignment)) return [];
  const isSpoken = (operator: string) =>
    ONLY_IN[family].test(operator) || !Object.values(ONLY_IN).some((own) => own.test(operator));
  // A file that compares strictly has no use for `==`.
  const isInStyle = (operator: string) =>
    !(/^[!=]=$/.test(operator) && family === 'javascript' && text.includes('==='));
  const usable = (operators: string[]) => operators.filter(isSpoken).filter(isInStyle);
  const isTested = type === '=' && parent.parent?.field === 'condition';
  return [
    ...become(node, 1, isTested ? [family === 'c' ? '==' : '==='] : []),
    ...weighed(0.8, OPERATORS.logic(node, family)),
    ...weighed(0.7, OPERATORS.arithmetic(node, family)),
    ...become(node, 0.7, usable(CLOSE_OPERATORS(type))),
    ...weighed(0.6, OPERATORS.oppositeComparison(node, family)),
    ...become(node, type === '=' ? 0.1 : 0.3, usable(OTHER_OPERATORS(type))),
    ...become(node, 0.4, type === '=' ? ['+='] : type === '+=' ? ['='] : []),
  ];
};

export const offByOne: Undo = (node, { names }) => {
  const { left, operator = '', right } = operationOf(node) ?? {};
  if (/^[-+]$/.test(operator) && left && right && [left.text, right.text].includes('1'))
    return become(node, 0.75, right.text === '1' ? [left.text] : operator === '+' ? [right.text] : []);
  if (isNumber(node)) {
    const isStep = node.text === '1' && /^[-+]$/.test(operatorOf(node.parent));
    return weighed(isStep ? 0.35 : 0.7, OPERATORS.offByOne(node));
  }
  if (!(isRead(node) || ARITHMETICAL.test(operator)) || isOwner(node)) return [];
  const sort = names.sortOf(node);
  const around = operatorOf(node.parent);
  // In a sum, one more is the same wherever it is added.
  if (sort === 'collection' || /^[-+]$/.test(around)) return [];
  const isUsed = isArgument(node) || isAssigned(node) || isReturned(node) || (around && !LOGICAL.test(around));
  if (!isPosition(node) && !isUsed) return [];
  const weight = isPosition(node) ? 0.55 : COMPARISON.test(around) || sort === 'unknown' ? 0.2 : 0.4;
  return become(
    node,
    weight,
    ['+', '-'].map((sign) => sumAt(node, `${asTerm(node)} ${sign} 1`)),
  );
};

export const wrongConstant: Undo = (node, { names }) => {
  const isText = isString(node) && node.isNamed && !(node.parent && isDocstring(node.parent));
  if (!isNumber(node) && !isText) return weighed(0.7, OPERATORS.boolean(node));
  const borrowed = names.literals
    .filter((other) => other.type === node.type && other.text.length <= 40)
    .filter((other) => !isText || functionAround(other) === functionAround(node))
    .sort((a, b) => Math.abs(a.start - node.start) - Math.abs(b.start - node.start))
    .map(({ text }) => text);
  const nearby = become(node, 0.2, [...new Set(borrowed)].slice(0, MAX_BORROWED_LITERALS));
  if (isText)
    return [
      ...nearby,
      ...become(
        node,
        0.15,
        ['', ' '].map((inner) => node.text.replace(/^(['"]).*\1$/, `$1${inner}$1`)),
      ),
    ];
  const value = Number(node.text);
  const scaled = value > 0 ? [value * 10, value / 10].map((some) => Number(some.toPrecision(12))) : [];
  const kept = scaled.filter((some) => Number.isInteger(some) || !Number.isInteger(value));
  return [...become(node, 0.25, ['0', '1', ...kept.map(String)]), ...nearby];
};

export const negation: Undo = (node, { family, names }) => {
  const { not } = WORDS[family];
  const isSigned = /^unary_/.test(node.type) && node.text.startsWith('-');
  if (isSigned || (isNumber(node) && node.text.startsWith('-'))) return become(node, 0.5, [node.text.slice(1)]);
  if (negatedBy(node)) return weighed(0.6, OPERATORS.removedNot(node));

  const isClause = LOGICAL.test(operatorOf(node.parent)) && isRead(node);
  const isNumeric = (isRead(node) || isNumber(node)) && names.sortOf(node) === 'number' && node.text !== '0';
  const isValue = isReturned(node) || isAssigned(node) || isArgument(node);
  const condition = testedBy(node);
  const isPlain = condition && !negatedBy(condition) && !COMPARISON.test(operatorOf(condition));
  return [
    ...(isPlain ? become(condition, 0.5, [not + tight(condition)]) : []),
    ...become(
      node,
      isClause ? 0.45 : 0.15,
      isClause || (isReturned(node) && isRead(node) && !isNumeric) ? [not + node.text] : [],
    ),
    ...become(node, 0.15, isNumeric && isValue ? [`-${node.text}`] : []),
  ];
};

export const wrongOrder: Undo = (node, { names }) => {
  const pairs = (parts: SyntaxNode[]) =>
    parts.length > 4 ? [] : parts.flatMap((a, index) => parts.slice(index + 1).map((b) => swap(node, a, b)));
  if (isCall(node)) {
    const adjacent = OPERATORS.swappedArguments(node);
    // The file's own function may share its name with one to which the order is all the same.
    const matters = adjacent.length > 0 || names.functions.includes(calledName(node));
    return [...weighed(0.7, adjacent), ...weighed(0.5, matters ? pairs(argumentsOf(node)) : [])];
  }
  if (isList(node) || node.type === 'pattern_list') return weighed(0.4, pairs(partsOf(node)));
  if (isSubscript(node)) {
    const keysOf = (some?: SyntaxNode) => (isSubscript(some) ? partsOf(some).slice(1) : []);
    return weighed(0.55, pairs([...keysOf(ownerOf(node)), ...keysOf(node)]));
  }
  const { left, operator = '', right } = operationOf(node) ?? {};
  if (!left || !right || !/^([-+/%]|\/\/|\*\*|<<|>>|in|&&|and)$/.test(operator)) return [];
  if (operator === '+' && (isNumber(left) || isNumber(right))) return [];
  const first = operatorOf(left) && operator !== '+' && !LOGICAL.test(operator) ? { ...left, text: tight(left) } : left;
  return weighed(LOGICAL.test(operator) ? 0.25 : 0.55, [swap(node, first, right)]);
};

/** `a + b / 2` for `(a + b) / 2`, and the other way round. */
export const wrongGrouping: Undo = (node, { text }) => {
  const [inner] = partsOf(node);
  if (node.type === 'parenthesized_expression' && inner && operatorOf(inner) && operatorOf(node.parent))
    return become(node, 0.3, [inner.text]);
  const { left, right } = operationOf(node) ?? {};
  if (!left || !right) return [];
  const kindOf = (some: SyntaxNode) => [ARITHMETICAL, LOGICAL].findIndex((kind) => kind.test(operatorOf(some)));
  const mayRegroup = (part: SyntaxNode) =>
    operatorOf(part) !== '' &&
    kindOf(part) === kindOf(node) &&
    (operatorOf(part) !== operatorOf(node) || operatorOf(node) === '-');
  const spans = [
    mayRegroup(right) && [left.start, field(right, 'left')?.end],
    mayRegroup(left) && [field(left, 'right')?.start, right.end],
  ];
  return spans.flatMap((span) => {
    const [start, end] = span || [];
    return start === undefined || end === undefined
      ? []
      : { start, end, to: `(${text.slice(start, end)})`, weight: 0.45 };
  });
};
