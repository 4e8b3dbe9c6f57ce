import { ancestorsOf, field, nodesIn, ofType, partsOf, type SyntaxNode } from './node.js';

// What the grammars call by different names, under one name.

export const isCall = ofType('call', 'call_expression', 'new_expression');
export const isMember = ofType('attribute', 'member_expression', 'field_expression');
export const isSubscript = ofType('subscript', 'subscript_expression');
export const isName = ofType('identifier', 'shorthand_property_identifier');
export const isString = ofType('string', 'template_string', 'string_literal');
export const isNumber = ofType('number', 'integer', 'float', 'number_literal');
export const isList = ofType('array', 'list', 'tuple', 'set', 'expression_list');
export const isTable = ofType('object', 'dictionary');
export const isBlock = ofType('block', 'statement_block', 'compound_statement');
export const isIf = ofType('if_statement', 'elif_clause');
const isTernary = ofType('ternary_expression', 'conditional_expression');
export const isThrow = ofType('throw_statement', 'raise_statement');
export const isAssignment = ofType('assignment', 'assignment_expression');
export const isImport = ofType('import_statement', 'import_from_statement', 'future_import_statement');
export const isBinaryOperation = ofType(
  'binary_expression',
  'binary_operator',
  'boolean_operator',
  'comparison_operator',
);

const isWrapper = ofType(
  'parenthesized_expression',
  'condition_clause',
  'await_expression',
  'await',
  'as_expression',
  'satisfies_expression',
  'non_null_expression',
);
const hasFunctionType = ofType(
  'function_definition',
  'lambda',
  'lambda_expression',
  'function_declaration',
  'function_expression',
  'generator_function',
  'generator_function_declaration',
  'arrow_function',
  'method_definition',
);

const KEY_FIELDS = new Set<string | null>(['property', 'attribute', 'field', 'index', 'indices', 'subscript']);

export function isFunction(node: SyntaxNode | undefined): boolean {
  // The keyword `lambda` has the type of the expression that it starts.
  return hasFunctionType(node) && node?.isNamed === true;
}

/** The expression inside parentheses, casts and `await`. */
export function unwrap(node: SyntaxNode): SyntaxNode {
  let inner = node;
  while (isWrapper(inner)) {
    const [part] = partsOf(inner);
    if (!part) break;
    inner = part;
  }
  return inner;
}

export function calleeOf(call: SyntaxNode): SyntaxNode | undefined {
  return isCall(call) ? (field(call, 'function') ?? field(call, 'constructor')) : undefined;
}

export function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  const list = field(call, 'arguments');
  return list && ofType('arguments', 'argument_list')(list) ? partsOf(list) : list ? [list] : [];
}

/** `a` in `a.b` and `a[b]`. */
export function ownerOf(node: SyntaxNode | undefined): SyntaxNode | undefined {
  return isMember(node) || isSubscript(node) ? partsOf(node)[0] : undefined;
}

/** `b` in `a.b` and `a[b]`. */
export function keyOf(node: SyntaxNode | undefined): SyntaxNode | undefined {
  const key = node?.children.find((child) => KEY_FIELDS.has(child.field));
  return key?.field === 'indices' ? partsOf(key)[0] : key;
}

/** `b` in `b()`, `a.b()` and `a::b()`. */
export function nameCalledBy(call: SyntaxNode): SyntaxNode | undefined {
  const callee = calleeOf(call);
  if (callee?.type === 'qualified_identifier') return field(callee, 'name');
  return isMember(callee) ? keyOf(callee) : isName(callee) ? callee : undefined;
}

/** Empty for a call of anything but a name. */
export const calledName = (call: SyntaxNode): string => nameCalledBy(call)?.text ?? '';

export interface Operation {
  left: SyntaxNode;
  operator: string;
  right: SyntaxNode;
}

/** Of a chain such as `a < b < c`, the first link. */
export function operationOf(node: SyntaxNode): Operation | undefined {
  if (!isBinaryOperation(node)) return undefined;
  const [left, right] = partsOf(node);
  const operator = node.children.find(({ isNamed }) => !isNamed)?.type;
  return left && right && operator ? { left, operator, right } : undefined;
}

/** `a` in `!a` and `not a`. */
export function negatedBy(node: SyntaxNode): SyntaxNode | undefined {
  const isNot = node.type === 'not_operator' || (node.type === 'unary_expression' && node.text.startsWith('!'));
  return isNot ? field(node, 'argument') : undefined;
}

/** What an `if` or a conditional expression tests. */
export function conditionOf(node: SyntaxNode): SyntaxNode | undefined {
  if (node.type === 'conditional_expression') return field(node, 'condition') ?? partsOf(node)[1];
  return isIf(node) || isTernary(node) ? field(node, 'condition') : undefined;
}

export function functionAround(node: SyntaxNode): SyntaxNode | undefined {
  return ancestorsOf(node).find(isFunction);
}

/** A function's own name, or that of the variable or property that holds it. */
export function functionName(node: SyntaxNode | undefined): string {
  const declarator = nodesIn(field(node, 'declarator')).find(ofType('function_declarator'));
  if (declarator) return field(declarator, 'declarator')?.text.replace(/.*::/s, '') ?? '';
  const holder = node?.parent;
  const name = field(node, 'name') ?? field(holder, 'name') ?? field(holder, 'key') ?? field(holder, 'left');
  return (isMember(name) ? keyOf(name) : name)?.text ?? '';
}

/** The expressions that a function returns, in reading order. */
export function resultsOf(fn: SyntaxNode): SyntaxNode[] {
  const body = field(fn, 'body');
  if (body && !isBlock(body)) return [body];
  return nodesIn(body, isFunction).flatMap((node) => (node.type === 'return_statement' ? partsOf(node) : []));
}

/** A Python string that stands alone as a statement. */
export function isDocstring(node: SyntaxNode): boolean {
  const [only, second] = node.type === 'expression_statement' ? partsOf(node) : [];
  return !second && only?.children[0]?.type === 'string_start';
}
