import { ancestorsOf, field, nodesIn, ofType, type SyntaxNode } from '../../../syntax/node.js';
import {
  argumentsOf,
  calledName,
  functionAround,
  functionName,
  isCall,
  isFunction,
  isList,
  isMember,
  isNumber,
  isString,
  isTable,
  keyOf,
  ownerOf,
} from '../../../syntax/shapes.js';
import { ARITHMETICAL, isAssigned, isIterated, isLoop, isOwner, isPosition, isUpdate, operatorOf } from './places.js';

/** Guessed from how a variable is used. A wrong guess only puts an edit later. */
export type Sort = 'number' | 'collection' | 'unknown';

export interface Variable {
  name: string;
  sort: Sort;
}

/** In a long function, the variables that were bound last. */
const MAX_VARIABLES = 14;
const MEASURES = /^(len|sum|sorted|enumerate|reversed|zip|strlen)$/;
const OF_COLLECTIONS =
  /^(length|size|append|appendleft|push|push_back|add|pop|extend|insert|items|slice|map|begin|empty)$/;
const COUNTS = /^(len|size|int|abs|round|floor|ceil|range|count|index|indexOf)$/;
const isComprehension = (node: SyntaxNode) => /comprehension|generator_expression/.test(node.type);

/** The names that an edit may use: a wrong name is nearly always mended by one that is close by. */
export class Names {
  private readonly scopes = new Map<SyntaxNode, { bound: SyntaxNode[]; sorts: Map<string, Sort> }>();
  private readonly variables = new Map<SyntaxNode, Variable[]>();
  /** The file's own. */
  readonly functions: readonly string[];
  readonly literals: readonly SyntaxNode[];

  /** Members and methods are shared, since objects travel between files. */
  static amongFiles(roots: readonly SyntaxNode[]): (root: SyntaxNode) => Names {
    const accesses = roots.flatMap((root) => nodesIn(root).filter(isMember));
    const keysOf = (nodes: SyntaxNode[]) => new Set(nodes.flatMap((node) => keyOf(node)?.text ?? []));
    const members = keysOf(accesses.filter((node) => node.field !== 'function'));
    const methods = keysOf(accesses.filter((node) => node.field === 'function'));
    return (root) => new Names(root, members, methods);
  }

  private constructor(
    private readonly root: SyntaxNode,
    readonly members: ReadonlySet<string>,
    readonly methods: ReadonlySet<string>,
  ) {
    const own = nodesIn(root);
    this.functions = [...new Set(own.filter(isFunction).map(functionName))].filter(Boolean);
    this.literals = own.filter((node) => node.isNamed && (isNumber(node) || isString(node)));
  }

  /** The variables that have a value at this place, the most recently bound first. */
  variablesAt(node: SyntaxNode): Variable[] {
    const variables = this.variables.get(node) ?? this.variablesFrom(node, node.start);
    this.variables.set(node, variables);
    return variables;
  }

  variablesAfter(node: SyntaxNode): Variable[] {
    return this.variablesFrom(node, node.end);
  }

  private variablesFrom(node: SyntaxNode, offset: number): Variable[] {
    const functions = ancestorsOf(node).filter(isFunction);
    const found = [...functions, this.root].flatMap((scope) => {
      const { bound, sorts } = this.scopeOf(scope);
      const isOuter = scope !== (functions[0] ?? this.root);
      const visible = bound.filter((name) => isOuter || isVisible(name, offset));
      return visible.toReversed().map(({ text }) => ({ name: text, sort: sorts.get(text) ?? 'unknown' }));
    });
    const isFirst = ({ name }: Variable, index: number) => found.findIndex((other) => other.name === name) === index;
    return found
      .slice(0, 10 * MAX_VARIABLES)
      .filter(isFirst)
      .slice(0, MAX_VARIABLES);
  }

  sortOf(node: SyntaxNode): Sort {
    if (node.type !== 'identifier') return sortOfValue(node) ?? sortByUse(node) ?? 'unknown';
    return this.variablesAt(node).find(({ name }) => name === node.text)?.sort ?? 'unknown';
  }

  private scopeOf(scope: SyntaxNode) {
    const known = this.scopes.get(scope);
    if (known) return known;
    const names = nodesIn(scope, scope === this.root ? isFunction : undefined).filter(isVariableName);
    const isOwn = (name: SyntaxNode) => (functionAround(name) ?? this.root) === scope;
    const bound = names.filter((name) => isBound(name) && isOwn(name) && !/^(self|cls|_)$/.test(name.text));
    const sorts = new Map<string, Sort>();
    for (const name of names) {
      const sort = sortByUse(name);
      if (sort && sorts.get(name.text) !== 'collection') sorts.set(name.text, sort);
    }
    this.scopes.set(scope, { bound, sorts });
    return { bound, sorts };
  }
}

const isVariableName = ofType('identifier', 'shorthand_property_identifier_pattern');

function isBound({ field: role, parent, type }: SyntaxNode): boolean {
  if (!parent || role === 'value' || role === 'right' || role === 'size') return false;
  if (type !== 'identifier' || /pattern|parameter|reference_declarator/.test(parent.type)) return true;
  if (role === 'declarator') return parent.type !== 'function_declarator';
  if (role === 'name') return ofType('variable_declarator', 'named_expression')(parent);
  return role === 'parameter' || (role === 'left' && /^(assignment|for_)/.test(parent.type));
}

function isVisible(name: SyntaxNode, offset: number): boolean {
  const ancestors = ancestorsOf(name);
  const isInside = ({ start, end }: SyntaxNode) => start <= offset && offset <= end;
  const comprehension = ancestors.find(isComprehension);
  if (comprehension) return isInside(comprehension);
  const declaration = ancestors.find(ofType('lexical_declaration', 'declaration'));
  if (declaration?.parent && !isInside(declaration.parent)) return false;
  const loop = ancestors.slice(0, 3).find(isLoop);
  if (loop && name.start < (field(loop, 'body')?.start ?? 0))
    return isInside(field(loop, 'body') ?? loop) || (declaration !== undefined && declaration.end <= offset);
  const binding = ancestors.slice(0, 2).find(ofType('assignment', 'variable_declarator', 'init_declarator'));
  return (binding ?? name).end <= offset;
}

function sortByUse(node: SyntaxNode): Sort | undefined {
  const { parent } = node;
  if (!parent) return undefined;
  if (isIterated(node) || (isOwner(node) && (!isMember(parent) || OF_COLLECTIONS.test(keyOf(parent)?.text ?? ''))))
    return 'collection';
  const call = parent.parent;
  if (call && isCall(call) && MEASURES.test(calledName(call)) && argumentsOf(call)[0] === node) return 'collection';
  const value = parent.children.find((sibling) => sibling !== node && (isAssigned(sibling) || isIterated(sibling)));
  if (value && isIterated(value)) return calledName(value) === 'range' ? 'number' : undefined;
  if (value) return sortOfValue(value);
  const isCounted = /^([-/%<>]|[<>]=|\/\/|\*\*)$/.test(operatorOf(parent)) || isPosition(node) || isUpdate(parent);
  const isBesideNumber = operatorOf(parent) !== '' && parent.children.some(isNumber);
  return isCounted || isBesideNumber ? 'number' : undefined;
}

function sortOfValue(node: SyntaxNode): Sort | undefined {
  const isSlice = ownerOf(node) !== undefined && keyOf(node)?.type === 'slice';
  const isMade = /^(set|list|dict|deque|Set|Map|Array|split|sorted)$/.test(calledName(node));
  if (isList(node) || isTable(node) || isString(node) || isComprehension(node) || isSlice || isMade)
    return 'collection';
  const operator = operatorOf(node);
  if (operator === '+' || operator === '*') {
    const sorts = node.children.slice(-3).map((part) => (operatorOf(part) ? undefined : sortOfValue(part)));
    return sorts.includes('collection') ? 'collection' : sorts.find(Boolean);
  }
  const isCount = COUNTS.test(calledName(node)) || (isMember(node) && keyOf(node)?.text === 'length');
  return isNumber(node) || ARITHMETICAL.test(operator) || isCount ? 'number' : undefined;
}

/** How well a value of one sort may stand where another is wanted. */
export function fit(wanted: Sort, found: Sort): number {
  if (wanted === 'unknown' || found === 'unknown') return wanted === found ? 0.8 : 0.6;
  return wanted === found ? 1 : 0.15;
}

/** From 0 to 1: the share of their words that two names have in common. */
export function likeness(a: string, b: string): number {
  const [first = [], second = []] = [a, b].map((name) => name.split(/_|(?=[A-Z\d])/).map((word) => word.toLowerCase()));
  return first.filter((word) => second.includes(word)).length / Math.max(first.length, second.length);
}
