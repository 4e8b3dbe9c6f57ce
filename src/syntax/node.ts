/** A node of a syntax tree. It is plain data, so it outlives the parser's own tree. */
export interface SyntaxNode {
  readonly type: string;
  /** Its role in its parent, such as `condition`. */
  readonly field: string | null;
  /** False for keywords and punctuation. */
  readonly isNamed: boolean;
  readonly text: string;
  /** Offsets into the file's text, in UTF-16 units. */
  readonly start: number;
  readonly end: number;
  /** Counted from 1. */
  readonly line: number;
  readonly endLine: number;
  readonly parent: SyntaxNode | undefined;
  readonly children: SyntaxNode[];
}

export function field(node: SyntaxNode | undefined, name: string): SyntaxNode | undefined {
  return node?.children.find((child) => child.field === name);
}

/** The children that are neither punctuation nor comments. */
export function partsOf(node: SyntaxNode | undefined): SyntaxNode[] {
  return node?.children.filter(({ isNamed, type }) => isNamed && type !== 'comment') ?? [];
}

/** The node and all below it, in reading order. It does not go below a node that `isClosed`, but for the first. */
export function nodesIn(root: SyntaxNode | undefined, isClosed?: (node: SyntaxNode) => boolean): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  const waiting = root ? [root] : [];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    found.push(node);
    if (node !== root && isClosed?.(node)) continue;
    for (const child of node.children.toReversed()) waiting.push(child);
  }
  return found;
}

/** Nearest first. */
export function ancestorsOf(node: SyntaxNode): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  for (let above = node.parent; above; above = above.parent) found.push(above);
  return found;
}

/** Makes a test for nodes of these types. */
export function ofType(...types: string[]): (node: SyntaxNode | undefined) => boolean {
  const wanted = new Set(types);
  return (node) => node !== undefined && wanted.has(node.type);
}
