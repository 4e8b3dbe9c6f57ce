import { field, nodesIn, ofType, partsOf, type SyntaxNode } from '../../../syntax/node.js';
import { OPERATORS } from '../../../syntax/operators.js';
import {
  argumentsOf,
  calleeOf,
  functionAround,
  isCall,
  isMember,
  isNumber,
  isSubscript,
  keyOf,
  nameCalledBy,
  ownerOf,
} from '../../../syntax/shapes.js';
import { fit, likeness } from './names.js';
import {
  isArgument,
  isAssigned,
  isBinding,
  isOwner,
  isRead,
  isReturned,
  isTarget,
  isUpdate,
  operatorOf,
  tight,
} from './places.js';
import { become, type Guess, groupsOf, type Undo, weighed } from './slip.js';

/** Functions of the standard libraries that are taken for each other. */
const RELATIVES = {
  python: groupsOf(
    'floor ceil trunc',
    'int float round str',
    'strip lstrip rstrip',
    'append extend',
    'append appendleft',
    'pop popleft',
    'add update',
    'remove discard',
    'keys values items',
    'find rfind index',
    'split rsplit splitlines',
    'match search fullmatch',
    'sorted reversed',
    'sum len max',
    'list set',
    'title capitalize upper',
    'isalpha isalnum isdigit',
    'union intersection difference',
    'issubset issuperset',
    'copy deepcopy',
  ),
  javascript: groupsOf(
    'floor ceil round trunc',
    'parseInt parseFloat Number',
    'trim trimStart trimEnd',
    'pop shift',
    'slice splice',
    'slice substring substr',
    'replace replaceAll',
    'keys values entries',
    'find findLast findIndex filter',
    'map flatMap filter forEach',
    'includes startsWith endsWith',
    'reduce reduceRight',
    'getDate getDay',
    'encodeURI encodeURIComponent',
  ),
  c: groupsOf(
    'floor ceil round trunc',
    'abs fabs',
    'push_back push_front',
    'pop_back pop_front',
    'find rfind',
    'find_first_of find_last_of find_first_not_of find_last_not_of',
    'size capacity',
    'reserve resize',
    'memcpy memmove',
    'strchr strrchr',
    'stoi stol stod',
    'isalpha isalnum isdigit',
  ),
};
const OPPOSITE_MEMBERS = groupsOf('first second', 'left right', 'length size');
const MAX_NAMES = 8;

export const wrongVariable: Undo = (node, { names }) => {
  const isWritten = isTarget(node) && (isBinding(node.parent) || isUpdate(node.parent));
  if (node.type !== 'identifier' || !(isRead(node) || isWritten)) return [];
  const variables = names.variablesAt(node);
  const own = variables.find(({ name }) => name === node.text);
  if (!own) return [];
  return variables.flatMap(({ name, sort }) => {
    const weight = (isWritten ? 0.25 : 0.45) * fit(own.sort, sort) + 0.15 * likeness(name, node.text);
    return become(node, weight + (isNeverRead(name, node) ? 0.2 : 0), [name]);
  });
};

/** A variable that nothing reads was probably meant to be. */
function isNeverRead(name: string, near: SyntaxNode): boolean {
  return (
    (functionAround(near)
      ?.text.split(/[^\w$]+/)
      .filter((word) => word === name).length ?? 0) === 1
  );
}

/** A constant or a whole expression where a variable, or another expression of the function, belongs. */
export const wrongValue: Undo = (node, { names }) => {
  const isConstant = node.isNamed && (isNumber(node) || ofType('true', 'false', 'none', 'null')(node));
  const isCompound = node.type !== 'identifier' && isRead(node) && !isOwner(node);
  const isElement = (some: SyntaxNode) => isSubscript(some) || (isMember(some) && some.field !== 'function');
  if (!isConstant && !isCompound) return [];
  const wanted = names.sortOf(node);
  const variables = names.variablesAt(node);
  const others = isElement(node)
    ? nodesIn(functionAround(node)).filter((some) => isElement(some) && some.type === node.type)
    : [];
  return [
    ...variables.flatMap(({ name, sort }) =>
      become(node, 0.17 * fit(wanted, sort) + (isNeverRead(name, node) ? 0.1 : 0), [name]),
    ),
    ...become(node, 0.18, [...new Set(others.map(({ text }) => text))].slice(0, MAX_NAMES)),
  ];
};

export const wrongMember: Undo = (node, { names }) => {
  const key = isMember(node) && node.field !== 'function' ? keyOf(node) : undefined;
  return key ? [...become(key, 0.5, OPPOSITE_MEMBERS(key.text)), ...mostAlike(key, names.members, 0.25)] : [];
};

export const wrongFunction: Undo = (node, { family, names }) => {
  const name = nameCalledBy(node);
  if (!name) return [];
  const isOwn = names.functions.includes(name.text);
  return [
    ...weighed(0.8, OPERATORS.twin(node)),
    ...become(name, 0.55, RELATIVES[family](name.text)),
    ...mostAlike(name, isOwn ? names.functions : [], 0.25),
    ...mostAlike(name, isMember(calleeOf(node)) ? names.methods : [], 0.08),
  ];
};

function mostAlike(node: SyntaxNode, names: Iterable<string>, weight: number): Guess[] {
  return [...names]
    .filter((name) => name !== node.text)
    .flatMap((name) => become(node, weight + 0.4 * likeness(name, node.text), [name]))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MAX_NAMES);
}

export const needlessCall: Undo = (node) => {
  if (node.type === 'cast_expression') return become(node, 0.5, [field(node, 'value')?.text ?? node.text]);
  if (!isCall(node) || !isRead(node)) return [];
  const all = argumentsOf(node);
  const isBound = operatorOf(node.parent) !== '' || isOwner(node);
  const owner = ownerOf(calleeOf(node));
  const last = all.at(-1);
  return [
    ...become(
      node,
      all.length === 1 ? 0.45 : 0.15,
      all.map((some) => (isBound ? tight(some) : some.text)),
    ),
    ...become(node, all.length === 0 ? 0.45 : 0.25, owner ? [owner.text] : []),
    ...(last ? [{ start: all.at(-2)?.end ?? last.start, end: last.end, to: '', weight: 0.15 }] : []),
  ];
};

/** Each with `$` in the place of the value. */
const CONVERSIONS = {
  python: {
    number: ['abs($)', 'int($)', 'round($)', 'float($)', 'str($)'],
    collection: ['list($)', 'sorted($)', 'len($)', '$.copy()', '$.strip()', '$.lower()', '$[::-1]'],
  },
  javascript: {
    number: ['Math.abs($)', 'Math.floor($)', 'Math.ceil($)', 'Math.round($)', 'Number($)', 'String($)'],
    collection: ['[...$]', '$.length', '$.trim()', '$.toLowerCase()'],
  },
  c: { number: ['(double)$', '(long long)$', 'abs($)'], collection: [] },
};

export const missingCall: Undo = (node, { family, names }) => {
  if (family === 'javascript' && isCall(node) && nameCalledBy(node)?.text === 'sort' && argumentsOf(node).length === 0)
    return become(node, 0.7, [`${calleeOf(node)?.text}((a, b) => a - b)`]);
  const isDividend = operatorOf(node.parent) === '/' && node.field === 'left';
  const isUsed = isArgument(node) || isAssigned(node) || isReturned(node) || operatorOf(node.parent) || isOwner(node);
  if (!(isRead(node) || /^[-+*/]$/.test(operatorOf(node)) || (isDividend && partsOf(node).length > 0)) || !isUsed)
    return [];
  if (node.parent && isOwner(node) && isTarget(node.parent)) return [];
  const found = isOwner(node) ? 'collection' : names.sortOf(node);
  const wrap = (form: string) => form.replace('$', () => (form.includes('($)') ? node.text : tight(node)));
  const mayWait =
    family === 'javascript' && isCall(node) && !isOwner(node) && functionAround(node)?.text.startsWith('async');
  return [
    ...become(node, 0.6, family === 'c' && isDividend ? [wrap('(double)$')] : []),
    ...become(node, 0.5, family === 'javascript' && operatorOf(node) === '/' ? [wrap('Math.floor($)')] : []),
    ...become(node, 0.5, mayWait ? [`await ${node.text}`] : []),
    ...(['number', 'collection'] as const).flatMap((sort) =>
      found === sort || found === 'unknown'
        ? become(node, 0.09 * fit(sort, found), CONVERSIONS[family][sort].map(wrap))
        : [],
    ),
  ];
};

const WIDER_TYPES = groupsOf('int long double', 'float double', 'unsigned int', 'size_t int', 'char int', 'short int');

export const wrongType: Undo = (node) => {
  const isDeclared = node.field === 'type' && ofType('declaration', 'function_definition')(node.parent);
  return isDeclared ? become(node, 0.2, WIDER_TYPES(node.text)) : [];
};

export const wrongFlag: Undo = (node) =>
  node.type === 'regex'
    ? become(
        node,
        0.5,
        ['g', 'i'].map((flag) => toggled(node.text, flag)),
      )
    : [];

function toggled(regex: string, flag: string): string {
  return regex.replace(/[a-z]*$/, (flags) => (flags.includes(flag) ? flags.replace(flag, '') : flags + flag));
}
