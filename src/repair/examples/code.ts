import { ancestorsOf, field, nodesIn, ofType, partsOf, type SyntaxNode } from '../../syntax/node.js';
import { parse } from '../../syntax/parse.js';

export type Dialect = 'python' | 'javascript';

/** A statement or an expression, with the names that it gives and takes. */
export interface Code {
  node: SyntaxNode;
  binds: string[];
  uses: string[];
}

export const isCall = ofType('call', 'call_expression', 'new_expression');
export const isMember = ofType('attribute', 'member_expression');
export const isAwait = ofType('await', 'await_expression');
export const isString = ofType('string', 'template_string');
export const isDefinition = ofType(
  ...['function_definition', 'class_definition', 'decorated_definition'],
  ...['function_declaration', 'generator_function_declaration', 'class_declaration'],
);
export const isFunction = ofType(
  ...['function_definition', 'lambda', 'function_declaration', 'function_expression', 'arrow_function'],
  ...['generator_function_declaration', 'generator_function', 'method_definition'],
);
const isName = ofType('identifier', 'shorthand_property_identifier', 'shorthand_property_identifier_pattern');
const isScope = ofType(
  ...['function_definition', 'class_definition', 'lambda', 'generator_expression'],
  ...['list_comprehension', 'set_comprehension', 'dictionary_comprehension'],
  ...['function_declaration', 'generator_function_declaration', 'function_expression', 'generator_function'],
  ...['arrow_function', 'method_definition', 'statement_block'],
);
const isPattern = ofType(
  ...['pattern_list', 'tuple_pattern', 'list_pattern', 'list_splat_pattern', 'dictionary_splat_pattern'],
  ...['array_pattern', 'object_pattern', 'pair_pattern', 'rest_pattern'],
);
/** The places, as `parent` or `parent.field`, in which a name is given a meaning. */
const BINDING =
  /^(\w*parameters|typed_parameter|as_pattern_target|(assignment|for_\w+|\w*assignment_pattern)\.left|\w+\.(name|parameter|pattern))$/;
const SNIPPET_PATHS = { python: 'snippet.py', javascript: 'snippet.ts' };

export async function parseLoosely(text: string, dialect: Dialect): Promise<SyntaxNode | undefined> {
  return (await parse(SNIPPET_PATHS[dialect], Buffer.from(text)))?.root;
}

/** A token that the parser had to make up has no width. */
export function isWellFormed(root: SyntaxNode): boolean {
  return !nodesIn(root).some((node) => node.type === 'ERROR' || (node !== root && node.start === node.end));
}

/** Nothing unless the text is one whole expression, so what comes back cannot reach beyond its place in a test. */
export async function parseExpression(text: string, dialect: Dialect): Promise<Code | undefined> {
  const root = await parseLoosely(`(${text}\n)`, dialect);
  const [statement, ...others] = partsOf(root);
  const [wrapper] = partsOf(statement);
  if (!root || !isWellFormed(root) || others.length > 0) return undefined;
  const [node] = wrapper?.type === 'parenthesized_expression' ? partsOf(wrapper) : [];
  return node && codeOf(node);
}

export function codeOf(node: SyntaxNode): Code {
  const names = nodesIn(node).filter((some) => isName(some) && !isLabel(some));
  const bound = names.filter(isBinding);
  const binds = bound.filter((name) => !isInScopeWithin(name, node)).map(({ text }) => text);
  // `x = x + 1` needs an earlier `x`; a loop or a function brings its own.
  const isSimple = node.type === 'expression_statement';
  const own = new Set(bound.map(({ text }) => text).filter((name) => !isSimple || !binds.includes(name)));
  const uses = names.filter((name) => !isBinding(name) && !own.has(name.text)).map(({ text }) => text);
  return { node, binds, uses: [...new Set(uses)] };
}

export const calleeOf = (call: SyntaxNode | undefined) => field(call, 'function') ?? field(call, 'constructor');

export function argumentsOf(call: SyntaxNode | undefined): SyntaxNode[] {
  const list = field(call, 'arguments');
  return list?.type === 'generator_expression' ? [list] : partsOf(list);
}

/** The last name of what is called: `total` for `cart.total()`. */
export const calledName = (call: SyntaxNode | undefined) => /[\w$]+$/.exec(calleeOf(call)?.text ?? '')?.[0] ?? '';

function isLabel({ field: role, parent }: SyntaxNode): boolean {
  return role === 'attribute' || (role === 'name' && parent?.type === 'keyword_argument');
}

function isBinding(name: SyntaxNode): boolean {
  let node = name;
  while (node.parent && isPattern(node.parent)) node = node.parent;
  const place = node.parent?.type ?? '';
  return BINDING.test(node.field ? `${place}.${node.field}` : place);
}

function isInScopeWithin(name: SyntaxNode, top: SyntaxNode): boolean {
  const above = ancestorsOf(name);
  const namesItsParent = name.field === 'name' && isDefinition(name.parent);
  return above.slice(namesItsParent ? 1 : 0, above.indexOf(top) + 1).some(isScope);
}
