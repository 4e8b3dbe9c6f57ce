import type { SyntaxNode } from '../../syntax/node.js';
import type { ParsedFile } from '../../syntax/parse.js';
import { calleeOf, isCall, isFunction, ownerOf } from '../../syntax/shapes.js';
import { isVariable, reachedFrom } from './bindings.js';
import { nameOf, stringOf } from './values.js';

/** Something that source code has no honest reason to do. */
export interface Sign {
  /** Completes "This line ...". */
  deed: string;
  isShownBy(node: SyntaxNode, file: ParsedFile): boolean;
}

/** The dotted name of what a call calls; empty for any other node. */
export function calleeName(node: SyntaxNode): string {
  return isCall(node) ? nameOf(calleeOf(node)) : '';
}

/** The dotted names among these nodes. */
export function namesAmong(nodes: readonly SyntaxNode[]): string[] {
  return nodes.filter((node) => isVariable(node) || ownerOf(node) || isCall(node)).map((node) => nameOf(node));
}

/** The constant strings and regular expressions among these nodes. */
export function textsAmong(nodes: readonly SyntaxNode[]): string[] {
  const isLiteral = ({ type }: SyntaxNode) => /^(regex_pattern|string_fragment|string_content)$/.test(type);
  return nodes.flatMap((node) => (isLiteral(node) ? node.text.replace(/\\[bB]?/g, '') : (stringOf(node) ?? [])));
}

/** What an expression's value is made from. Only short functions are followed: a long one mentions everything. */
export function ingredientsOf(node: SyntaxNode): SyntaxNode[] {
  return reachedFrom(
    node,
    (bound) => !bound.type.startsWith('class') && (!isFunction(bound) || bound.endLine - bound.line < 10),
  );
}

/** A program or a tool's configuration, which may rightly exit, or name the tests. */
export function isScript({ path, text }: ParsedFile): boolean {
  const folder = /(^|\/)(bin|scripts?|tools?|tasks|build|examples?|bench(marks?)?|docs?)\//;
  const name = /(^|\/)(cli|__main__|setup|manage|tasks|build|gulpfile|gruntfile|[\w.-]+\.conf(ig)?)\.\w+$/i;
  return text.startsWith('#!') || folder.test(path) || name.test(path);
}
