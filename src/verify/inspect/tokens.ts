import { ancestorsOf, nodesIn, ofType, partsOf, type SyntaxNode } from '../../syntax/node.js';
import type { ParsedFile } from '../../syntax/parse.js';
import { isDocstring } from '../../syntax/shapes.js';
import type { Range } from './line-changes.js';

/** A piece of a file, spelt the same however the file is laid out. */
export interface Token {
  text: string;
  isProse: boolean;
  line: number;
  endLine: number;
}

const isWhole = ofType('string', 'template_string', 'regex', 'comment');
const holdsStatements = ofType('program', 'module', 'block', 'statement_block');
/** `(1,)` is not `(1)`, nor is `a[1,]` `a[1]`. */
const needsItsOnlyComma = ofType('tuple', 'tuple_pattern', 'expression_list', 'pattern_list', 'subscript');

export function tokensOf({ root, language }: ParsedFile): Token[] {
  return nodesIn(root, (node) => isWhole(node) || isDocstring(node)).flatMap((node) => {
    const { line, endLine, text } = node;
    if ((node.type === 'comment' && !text.startsWith('#!')) || isDocstring(node)) {
      return [{ text: text.replace(/\s+/g, ' ').trim(), isProse: true, line, endLine }];
    }
    const tokens: Token[] = [];
    // Indentation and line breaks matter only in where they make a statement start.
    if (node.isNamed && (holdsStatements(node.parent) || node.type.endsWith('_clause'))) {
      const depth = language.family === 'python' ? ancestorsOf(node).length : 0;
      tokens.push({ text: `\n${depth}`, isProse: false, line, endLine: line });
    }
    const isLeaf = isWhole(node) || (node.children.length === 0 && node !== root);
    if (isLeaf && !isOptional(node)) tokens.push({ text: spellingOf(node), isProse: false, line, endLine });
    return tokens;
  });
}

/** Those with any part on these lines. */
export function tokensOn(tokens: readonly Token[], { start, end }: Range): Token[] {
  return tokens.filter(({ line, endLine }) => line <= end && endLine > start);
}

function isOptional(node: SyntaxNode): boolean {
  const { parent, type } = node;
  if (type === ';') return parent?.children.at(-1) === node && parent.type !== 'empty_statement';
  if (type !== ',' || !parent) return type === 'line_continuation';
  const siblings = parent.children.filter((child) => child.type !== 'comment');
  const isTrailing = siblings.at(-2) === node && /^[)\]}]$/.test(siblings.at(-1)?.type ?? '');
  const isOnly = siblings.find((child) => child.type === ',') === node;
  return isTrailing && siblings.at(-3)?.isNamed === true && !(needsItsOnlyComma(parent) && isOnly);
}

function spellingOf(node: SyntaxNode): string {
  if (node.type !== 'string') return node.text;
  const [, prefix = '', , content = ''] = /^(\w*)('''|"""|'|")(.*)\2$/s.exec(node.text) ?? [];
  const isRaw = /r/i.test(prefix) || partsOf(node).some(({ type }) => type === 'interpolation');
  return `${prefix.toLowerCase()}"${isRaw ? content : content.replace(/\\(['"])|(\\.)/gs, '$1$2')}"`;
}
