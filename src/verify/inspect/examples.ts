import { ancestorsOf, field, nodesIn, partsOf, type SyntaxNode } from '../../syntax/node.js';
import {
  argumentsOf,
  calledName,
  calleeOf,
  isCall,
  isFunction,
  isList,
  negatedBy,
  operationOf,
  ownerOf,
} from '../../syntax/shapes.js';
import { reachedFrom } from './bindings.js';
import { type ChangedFile, isTouched } from './changed-file.js';
import { newTestsIn } from './new-tests.js';
import { constantOf, type Value } from './values.js';

/** The constants of one new test. */
export interface Example {
  /** What it passes in, with the argument list of each call as one more input. */
  inputs: Value[];
  expected: Value[];
  expectsError: boolean;
  /** The names of the functions that it calls. */
  calls: ReadonlySet<string>;
  /** It may not be among the tests that the patch makes pass, so only its very input and answer count. */
  isGuess?: boolean;
}

const MATCHER = /^(to[A-Z]\w*|eql|eq)$/;
const EQUALITY = /^(assert\w*(Equals?|Is)|(deep|strict|deepStrict)?[eE]quals?|is|same|isclose)$/;
const TRUTH = /^(assert|ok|true|assertTrue|toBeTruthy|isTrue)$/;
const FALSEHOOD = /^(notOk|false|assertFalse|toBeFalsy|isFalse)$/;
const ABSENCE = /^(toBeNull|toBeUndefined|assertIsNone)$/;
const FAILURE = /^(toThrow\w*|throws?|rejects|raises|assertRaises\w*)$/;

export function examplesIn(file: ChangedFile): Example[] {
  const tests = newTestsIn(file);
  // A new row of a table is a new test, though no line of the test itself changes.
  const rows = nodesIn(file.after?.root).filter(
    (node) =>
      isRow(node) && file.addedLines.has(node.line) && !ancestorsOf(node).some((above) => tests.includes(above)),
  );
  return [...tests.map((test) => exampleOf(test, file)), ...rows.flatMap(rowExample)];
}

function isRow(node: SyntaxNode): boolean {
  return (isList(node) || node.type === 'object') && isList(node.parent) && partsOf(node).length > 1;
}

function rowExample(row: SyntaxNode): Example[] {
  const value = constantOf(row);
  return exampleOfCells(value && typeof value === 'object' ? Object.values(value) : []);
}

/** Nothing says which columns go in and which come out. */
export function exampleOfCells(cells: Value[]): Example[] {
  if (cells.length < 2) return [];
  const inputs = cells.slice(0, -1);
  return [{ inputs: [...inputs, inputs], expected: cells.slice(1), expectsError: false, calls: new Set() }];
}

function exampleOf(test: SyntaxNode, file: ChangedFile): Example {
  const nodes = reachedFrom(test);
  const calls = nodes.filter(isCall);
  const expectations = nodesIn(test).filter((node) => node.isNamed && isTouched(file, node));
  const rows = nodes
    .filter(isRow)
    .filter((row) => !isArgument(row))
    .flatMap(rowExample);
  return {
    inputs: [...calls.flatMap(inputsOf), ...rows.flatMap(({ inputs }) => inputs), ...nodes.flatMap(loopedOver)],
    expected: [...expectations.flatMap(expectedBy), ...rows.flatMap(({ expected }) => expected)],
    expectsError: calls.some((call) => FAILURE.test(calledName(call))),
    calls: new Set(calls.map(calledName)),
  };
}

/** Whether a row is part of what a test passes in or expects, rather than of a table of cases. */
function isArgument(row: SyntaxNode): boolean {
  const call = row.parent?.parent?.parent;
  return call !== undefined && isCall(call) && !/^(each|for|parametrize|expand)$/.test(calledName(call));
}

function loopedOver(node: SyntaxNode): Value[] {
  const list = node.type.startsWith('for_')
    ? field(node, 'right')
    : /^(each|parametrize)$/.test(calledName(node))
      ? argumentsOf(node).at(-1)
      : calledName(node) === 'forEach'
        ? ownerOf(calleeOf(node))
        : undefined;
  const value = constantOf(list);
  return Array.isArray(value) ? value : [];
}

function inputsOf(call: SyntaxNode): Value[] {
  const name = calledName(call);
  const args = argumentsOf(call);
  const isHarness = [MATCHER, EQUALITY, FAILURE, /^(it|test|require|parametrize|each)$/].some((each) =>
    each.test(name),
  );
  if (isHarness && args.length > 0 && (name !== 'test' || args.some(isFunction))) return [];
  const values = args.flatMap((arg) => {
    const value = constantOf(arg.type === 'keyword_argument' ? field(arg, 'value') : arg);
    return value === undefined ? [] : [value];
  });
  return values.length > 1 ? [...values, values] : values;
}

function expectedBy(node: SyntaxNode): Value[] {
  const constants = (nodes: SyntaxNode[]) =>
    nodes.map((each) => constantOf(each)).filter((value) => value !== undefined);
  const name = calledName(node);
  const [claim] = node.type === 'assert_statement' ? partsOf(node) : TRUTH.test(name) ? argumentsOf(node) : [];
  const comparison = operationOf(node);
  if (comparison && /^([!=]==?|is)$/.test(comparison.operator)) return constants([comparison.left, comparison.right]);
  if (claim) return operationOf(claim) ? [] : [!negatedBy(claim)];
  if (TRUTH.test(name) || FALSEHOOD.test(name)) return [TRUTH.test(name)];
  if (ABSENCE.test(name)) return [null];
  return MATCHER.test(name) || EQUALITY.test(name) ? constants(argumentsOf(node).slice(0, 2)) : [];
}
