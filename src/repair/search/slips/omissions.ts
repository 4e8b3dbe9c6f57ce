import { field, nodesIn, partsOf } from '../../../syntax/node.js';
import type { Family } from '../../../syntax/operators.js';
import {
  calledName,
  functionAround,
  isList,
  isMember,
  isSubscript,
  operationOf,
  ownerOf,
} from '../../../syntax/shapes.js';
import { fit, type Variable } from './names.js';
import {
  ARITHMETICAL,
  asClause,
  asTerm,
  COMPARISON,
  isArgument,
  isAssigned,
  isIterated,
  isOwner,
  isRead,
  isReturned,
  operatorOf,
  sumAt,
  testedBy,
} from './places.js';
import { become, type Undo } from './slip.js';

const SPELLINGS = {
  python: {
    and: 'and',
    or: 'or',
    equals: '==',
    extremum: '',
    isNothing: '$ is None',
    isSomething: '$ is not None',
    isEmpty: 'not $',
    isFilled: '$',
  },
  javascript: {
    and: '&&',
    or: '||',
    equals: '===',
    extremum: 'Math.',
    isNothing: '!$',
    isSomething: '$',
    isEmpty: '$.length === 0',
    isFilled: '$.length > 0',
  },
  c: {
    and: '&&',
    or: '||',
    equals: '==',
    extremum: 'std::',
    isNothing: '!$',
    isSomething: '$',
    isEmpty: '$.empty()',
    isFilled: '!$.empty()',
  },
};

const fill = (form: string, name: string) => form.replace('$', () => name);

/** How a variable is tested for having nothing in it, and for the opposite. */
export function emptinessOf({ name, sort }: Variable, family: Family): [isEmpty: string, isFilled: string] {
  const { equals, isEmpty, isFilled, isNothing, isSomething } = SPELLINGS[family];
  if (sort === 'number') return [`${name} ${equals} 0`, `${name} > 0`];
  const isSized = sort === 'collection' || family === 'python';
  return [fill(isSized ? isEmpty : isNothing, name), fill(isSized ? isFilled : isSomething, name)];
}

/** A condition that overlooks a null, an empty collection or a zero. */
export const missingGuard: Undo = (node, { family, names }) => {
  const condition = testedBy(node);
  if (!condition) return [];
  const { and, or, isNothing, isSomething } = SPELLINGS[family];
  const before = (weight: number, unless: string, provided: string) =>
    become(condition, weight, [
      `${unless} ${or} ${asClause(condition, or)}`,
      `${provided} ${and} ${asClause(condition, and)}`,
    ]);
  const reached = nodesIn(condition).filter((some) => isMember(some) || isSubscript(some));
  return [
    ...reached.flatMap((access) => {
      const name = ownerOf(access)?.text ?? '';
      if (isSubscript(access)) return before(0.3, ...emptinessOf({ name, sort: 'collection' }, family));
      return /^(self|this|Math)$/.test(name) ? [] : before(0.3, fill(isNothing, name), fill(isSomething, name));
    }),
    ...names.variablesAt(condition).flatMap((variable) => {
      const [isEmpty, isFilled] = emptinessOf(variable, family);
      const after = [`${asClause(condition, or)} ${or} ${isEmpty}`, `${asClause(condition, and)} ${and} ${isFilled}`];
      // `true and x` is only `x`.
      return become(condition, 0.12, /^true$/i.test(condition.text) ? [isFilled] : after);
    }),
  ];
};

export const missingOptionalChain: Undo = (node) => {
  const dot = node.type === 'member_expression' && node.field !== 'left' ? node.children[1] : undefined;
  return dot?.type === '.' && !/^(this|[A-Z]\w*)$/.test(ownerOf(node)?.text ?? '') ? become(dot, 0.12, ['?.']) : [];
};

/** A value that must not fall below zero. */
export const missingLimit: Undo = (node, { family, text, names }) => {
  // C itself has no such functions.
  if (family === 'c' && !/\bstd\b/.test(text)) return [];
  const isValue = node.isNamed && (isAssigned(node) || isReturned(node));
  if (!isValue || !(isRead(node) || ARITHMETICAL.test(operatorOf(node))) || names.sortOf(node) === 'collection')
    return [];
  return become(node, 0.16, [`${SPELLINGS[family].extremum}max(0, ${node.text})`]);
};

/** An operand that was left out. */
export const missingOperand: Undo = (node, { names }) => {
  const sort = names.sortOf(node);
  const isExpression = isRead(node) || ARITHMETICAL.test(operatorOf(node));
  if (!isExpression || !(isArgument(node) || isReturned(node) || isAssigned(node))) return [];
  return names.variablesAt(node).flatMap((variable) => {
    const weight = 0.08 * fit(sort, variable.sort);
    const sums = [`${asTerm(node)} + ${variable.name}`];
    if (sort !== 'collection' && variable.sort !== 'collection') sums.push(`${asTerm(node)} - ${variable.name}`);
    if (sort === 'number' && variable.sort === 'number')
      sums.push(...(operatorOf(node) ? [] : ['*', '/']).map((sign) => `${node.text} ${sign} ${variable.name}`));
    return variable.name === node.text || weight < 0.02
      ? []
      : become(
          node,
          weight,
          sums.map((sum) => sumAt(node, sum)),
        );
  });
};

export const needlessOperand: Undo = (node) => {
  const { left, operator = '', right } = operationOf(node) ?? {};
  if (left && right) return COMPARISON.test(operator) ? [] : become(node, 0.3, [left.text, right.text]);
  const isSlice = isSubscript(node) && field(node, 'subscript')?.type === 'slice';
  if (isSlice) return become(node, 0.35, [ownerOf(node)?.text ?? node.text]);
  const isBound = node.parent?.type === 'slice' && node.isNamed;
  return become(
    node,
    0.3,
    isBound ? [''] : isList(node) && partsOf(node).length === 1 && node.text.startsWith('[') ? ['[]'] : [],
  );
};

/** All of a sequence, where its first or last element was to be left out. */
export const missingSlice: Undo = (node, { family, names }) => {
  const isUsed = isIterated(node) || isArgument(node) || isReturned(node);
  if (family === 'c' || node.type !== 'identifier' || !isUsed || isOwner(node) || !functionAround(node)) return [];
  if (names.sortOf(node) !== 'collection') return [];
  // One less in a length is an off-by-one error, and is mended as that.
  if (node.parent?.parent && calledName(node.parent.parent) === 'len') return [];
  const parts = family === 'python' ? ['[1:]', '[:-1]'] : ['.slice(1)', '.slice(0, -1)'];
  return become(
    node,
    0.22,
    parts.map((part) => node.text + part),
  );
};
