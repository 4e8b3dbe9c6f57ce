import { ancestorsOf, field, nodesIn, ofType, partsOf, type SyntaxNode } from '../../syntax/node.js';
import { calleeOf, isAssignment, isFunction, isMember, isName, ownerOf } from '../../syntax/shapes.js';

/** One way in which a name gets its value. */
export type Binding =
  /** `import { keys } from 'module'`. */
  | { kind: 'import'; name: string }
  /** `name = node`, or with `keys`, `{ a: { b: name } } = node`. */
  | { kind: 'value'; node: SyntaxNode; keys: SyntaxNode[] }
  /** Some part of `node`, as in `for name in node`. */
  | { kind: 'part'; node: SyntaxNode }
  | { kind: 'parameter' };

type Scope = Map<string, Binding[]>;
type Bound = [name: string, binding: Binding];

const scopes = new WeakMap<SyntaxNode, Scope>();
const isLoop = ofType('for_statement', 'for_in_statement', 'for_in_clause');
const isDefinition = ofType('function_definition', 'function_declaration', 'class_definition', 'class_declaration');
const isPatternName = ofType('identifier', 'shorthand_property_identifier_pattern');

/** What a name, or `self.name`, may stand for where it is used; nothing for a global. Blocks count as their function. */
export function bindingsOf(use: SyntaxNode): Binding[] {
  const above = ancestorsOf(use);
  const found: Binding[] = [];
  if (!isName(use) && !isOwnMember(use)) return found;
  for (const node of above) {
    const bindings = isFunction(node) || !node.parent ? scopeOf(node).get(use.text) : undefined;
    if (bindings) return bindings;
  }
  return found;
}

function isOwnMember(node: SyntaxNode | undefined): boolean {
  return isMember(node) && /^(self|cls|this)$/.test(ownerOf(node)?.text ?? '');
}

function scopeOf(owner: SyntaxNode): Scope {
  const known = scopes.get(owner);
  if (known) return known;
  const scope: Scope = new Map();
  const bound = [
    ...parametersOf(owner),
    ...nodesIn(owner, isFunction).slice(1).flatMap(declaredBy),
    ...(owner.parent ? [] : nodesIn(owner).flatMap(membersSetBy)),
  ];
  for (const [name, binding] of bound) scope.set(name, [...(scope.get(name) ?? []), binding]);
  // In JavaScript, a function may assign to a variable from further out.
  for (const node of nodesIn(owner)) {
    const [left, right] = node.type === 'assignment_expression' ? partsOf(node) : [];
    if (left && right) scope.get(left.text)?.push({ kind: 'value', node: right, keys: [] });
  }
  scopes.set(owner, scope);
  return scope;
}

/** A callback's parameters come from what it is called on, as in `rows.forEach(row => ...)`. */
function parametersOf(fn: SyntaxNode): Bound[] {
  const call = fn.parent?.field === 'arguments' ? fn.parent.parent : undefined;
  const source = call && ownerOf(calleeOf(call));
  const binding: Binding = source ? { kind: 'part', node: source } : { kind: 'parameter' };
  return namesIn(field(fn, 'parameters') ?? field(fn, 'parameter')).map((name) => [name, binding]);
}

function namesIn(pattern: SyntaxNode | undefined): string[] {
  const isNoName = ({ field }: SyntaxNode) => field === 'type' || field === 'right';
  const isDefault = (node: SyntaxNode) => node.field === 'value' && node.parent?.type !== 'pair_pattern';
  const isSkipped = (node: SyntaxNode) => isNoName(node) || isDefault(node);
  return nodesIn(pattern, isSkipped).flatMap((node) => (isPatternName(node) && !isSkipped(node) ? [node.text] : []));
}

function declaredBy(node: SyntaxNode): Bound[] {
  const [name, left, right] = [field(node, 'name'), field(node, 'left'), field(node, 'right')];
  if (isDefinition(node) && name) return [[name.text, { kind: 'value', node, keys: [] }]];
  if (isLoop(node) && right) return namesIn(left).map((each) => [each, { kind: 'part', node: right }]);
  switch (node.type) {
    case 'variable_declarator':
    case 'named_expression':
      return destructure(name, field(node, 'value'));
    case 'assignment':
      return destructure(left, right);
    case 'augmented_assignment':
      return left && right ? [[left.text, { kind: 'part', node: right }]] : [];
    case 'as_pattern':
      return destructure(partsOf(field(node, 'alias'))[0], partsOf(node)[0]);
    case 'import_statement':
    case 'import_from_statement':
      return field(node, 'source') ? javascriptImports(node) : pythonImports(node);
    default:
      return [];
  }
}

function membersSetBy(node: SyntaxNode): Bound[] {
  const [left, right] = [field(node, 'left'), field(node, 'right')];
  if (isAssignment(node) && left && right && isOwnMember(left))
    return [[left.text, { kind: 'value', node: right, keys: [] }]];
  const isMethod = node.type === 'function_definition' && node.parent?.parent?.type === 'class_definition';
  return isMethod ? [[`self.${field(node, 'name')?.text}`, { kind: 'value', node, keys: [] }]] : [];
}

function destructure(pattern: SyntaxNode | undefined, node: SyntaxNode | undefined, keys: SyntaxNode[] = []): Bound[] {
  if (!pattern || ownerOf(pattern)) return [];
  if (!node) return namesIn(pattern).map((name) => [name, { kind: 'parameter' }]);
  const key = field(pattern, 'key');
  switch (pattern.type) {
    case 'identifier':
      return [[pattern.text, { kind: 'value', node, keys }]];
    case 'shorthand_property_identifier_pattern':
      return [[pattern.text, { kind: 'value', node, keys: [...keys, pattern] }]];
    case 'object_pattern':
      return partsOf(pattern).flatMap((part) => destructure(part, node, keys));
    case 'pair_pattern':
      return destructure(field(pattern, 'value'), node, key ? [...keys, key] : keys);
    case 'object_assignment_pattern':
    case 'assignment_pattern':
      return destructure(field(pattern, 'left'), node, keys);
    default:
      return namesIn(pattern).map((name) => [name, { kind: 'part', node }]);
  }
}

/** A module's name as the first part of a dotted name: a path keeps its slashes and loses its dots. */
export function moduleName(specifier: string): string {
  return specifier
    .replace(/^node:/, '')
    .replace(/^assert\/strict$/, 'assert')
    .replaceAll('.', '~');
}

function javascriptImports(statement: SyntaxNode): Bound[] {
  const module = moduleName(field(statement, 'source')?.text.slice(1, -1) ?? '');
  return nodesIn(statement).flatMap((node): Bound[] => {
    if (node.type === 'identifier' && node.parent?.type !== 'import_specifier')
      return [[node.text, { kind: 'import', name: module }]];
    const name = node.type === 'import_specifier' ? field(node, 'name')?.text : undefined;
    return name ? [[field(node, 'alias')?.text ?? name, { kind: 'import', name: `${module}.${name}` }]] : [];
  });
}

function pythonImports(statement: SyntaxNode): Bound[] {
  const from = field(statement, 'module_name')?.text.replace(/^\.+/, '~/');
  return statement.children
    .filter((child) => child.field === 'name')
    .map((imported) => {
      const [name, alias] = [(field(imported, 'name') ?? imported).text, field(imported, 'alias')?.text];
      const [head = name] = name.split('.');
      return [alias ?? head, { kind: 'import', name: from ? `${from}.${name}` : alias ? name : head }];
    });
}

/** The nodes of an expression, and of whatever in its file the names in it stand for. */
export function reachedFrom(start: SyntaxNode, isFollowed: (node: SyntaxNode) => boolean = () => true): SyntaxNode[] {
  const reached = new Set(nodesIn(start));
  for (const node of reached) {
    if (!isVariable(node) && !isOwnMember(node)) continue;
    for (const binding of bindingsOf(node)) {
      if (!('node' in binding) || reached.has(binding.node) || !isFollowed(binding.node)) continue;
      for (const inner of nodesIn(binding.node)) reached.add(inner);
    }
  }
  return [...reached];
}

/** Python's grammar also calls the `b` of `a.b` and of `f(b=1)` an identifier. */
export function isVariable(node: SyntaxNode): boolean {
  return isName(node) && node.field !== 'attribute' && node.field !== 'name';
}
