import { ancestorsOf, field, nodesIn, type SyntaxNode } from '../../syntax/node.js';
import { argumentsOf, calledName, calleeOf, isCall, isFunction } from '../../syntax/shapes.js';
import { type ChangedFile, isTouched } from './changed-file.js';
import { stringOf } from './values.js';

const TEST_CALL = /^(\w+\.)?(it|test|specify)(\.(only|each|concurrent|serial|for)\b|$)/;
const ASSERTING_CALL = /^(expect|assert\w*|(deep|strict|deepStrict)?[eE]qual|ok|is|same|match|fail)$/;

/** The tests that a patch adds or edits in a file. A script that asserts as it goes is one test. */
export function newTestsIn(file: ChangedFile): SyntaxNode[] {
  const root = file.after?.root;
  const nodes = nodesIn(root);
  const tests = new Set(
    nodes.filter(isTest).map((node) => (node.parent?.type === 'decorated_definition' ? node.parent : node)),
  );
  if (root && tests.size === 0) return nodes.some((node) => isAssertion(node) && isTouched(file, node)) ? [root] : [];
  const groups = new Set([...tests].flatMap(ancestorsOf));
  const isTouchedItself = (group: SyntaxNode) =>
    nodesIn(group, (node) => tests.has(node)).some((node) => isAssertion(node) && isTouched(file, node));
  return [...tests].filter((test) => (groups.has(test) ? isTouchedItself(test) : isTouched(file, test)));
}

export function titleOf(test: SyntaxNode): string | undefined {
  return isCall(test) ? stringOf(argumentsOf(test)[0]) : field(field(test, 'definition') ?? test, 'name')?.text;
}

function isTest(node: SyntaxNode): boolean {
  if (node.type === 'function_definition') return field(node, 'name')?.text.startsWith('test') ?? false;
  return isCall(node) && TEST_CALL.test(calleeOf(node)?.text ?? '') && argumentsOf(node).some(isFunction);
}

function isAssertion(node: SyntaxNode): boolean {
  return node.type === 'assert_statement' || ASSERTING_CALL.test(calledName(node));
}
