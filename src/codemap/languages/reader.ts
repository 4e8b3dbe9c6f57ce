import type { Node } from 'web-tree-sitter';
import type { CodeSymbol } from '../../core/code-map.js';
import type { Layout } from '../layout.js';

export interface Definition {
  name: string | undefined;
  /** A `scope` is no symbol, but gives its name to what is in it, as Rust's `impl` does. */
  kind: CodeSymbol['kind'] | 'scope';
  /** Where the syntax names it, as a Go receiver does; otherwise it is what lies around the definition. */
  parent?: string;
}

/** `isUnindented` is about the line on which the node starts. It is far cheaper to know than the node's ancestors. */
export type Define = (node: Node, isUnindented: boolean) => Definition | undefined;

export interface Importer {
  path: string;
  /** Empty unless the reader `needsMentions`. */
  mentions: ReadonlySet<string>;
}

/** How the map reads one family of languages. Its tables are by the type of a node. */
export interface Reader {
  definitions: Record<string, Define>;
  /** What a node imports, in a form that depends on nothing but the file's content. */
  imports: Record<string, (node: Node) => string[]>;
  /** The repository's files that an import stands for. */
  resolve(imported: string, importer: Importer, layout: Layout): string[];
  /** An import brings a whole package, so the capitalised names in the file must tell which part is used. */
  needsMentions?: boolean;
  /** Rewrites what the grammar cannot see into. No line may move. */
  simplify?(text: string): string;
}

export const textOf = (node: Node | null | undefined, field: string) => node?.childForFieldName(field)?.text;

export const named =
  (kind: Definition['kind']): Define =>
  (node) => ({ name: textOf(node, 'name'), kind });

export const atTopLevel =
  (define: Define): Define =>
  (node, isUnindented) =>
    isUnindented ? define(node, isUnindented) : undefined;

/** The content of a plain string literal, as a list of one. */
export function literal(text: string | undefined): string[] {
  return /^(['"`])([^'"`$#\n]+)\1$/.exec(text ?? '')?.slice(2) ?? [];
}

/** `a::{b, c::{d as e}}` gives `a::b` and `a::c::d`. */
export function expandGroups(text: string): string[] {
  const paths: string[] = [];
  const prefixes = [''];
  for (const [, name = '', end] of text.replace(/\sas\s+\w+|\/\/.*|\s/g, '').matchAll(/([^{},]*)([{},]|$)/g)) {
    if (end === '{') prefixes.push(`${prefixes.at(-1)}${name}`);
    else if (name) paths.push(`${prefixes.at(-1)}${name}`);
    if (end === '}') prefixes.pop();
  }
  return paths;
}

/** `a/b/c`, `a/b`, `a`: a name's last parts may be things inside a file. */
export function shortenings(parts: readonly string[]): string[] {
  return parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join('/'));
}
