import { field, ofType, partsOf, type SyntaxNode } from '../../syntax/node.js';
import {
  argumentsOf,
  calledName,
  calleeOf,
  isCall,
  isList,
  isMember,
  isName,
  isNumber,
  isString,
  isSubscript,
  isTable,
  keyOf,
  operationOf,
  ownerOf,
  unwrap,
} from '../../syntax/shapes.js';
import { bindingsOf, moduleName } from './bindings.js';

/** A constant of either language. Tuples and sets are arrays; `None` and `undefined` are `null`. */
export type Value = string | number | boolean | null | Value[] | { [key: string]: Value };

/** Names can be bound in a circle, and a few lines can double a string until memory runs out. */
const MAX_DEPTH = 12;
const MAX_TEXT_LENGTH = 10_000;

const KEYWORDS = new Map<string, Value>(
  Object.entries({ true: true, false: false, null: null, none: null, undefined: null }),
);
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '' };
const isListPattern = ofType('list_pattern', 'tuple_pattern');
const isHolder = ofType('computed_property_name', 'template_substitution', 'interpolation', 'case_pattern');
const constants = new WeakMap<SyntaxNode, Value | undefined>();

/** The calls that are worked out, by name: each gets the value that it is called on, and its arguments. */
const FOLDS = new Map<string, (owner: Value | undefined, args: Value[]) => Value | undefined>();
const fold = (names: string, work: (owner: Value | undefined, args: Value[]) => Value | undefined) => {
  for (const name of names.split(' ')) FOLDS.set(name, work);
};
fold('join', (owner, [arg = ',']) =>
  Array.isArray(owner)
    ? owner.join(String(arg))
    : typeof owner === 'string' && Array.isArray(arg)
      ? arg.join(owner)
      : undefined,
);
fold('concat', (owner, args) => (typeof owner === 'string' ? owner + args.join('') : undefined));
fold('split', (owner, [arg]) => (typeof owner === 'string' ? owner.split(String(arg ?? ' ')) : undefined));
fold('reverse', (owner) => (Array.isArray(owner) ? owner.toReversed() : undefined));
fold('toUpperCase upper', (owner) => (typeof owner === 'string' ? owner.toUpperCase() : undefined));
fold('toLowerCase lower', (owner) => (typeof owner === 'string' ? owner.toLowerCase() : undefined));
fold('fromCharCode chr', (_, args) => String.fromCharCode(...args.map(Number)));
fold('atob b64decode', (_, [arg]) => Buffer.from(String(arg), 'base64').toString());
fold('from', (_, [arg, encoding]) =>
  encoding === 'base64' || encoding === 'hex' ? Buffer.from(String(arg), encoding).toString() : arg,
);
fold('toString decode', (owner) => (typeof owner === 'string' ? owner : undefined));
fold('Date date datetime time Fraction complex', (_, args) => (args.length > 1 ? args : args[0]));
fold('stringify dumps', (_, [arg]) => JSON.stringify(arg));
fold('freeze Set Map frozenset set tuple list Decimal approx', (_, [arg]) => arg);

/** What an expression always comes to, through names that are bound once, joined strings and the like. */
export function constantOf(expression: SyntaxNode | undefined, depth = 0): Value | undefined {
  if (!expression || depth > MAX_DEPTH) return undefined;
  if (constants.has(expression)) return constants.get(expression);
  constants.set(expression, undefined);
  const value = evaluate(unwrap(expression), (node) => constantOf(node, depth + 1));
  const kept = JSON.stringify(value ?? null).length > MAX_TEXT_LENGTH ? undefined : value;
  constants.set(expression, kept);
  return kept;
}

export function stringOf(node: SyntaxNode | undefined): string | undefined {
  const value = constantOf(node);
  return typeof value === 'string' ? value : undefined;
}

/** The key of a pair or a pattern, where JavaScript takes a bare word for a string. */
export function keyValueOf(key: SyntaxNode | undefined): Value | undefined {
  return key?.type.includes('property_identifier') ? key.text : constantOf(key);
}

type Evaluate = (node: SyntaxNode | undefined) => Value | undefined;

function evaluate(node: SyntaxNode, inner: Evaluate): Value | undefined {
  const parts = partsOf(node);
  const all = (nodes: SyntaxNode[]) => {
    const values = nodes.map(inner);
    return values.every((value) => value !== undefined) ? values : undefined;
  };
  if (KEYWORDS.has(node.type)) return KEYWORDS.get(node.type);
  if (isNumber(node)) return Number(node.text.replace(/_|n$/g, ''));
  if (isString(node)) return textOf(node, inner);
  if (node.type === 'concatenated_string') return all(parts)?.join('');
  if (isList(node) || isListPattern(node)) return all(parts);
  if (/^(unary_|case_pattern)/.test(node.type) && /^-\s*\d/.test(node.text)) return -Number(inner(parts[0]));
  if (isHolder(node)) return inner(parts[0]);
  if (isTable(node)) {
    const values = all(parts.map((pair) => field(pair, 'value') ?? pair));
    return (
      values &&
      Object.fromEntries(values.map((value, at) => [String(keyValueOf(field(parts[at], 'key') ?? parts[at])), value]))
    );
  }
  if (isName(node)) {
    const [binding, another] = bindingsOf(node);
    return binding?.kind === 'value' && binding.keys.length === 0 && !another ? inner(binding.node) : undefined;
  }
  if (isCall(node)) {
    const work = FOLDS.get(calledName(node));
    const args = work && all(argumentsOf(node));
    return args && work(inner(ownerOf(calleeOf(node))), args);
  }
  const operation = operationOf(node);
  return operation && calculate(inner(operation.left), operation.operator, inner(operation.right));
}

function calculate(left: Value | undefined, operator: string, right: Value | undefined): Value | undefined {
  if (typeof left === 'number' && typeof right === 'number') {
    return { '+': left + right, '-': left - right, '*': left * right, '/': left / right }[operator];
  }
  return operator === '+' && typeof left === 'string' && typeof right === 'string' ? left + right : undefined;
}

function textOf(string: SyntaxNode, inner: Evaluate): string | undefined {
  const isRaw = /^\w?r/i.test(string.text.split(/['"`]/, 1)[0] ?? '');
  const pieces = partsOf(string)
    .filter(({ type }) => type !== 'string_start' && type !== 'string_end')
    .map((piece) => (isHolder(piece) ? inner(piece) : isRaw ? piece.text : decodeEscapes(piece.text)));
  return pieces.includes(undefined) ? undefined : pieces.join('');
}

function decodeEscapes(text: string): string {
  return text.replace(/\\(?:x([\da-f]{2})|u([\da-f]{4})|(.))/gis, (_, byte, unit, char) =>
    char ? (ESCAPES[char] ?? char) : String.fromCharCode(Number.parseInt(byte ?? unit, 16)),
  );
}

/**
 * The dotted name that an expression comes to, however it is spelt: `e['C' + 'I']` after `const { env: e } = process`
 * is `process.env.CI`. A part that cannot be known is `?`.
 */
export function nameOf(expression: SyntaxNode | undefined, depth = 0): string {
  if (!expression || depth > MAX_DEPTH) return '?';
  const name = spell(unwrap(expression), (node) => nameOf(node, depth + 1));
  return name.replace(/^(globalThis|global|window)\.(?=.)/, '').replace(/\.(__dict__|default)(?=\.|$)/, '');
}

function spell(node: SyntaxNode, inner: (node: SyntaxNode | undefined) => string): string {
  const keyed = (owner: string, key: Value | undefined) => `${owner}.${key ?? '?'}`;
  if (isMember(node)) return keyed(inner(ownerOf(node)), keyOf(node)?.text);
  if (isSubscript(node)) return keyed(inner(ownerOf(node)), constantOf(keyOf(node)));
  if (node.type === 'meta_property') return node.text;
  if (isName(node)) {
    const bindings = bindingsOf(node);
    const binding = bindings.find(({ kind }) => kind === 'import') ?? bindings.find(({ kind }) => kind === 'value');
    if (binding?.kind === 'import') return binding.name;
    if (binding?.kind === 'value') return binding.keys.map(keyValueOf).reduce<string>(keyed, inner(binding.node));
    return bindings.length > 0 ? '?' : node.text;
  }
  const operation = operationOf(node);
  if (operation && /^(\|\||\?\?|or)$/.test(operation.operator)) return inner(operation.left);
  if (!isCall(node)) return '?';

  const callee = calleeOf(node)?.type === 'import' ? 'require' : inner(calleeOf(node));
  const [first, second] = argumentsOf(node);
  if (/^(require|module\.createRequire\(\)|process\.getBuiltinModule)$/.test(callee))
    return moduleName(stringOf(first) ?? '?');
  if (/^(__import__|importlib\.import_module)$/.test(callee)) return stringOf(first) ?? '?';
  if (/^(getattr|hasattr|Reflect\.(get|has)|Object\.hasOwn)$/.test(callee))
    return keyed(inner(first), constantOf(second));
  if (callee === 'os.getenv') return keyed('os.environ', constantOf(first));
  if (/^(os\.environ|sys\.modules)\.get$/.test(callee))
    return keyed(callee.slice(0, -'.get'.length), constantOf(first));
  return callee === 'vars' ? inner(first) : `${callee}()`;
}
