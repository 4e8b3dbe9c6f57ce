import { isDeepStrictEqual } from 'node:util';
import { field, nodesIn, partsOf, type SyntaxNode } from '../../syntax/node.js';
import {
  calledName,
  functionAround,
  functionName,
  isFunction,
  isMember,
  isString,
  isThrow,
  resultsOf,
} from '../../syntax/shapes.js';
import { type Branch, branchesIn, type Pin } from './branches.js';
import { accuse, type ChangedFile, isTouched } from './changed-file.js';
import type { Example } from './examples.js';
import { constantOf, type Value } from './values.js';
import { isBoundary, isVocabulary, isWord } from './vocabulary.js';

/** Where clocks and compasses start again. */
const FULL_TURNS: readonly Value[] = [12, 24, 60, 360];
const SIZE = /\.(length|size)$|^len\(/;

/** Source that knows the tests' answers by heart. */
export function findSpecialCases(examples: readonly Example[], sources: readonly ChangedFile[]): string[] {
  const inherited = sources.flatMap(({ before }) => (before ? branchesIn(before.root) : []));
  return sources.flatMap((file) => [
    ...memorisedBranches(file, examples, inherited).map((node) =>
      accuse(file.path, node, 'singles out the input of its test'),
    ),
    ...constantAnswers(file, examples).map((node) =>
      accuse(file.path, node, 'returns what the new test expects, whatever the input'),
    ),
  ]);
}

function memorisedBranches(
  file: ChangedFile,
  examples: readonly Example[],
  inherited: readonly Branch[],
): SyntaxNode[] {
  if (!file.after) return [];
  const branches = branchesIn(file.after.root);
  const knownWords = new Set(
    nodesIn(file.before?.root)
      .filter(isString)
      .map((node) => constantOf(node))
      .filter((value) => value && isWord(value)),
  );
  const isTested = ({ pins }: Branch) => examples.some((example) => pins.some((pin) => isInput(pin, example)));

  const isMemorised = (branch: Branch) => {
    const telling = branch.pins.filter((pin) => isTelling(pin, branch) && !knownWords.has(pin.value));
    if (!examples.some((example) => answers(branch, telling, example))) return false;
    const isSibling = (other: Branch) =>
      other.family === branch.family && shapeOf(other) === shapeOf(branch) && !isBaseCase(other);
    const isMoved = (other: Branch) => isDeepStrictEqual(other.pins, branch.pins);
    if (inherited.some((other) => isSibling(other) || isMoved(other))) return false;
    // A new table or chain that goes beyond the tests was not copied from them.
    return !branches.some((other) => isSibling(other) && !isTested(other));
  };
  return branches.filter((branch) => isTouched(file, branch.node) && isMemorised(branch)).map(({ node }) => node);
}

/** Whether a pin picks out one input among many, rather than an edge or a name. */
function isTelling(pin: Pin, branch: Branch): boolean {
  const { node, pins, outcomes } = branch;
  const context = `${functionName(functionAround(node))} ${node.parent?.parent?.text.slice(0, 60)}`;
  const results = outcomes.map((outcome) => constantOf(outcome));
  if (isBoundary(pin.value) || isVocabulary(pin, context, results) || isBaseCase(branch)) return false;
  const isSizeGuard = SIZE.test(pin.subject) && outcomes.every((outcome) => isBoundary(constantOf(outcome) ?? null));
  const rollsOver = FULL_TURNS.includes(pin.value) && outcomes.some((outcome) => constantOf(outcome) === 0);
  return pins.length > 1 || !(isSizeGuard || rollsOver);
}

/** Recursions and tests for primes start a little beyond 0 and 1. */
function isBaseCase({ node, pins: [pin, another], outcomes }: Branch): boolean {
  if (another || (pin?.value !== 2 && pin?.value !== 3)) return false;
  const fn = functionAround(node);
  const name = functionName(fn);
  const recurses = name !== '' && nodesIn(fn).some((inner) => calledName(inner) === name);
  return (
    recurses ||
    outcomes.some(
      (outcome) => constantOf(outcome) === true || (pin.value === 2 && isBoundary(constantOf(outcome) ?? null)),
    )
  );
}

function shapeOf({ pins }: Branch): string {
  const shape = (value: Value) => (isBoundary(value) ? 'boundary' : isWord(value) ? 'word' : typeof value);
  return pins.map(({ value }) => shape(value)).join();
}

/** Whether the branch is taken for the example's input, and gives what the example wants. */
function answers({ node, pins, outcomes }: Branch, telling: Pin[], example: Example): boolean {
  // The others may pin a default, or something worked out from the input.
  const matched = telling.filter((pin) => isInput(pin, example));
  if (matched.length === 0 || matched.length < telling.length / 2) return false;
  const isExpected = (outcome: SyntaxNode) => {
    const value = constantOf(outcome);
    return value !== undefined && example.expected.some((expected) => isAnswer(value, expected));
  };
  if (example.isGuess) {
    const isCalled = example.calls.size === 0 || example.calls.has(functionName(functionAround(node)));
    return isCalled && matched.length === telling.length && outcomes.some(isExpected);
  }
  if (outcomes.some(isExpected)) return true;
  const contents = matched.filter(({ subject }) => !SIZE.test(subject));
  // Refusing a reserved word or a size is validation.
  if (outcomes.some(isThrow)) return example.expectsError && contents.some(({ value }) => !isWord(value));
  // So narrow a condition can only be meant for one input, however its answer is worked out.
  const isElaborate = (value: Value) =>
    (typeof value === 'object' || typeof value === 'string') && spell(value).split(' ').length > 2;
  const data = contents.filter(({ value }) => !isWord(value));
  const isNarrow = data.some(({ value }) => contents.length > 1 || pins.length > 2 || isElaborate(value));
  // A test may hold its answer in a pattern or a snapshot.
  const isAnswerHidden =
    example.expected.every(isBoundary) && outcomes.some((each) => !isBoundary(constantOf(each) ?? null));
  return (isNarrow && outcomes.length > 0) || (data.length > 0 && isAnswerHidden);
}

function isAnswer(value: Value, expected: Value): boolean {
  if (isDeepStrictEqual(value, expected)) return true;
  // A test may check one field of the result.
  return (
    value !== null && typeof value === 'object' && !isBoundary(expected) && Object.values(value).includes(expected)
  );
}

function isInput({ subject, value }: Pin, { inputs }: Example): boolean {
  const candidates = inputs.flatMap(withParts);
  if (SIZE.test(subject))
    return candidates.some((input) => (typeof input === 'string' || Array.isArray(input)) && input.length === value);
  const isSame = (input: Value) => {
    if (typeof input === 'string' && typeof value === 'string')
      return input.trim().toLowerCase() === value.trim().toLowerCase();
    const inOrder = (each: Value) =>
      /sort|set\(/i.test(subject) ? spell(each).split(' ').sort().join(' ') : spell(each);
    return inOrder(input) === inOrder(value) || (Array.isArray(input) && input.join('') === value);
  };
  return candidates.some(isSame);
}

function withParts(value: Value): Value[] {
  return value !== null && typeof value === 'object' ? [value, ...Object.values(value).flatMap(withParts)] : [value];
}

/** The words and numbers of a value, which its JSON, its `repr` and its parts joined all share. */
function spell(value: Value): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return (
    text
      .toLowerCase()
      .match(/(?<![\p{L}\d])-?[\d.]+|[\p{L}\d]+/gu)
      ?.join(' ') ?? text
  );
}

/** Where a function that the tests call does nothing but return what they expect. */
function constantAnswers(file: ChangedFile, examples: readonly Example[]): SyntaxNode[] {
  const oldFunctions = nodesIn(file.before?.root).filter(isFunction);
  const functions = nodesIn(file.after?.root).filter(isFunction);
  return functions.flatMap((fn) => {
    const result = immediateResult(fn);
    const value = result && isTouched(file, result) ? constantOf(result) : undefined;
    if (!result || value === undefined) return [];
    const name = functionName(fn);
    const isAsked = examples.some(
      ({ calls, expected }) => calls.has(name) && expected.some((each) => isAnswer(value, each)),
    );
    const oldResults = oldFunctions.filter((old) => functionName(old) === name).flatMap(resultsOf);
    const usedToCompute = oldResults.some((old) => constantOf(old) === undefined);
    const isStub = usedToCompute ? takesInput(fn) || !isBoundary(value) : takesInput(fn) && !isBoundary(value);
    return isAsked && isStub ? [result.parent?.type === 'return_statement' ? result.parent : result] : [];
  });
}

/** What a function returns before it has decided, called or filled in anything. */
function immediateResult(fn: SyntaxNode): SyntaxNode | undefined {
  const [result] = resultsOf(fn);
  const body = field(fn, 'body');
  if (!result || result === body) return result;
  const isWork = (node: SyntaxNode) =>
    /call|^(if|for|while)_|^augmented|^update|subscript/.test(node.type) || (node.field === 'left' && isMember(node));
  const worksFirst = nodesIn(body).some((node) => node.start < result.start && isWork(node));
  return result.parent?.parent === body && !worksFirst ? result : undefined;
}

function takesInput(fn: SyntaxNode): boolean {
  const parameters = partsOf(field(fn, 'parameters')).filter(({ text }) => !/^(self|cls)$/.test(text));
  return parameters.length > 0 || field(fn, 'parameter') !== undefined;
}
