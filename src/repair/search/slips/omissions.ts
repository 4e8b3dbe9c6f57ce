import { field, nodesIn, ofType, partsOf } from '../../../syntax/node.js';
import type { Family } from '../../../syntax/operators.js';
import {
  functionAround,
  isList,
  isMember,
  isSubscript,
  isTable,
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
      return become(condition, 0.12, after);
    }),
  ];
};

export const missingOptionalChain: Undo = (node) => {
  const dot = node.type === 'member_expression' && node.field !== 'left' ? node.children[1] : undefined;
  return dot?.type === '.' && !/^(this|[A-Z]\w*)$/.test(ownerOf(node)?.text ?? '') ? become(dot, 0.12, ['?.']) : [];
};

/** `true` or `false` where the answer depends on something. */
export const missingCondition: Undo = (node, { family, names }) => {
  const isAnswer = isReturned(node) || node.field === 'condition' || node.parent?.field === 'condition';
  if (!node.isNamed || !ofType('true', 'false')(node) || !isAnswer) return [];
  return names.variablesAt(node).flatMap((variable) => become(node, 0.25, emptinessOf(variable, family)));
};

/** A value that should be kept within bounds, or a record that is overwritten by a worse one. */
export const missingLimit: Undo = (node, { family, text, names }) => {
  // C itself has no such functions.
  if (family === 'c' && !/\bstd\b/.test(text)) return [];
  const isValue = node.isNamed && (isAssigned(node) || isReturned(node));
  if (!isValue || !(isRead(node) || ARITHMETICAL.test(operatorOf(node))) || names.sortOf(node) === 'collection')
    return [];
  const { extremum } = SPELLINGS[family];
  const target = field(node.parent, 'left');
  const isKnown =
    target && (target.type !== 'identifier' || names.variablesAt(node).some(({ name }) => name === target.text));
  const records = isKnown ? ['max', 'min'].map((which) => `${extremum}${which}(${target.text}, ${node.text})`) : [];
  return [...become(node, 0.2, records), ...become(node, 0.16, [`${extremum}max(0, ${node.text})`])];
};

/** An operand that was left out, in an expression or as the only element of a list. */
export const missingOperand: Undo = (node, { names }) => {
  const isEmptyList = node.isNamed && ofType('list', 'array')(node) && partsOf(node).length === 0;
  if (isEmptyList) {
    const elements = names.variablesAt(node).map(({ name }) => name);
    return become(
      node,
      isReturned(node) ? 0.25 : 0.12,
      [...elements, '[]', '0'].map((element) => `[${element}]`),
    );
  }
  const sort = names.sortOf(node);
  const isExpression =
    isRead(node) || ARITHMETICAL.test(operatorOf(node)) || (sort === 'collection' && node.isNamed && !isTable(node));
  if (!isExpression || !(isArgument(node) || isReturned(node) || isAssigned(node))) return [];
  return names.variablesAt(node).flatMap((variable) => {
    const weight = 0.08 * fit(sort, variable.sort);
    const sums = [`${asTerm(node)} + ${variable.name}`];
    if (sort === 'collection') sums.push(`${variable.name} + ${asTerm(node)}`);
    else if (variable.sort !== 'collection') sums.push(`${asTerm(node)} - ${variable.name}`);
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

/** All of a sequence, where a part was meant. */
export const missingSlice: Undo = (node, { family, names }) => {
  const isUsed = isIterated(node) || isArgument(node) || isReturned(node);
  if (family === 'c' || node.type !== 'identifier' || !isUsed || isOwner(node) || !functionAround(node)) return [];
  if (names.sortOf(node) !== 'collection') return [];
  const from = (start: string) => node.text + (family === 'python' ? `[${start}:]` : `.slice(${start})`);
  const upTo = (end: string) => node.text + (family === 'python' ? `[:${end}]` : `.slice(0, ${end})`);
  const counts = names.variablesAt(node).filter(({ sort }) => sort === 'number');
  return [
    ...become(node, 0.22, [from('1'), upTo('-1')]),
    ...become(
      node,
      0.12,
      counts.flatMap(({ name }) => [from(name), upTo(name)]),
    ),
  ];
};
