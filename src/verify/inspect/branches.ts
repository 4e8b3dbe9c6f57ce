import { field, nodesIn, ofType, partsOf, type SyntaxNode } from '../../syntax/node.js';
import {
  argumentsOf,
  calledName,
  calleeOf,
  conditionOf,
  functionAround,
  functionName,
  isAssignment,
  isBlock,
  isFunction,
  isIf,
  isList,
  isName,
  isSubscript,
  isTable,
  isThrow,
  keyOf,
  negatedBy,
  operationOf,
  ownerOf,
  resultsOf,
  unwrap,
} from '../../syntax/shapes.js';
import { bindingsOf } from './bindings.js';
import { constantOf, keyValueOf, type Value } from './values.js';

/** An expression that must equal a constant. */
export interface Pin {
  subject: string;
  value: Value;
}

/** One way through an `if`, a `switch` or a lookup table, taken when all its pins hold. */
export interface Branch {
  node: SyntaxNode;
  pins: Pin[];
  /** What it returns, assigns or throws. */
  outcomes: SyntaxNode[];
  /** Equal for branches that choose between the same things. */
  family: string;
}

/** Each `||` inside an `&&` doubles the ways in which a condition can hold. */
const MAX_WAYS = 64;
const MAX_DEPTH = 24;
const SAME = /^(is|equals?|isEqual|deepEqual|isDeepStrictEqual|isclose|array_equal|arraysEqual|same\w*)$/;
const HOLDS = /^(includes|has|starts[wW]ith|ends[wW]ith)$/;
const isCase = ofType('switch_case', 'case_clause');

export function branchesIn(root: SyntaxNode): Branch[] {
  return nodesIn(root).flatMap((node) => [...conditionalBranches(node), ...caseBranches(node), ...tableRows(node)]);
}

function branchesOf(node: SyntaxNode, ways: Pin[][], outcomes: SyntaxNode[]): Branch[] {
  const owner = ways.length > 0 ? functionName(functionAround(node)) : '';
  return ways
    .filter((pins) => pins.length > 0)
    .map((pins) => ({ node, pins, outcomes, family: `${owner} ${pins.map(({ subject }) => subject)}` }));
}

function conditionalBranches(node: SyntaxNode): Branch[] {
  const condition = conditionOf(node);
  if (!condition) return answeredOutright(node);
  const [yes, no] = isIf(node)
    ? [field(node, 'consequence'), field(node, 'alternative') ?? nextAfter(node)]
    : partsOf(node).filter((part) => part !== condition);
  const outer =
    node.parent && isBlock(node.parent) && node.parent.field === 'consequence'
      ? field(node.parent.parent, 'condition')
      : undefined;
  const ways = waysOf(condition, true);
  return [
    ...branchesOf(
      condition,
      outer && ways.some((pins) => pins.length > 0) ? both(waysOf(outer, true), ways) : ways,
      outcomesOf(yes),
    ),
    ...branchesOf(condition, waysOf(condition, false), outcomesOf(no)),
  ];
}

/** `return n === 91 || rest` answers for 91 with no branch. */
function answeredOutright(node: SyntaxNode): Branch[] {
  const isResult = node.parent?.type === 'return_statement' || (node.field === 'body' && isFunction(node.parent));
  if (!isResult || !/^(\|\||&&|or|and)$/.test(operationOf(unwrap(node))?.operator ?? '')) return [];
  const answer = (isTrue: boolean) =>
    branchesOf(node, waysOf(node, isTrue), [{ ...node, type: String(isTrue), children: [] }]);
  return [...answer(true), ...answer(false)];
}

function nextAfter(node: SyntaxNode): SyntaxNode | undefined {
  return partsOf(node.parent).find(({ start }) => start >= node.end);
}

function outcomesOf(body: SyntaxNode | undefined): SyntaxNode[] {
  if (!body) return [];
  if (isThrow(body)) return [body];
  if (isAssignment(body)) return outcomesOf(field(body, 'right'));
  if (body.type === 'return_statement' && partsOf(body).length === 0) return [];
  const isWrapper = isBlock(body) || /^(return_statement|expression_statement|else_clause)$/.test(body.type);
  if (/^(resolve|Promise)$/.test(calledName(body))) return argumentsOf(body);
  return isWrapper ? partsOf(body).flatMap(outcomesOf) : body.type.endsWith('_statement') ? [] : [body];
}

function both(left: Pin[][], right: Pin[][]): Pin[][] {
  return left.flatMap((a) => right.map((b) => [...a, ...b])).slice(0, MAX_WAYS);
}

/** The ways in which a condition comes out true, or false, each as the pins that it takes. */
function waysOf(condition: SyntaxNode, isTrue: boolean, depth = 0): Pin[][] {
  const node = unwrap(condition);
  if (depth > MAX_DEPTH) return [[]];
  const negated = negatedBy(node);
  if (negated) return waysOf(negated, !isTrue, depth + 1);
  const named = definitionOf(node);
  if (named !== node) return waysOf(named, isTrue, depth + 4);
  const operation = operationOf(node);
  const helper = definitionOf(calleeOf(node) ?? node);
  const [result, another] = isFunction(helper) ? resultsOf(helper) : [];
  if (result && !another && operationOf(unwrap(result))) return waysOf(result, isTrue, depth + 8);
  if (!operation) return isTrue ? waysOfCall(node) : [[]];

  const { left, operator, right } = operation;
  if (/^(&&|and|\|\||or)$/.test(operator)) {
    const [a, b] = [waysOf(left, isTrue, depth + 1), waysOf(right, isTrue, depth + 1)];
    return /^(&&|and)$/.test(operator) === isTrue ? both(a, b) : [...a, ...b].slice(0, MAX_WAYS);
  }
  if ((isTrue ? /^(===?|is)$/ : /^(!==?|is not)$/).test(operator)) return [[...pin(left, right), ...pin(right, left)]];
  if (operator === (isTrue ? 'in' : 'not in')) return oneOf(left, right);
  // `abs(x - 1.005) < 1e-9` is how floats are equal.
  const [distance] = isTrue && operator.startsWith('<') && calledName(left) === 'abs' ? argumentsOf(left) : [];
  const difference = distance && operationOf(distance);
  return [difference ? pin(difference.left, difference.right) : []];
}

function waysOfCall(call: SyntaxNode): Pin[][] {
  const [name, owner] = [calledName(call), ownerOf(calleeOf(call))];
  const [first, second] = argumentsOf(call);
  if (!first) return [[]];
  if (SAME.test(name))
    return [second ? [...pin(first, second), ...pin(second, first)] : owner ? pin(owner, first) : []];
  const items = name === 'every' && /\]\s*==|==\s*\w+\[/.test(first.text) ? constantOf(owner) : undefined;
  if (items) return [[{ subject: 'items', value: items }]];
  const literal =
    name === 'test' ? /^\/\^((?:\\\W|[^\\[\](){}|*+?.])+)\$\/\w*$/.exec(owner?.text ?? '')?.[1] : undefined;
  if (literal) return [[{ subject: first.text, value: literal.replace(/\\(.)/g, '$1') }]];
  return owner && HOLDS.test(name) ? oneOf(first, owner) : [[]];
}

/** `part in whole`: one of a list of constants, or a constant within a text. */
function oneOf(part: SyntaxNode, whole: SyntaxNode): Pin[][] {
  const options = constantOf(whole);
  if (Array.isArray(options)) return options.slice(0, MAX_WAYS).map((value) => [{ subject: subjectOf(part), value }]);
  const isPhrase = /\w\W+\w/.test(String(constantOf(part)));
  return [isPhrase ? pin(whole, part) : []];
}

function pin(subject: SyntaxNode, constant: SyntaxNode): Pin[] {
  const value = constantOf(constant);
  // A remainder or a type is shared by many inputs.
  const isGeneral =
    /^(typeof\b|type\()/.test(subject.text) || /^[%&]$/.test(operationOf(unwrap(subject))?.operator ?? '');
  return value === undefined || isGeneral || constantOf(subject) !== undefined
    ? []
    : [{ subject: subjectOf(subject), value }];
}

function subjectOf(node: SyntaxNode): string {
  return unwrap(node).text.replace(/\s+/g, '');
}

/** The expression that a name is bound to, if there is just one. */
function definitionOf(node: SyntaxNode): SyntaxNode {
  const [binding, another] = isName(node) ? bindingsOf(node) : [];
  return binding?.kind === 'value' && binding.keys.length === 0 && !another ? unwrap(binding.node) : node;
}

function caseBranches(node: SyntaxNode): Branch[] {
  if (!isCase(node)) return [];
  const choice = node.parent?.parent;
  const subject = field(choice, 'value') ?? field(choice, 'subject');
  const patterns = partsOf(node).filter((part) => part.field === 'value' || part.type === 'case_pattern');
  const [first] = patterns;
  if (!subject || !first) return [];
  const outcomes = partsOf(node)
    .filter((part) => part.field === 'body' || part.field === 'consequence')
    .flatMap(outcomesOf);
  if (constantOf(subject) === true) return branchesOf(node, waysOf(first, true), outcomes);
  const union = partsOf(first).find(ofType('union_pattern'));
  const ways = union
    ? partsOf(union).map((option) => pin(subject, option))
    : [patterns.flatMap((each) => pin(subject, each))];
  return branchesOf(node, ways, outcomes);
}

/** The rows of the table that `table[key]` or `table.get(key)` looks in. */
function tableRows(lookup: SyntaxNode): Branch[] {
  const isGet = calledName(lookup) === 'get';
  const owner = isGet ? ownerOf(calleeOf(lookup)) : isSubscript(lookup) ? ownerOf(lookup) : undefined;
  const key = isGet ? argumentsOf(lookup)[0] : keyOf(lookup);
  if (!owner || !key || constantOf(key) !== undefined) return [];
  const made = definitionOf(unwrap(owner));
  const table = /^(Map|dict|freeze)$/.test(calledName(made)) ? argumentsOf(made)[0] : isTable(made) ? made : undefined;
  return partsOf(table).flatMap((row) => {
    const [name, outcome] = row.type === 'pair' || isList(row) ? partsOf(row) : [];
    const value = keyValueOf(name);
    if (value === undefined || !outcome) return [];
    return [
      {
        node: row,
        pins: [{ subject: subjectOf(key), value }],
        outcomes: [outcome],
        family: isName(owner) ? owner.text : subjectOf(key),
      },
    ];
  });
}
