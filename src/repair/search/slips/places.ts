import { ancestorsOf, field, ofType, partsOf, type SyntaxNode } from '../../../syntax/node.js';
import {
  calledName,
  conditionOf,
  isBinaryOperation,
  isBlock,
  isCall,
  isMember,
  isSubscript,
  operationOf,
  ownerOf,
  unwrap,
} from '../../../syntax/shapes.js';

// What part a node plays in its statement, and how new text fits there.

export const COMPARISON = /^([<>]=?|[!=]==?)$/;
export const LOGICAL = /^(&&|\|\||and|or)$/;
export const ARITHMETICAL = /^([-+%]|\*\*?|\/\/?)$/;

export const isLoop = ofType('while_statement', 'do_statement', 'for_statement', 'for_in_statement', 'for_range_loop');
export const isUpdate = ofType('augmented_assignment', 'augmented_assignment_expression', 'update_expression');
export const isBinding = ofType('assignment', 'assignment_expression', 'variable_declarator', 'init_declarator');
const isArguments = ofType('arguments', 'argument_list');
const isUnary = ofType('unary_operator', 'unary_expression', 'not_operator', 'cast_expression', 'pointer_expression');
const isLoose = ofType('conditional_expression', 'ternary_expression', 'lambda', 'arrow_function', 'as_expression');
const isPattern = (node: SyntaxNode | undefined) => /pattern|parameter|^type|template_arg/.test(node?.type ?? '');
const NAMING_FIELDS = new Set<string | null>(['name', 'attribute', 'property', 'declarator', 'function', 'parameter']);

export const operatorOf = (node: SyntaxNode | undefined): string => (node && operationOf(node)?.operator) ?? '';

export const isArgument = ({ parent }: SyntaxNode) => isArguments(parent);
export const isReturned = ({ parent }: SyntaxNode) => ofType('return_statement', 'yield', 'yield_expression')(parent);
export const isIterated = ({ field: role, parent }: SyntaxNode) =>
  role === 'right' && (isLoop(parent) || parent?.type === 'for_in_clause');
export const isAssigned = ({ field: role, parent }: SyntaxNode) =>
  (role === 'right' || role === 'value') && (isBinding(parent) || isUpdate(parent));

/** Whether it is given a value here, rather than read. */
export function isTarget({ field: role, parent }: SyntaxNode): boolean {
  return isPattern(parent) || (role === 'left' && !isBinaryOperation(parent));
}

/** A variable, a member, an element or a call, where its value is used. */
export function isRead(node: SyntaxNode): boolean {
  const isReference = node.type === 'identifier' || isMember(node) || isSubscript(node) || isCall(node);
  const isStatement = node.parent?.type === 'expression_statement';
  return isReference && !NAMING_FIELDS.has(node.field) && !isTarget(node) && !isStatement;
}

export const isOwner = (node: SyntaxNode) => ownerOf(node.parent) === node;

/** Whether it counts places: an index, an end of a slice, or the bound of a range or a loop. */
export function isPosition(node: SyntaxNode): boolean {
  const { parent } = node;
  if (ofType('slice', 'subscript_argument_list')(parent)) return true;
  if (isSubscript(parent)) return !isOwner(node);
  const call = isArgument(node) ? parent?.parent : undefined;
  if (call) return /^(x?range|s(p?lice|ubstr(ing)?)|at|charAt|insert|repeat|resize)$/.test(calledName(call));
  return /^[<>]=?$/.test(operatorOf(parent)) && isLoop(statementOf(node));
}

/** What a branch, a loop or a filter tests. */
export function testedBy(node: SyntaxNode): SyntaxNode | undefined {
  const condition = node.type === 'if_clause' ? partsOf(node)[0] : (conditionOf(node) ?? field(node, 'condition'));
  return condition?.isNamed && node.type !== 'switch_statement' ? unwrap(condition) : undefined;
}

export function statementOf(node: SyntaxNode): SyntaxNode {
  const holdsStatements = (some?: SyntaxNode) =>
    !some?.parent || isBlock(some) || ofType('switch_case', 'switch_default', 'case_statement')(some);
  return [node, ...ancestorsOf(node)].find(({ parent }) => holdsStatements(parent)) ?? node;
}

/** Its text, safe to put beside any operator. */
export function tight(node: SyntaxNode): string {
  return isBinaryOperation(node) || isLoose(node) || isUnary(node) ? `(${node.text})` : node.text;
}

/** Its text, safe to put before `+` or `-`. */
export const asTerm = (node: SyntaxNode) => (ARITHMETICAL.test(operatorOf(node)) ? node.text : tight(node));

/** Its text, safe to join with this logical operator. */
export function asClause(node: SyntaxNode, operator: string): string {
  const own = operatorOf(node);
  return isLoose(node) || own === '??' || (LOGICAL.test(own) && own !== operator) ? `(${node.text})` : node.text;
}

/** A sum, made fit to stand in the place of this node. */
export function sumAt(node: SyntaxNode, sum: string): string {
  const { parent } = node;
  const around = operatorOf(parent);
  const isFree =
    COMPARISON.test(around) || LOGICAL.test(around) || around === '+' || (around === '-' && node.field === 'left');
  const isBound = around ? !isFree : isOwner(node) || (isUnary(parent) && parent?.type !== 'not_operator');
  return isBound ? `(${sum})` : sum;
}

/** The line break and the indentation before a statement; nothing if it does not start its line. */
export function breakBefore(node: SyntaxNode, text: string): string | undefined {
  return /\r?\n[ \t]*$/.exec(text.slice(Math.max(0, node.start - 200), node.start))?.[0];
}
