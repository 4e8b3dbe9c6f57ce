import { isBinary } from '../../core/text.js';
import { nodesIn, type SyntaxNode } from '../../syntax/node.js';
import { parse } from '../../syntax/parse.js';

export interface Token {
  text: string;
  /** A `sign` is an operator, a keyword or punctuation. */
  kind: 'name' | 'literal' | 'sign';
  line: number;
}

const LEXEME =
  /\/\*.*?(?:\*\/|$)|(?<!\S)(?:\/\/|#(?!\S))[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d+\.\d+|[\p{L}\p{N}_]+|[=!]==?|->|&&|\|\||(?:<<|>>|[-+*/%&|^<>])=?|\S/gsu;
const COMMENT = /^(\/[*/]|#.)/s;
const LITERAL = /^(["'`\d]|(true|false|null|nil|none|nullptr|undefined)$)/i;
/** For files with no grammar: the words that most languages reserve. */
const KEYWORD = /^(if|elif|else|unless|then|while|for|in|return|and|or|not|is|break|continue|throw|new)$/;

const isComment = ({ type }: SyntaxNode) => type.endsWith('comment');
/** A string is one token, unless it has code in it. */
const isPlainString = ({ type, children }: SyntaxNode) =>
  /^(template_)?string$|(string|char|character)_literal$/.test(type) &&
  !children.some((child) => /interpolation|substitution/.test(child.type));

/** A file's code, without comments or layout: from its syntax tree if there is a grammar for it. */
export async function tokensOf(path: string, bytes: Buffer): Promise<Token[]> {
  const parsed = await parse(path, bytes);
  if (!parsed) return isBinary(bytes) ? [] : scan(bytes.toString(), 1);
  const isWhole = (node: SyntaxNode) => isComment(node) || isPlainString(node);
  return nodesIn(parsed.root, isWhole).flatMap((node): Token[] => {
    const { text, line } = node;
    if (isComment(node) || !text.trim()) return [];
    if (isPlainString(node)) return [{ text, kind: 'literal', line }];
    // The grammar of C leaves the body of a macro as text.
    if (node.type === 'preproc_arg') return scan(text, line);
    if (node.children.length > 0) return [];
    if (LITERAL.test(text) || /content|fragment/.test(node.type)) return [{ text, kind: 'literal', line }];
    return [
      { text, kind: /identifier|^(name|constant|this|self)$|_variable$/.test(node.type) ? 'name' : 'sign', line },
    ];
  });
}

function scan(source: string, firstLine: number): Token[] {
  const tokens: Token[] = [];
  let [line, counted] = [firstLine, 0];
  for (const { 0: text, index } of source.matchAll(LEXEME)) {
    for (; counted < index; counted++) if (source[counted] === '\n') line++;
    if (COMMENT.test(text)) continue;
    const isName = /^[\p{L}_]/u.test(text) && !KEYWORD.test(text);
    tokens.push({ text, kind: LITERAL.test(text) ? 'literal' : isName ? 'name' : 'sign', line });
  }
  return tokens;
}

export const spell = (tokens: readonly Token[]) => tokens.map(({ text }) => text).join(' ');

/** One character a token, for patterns: `n` is a name, `l` a literal, `k` a keyword and `o` a longer operator. */
export function shapeOf(tokens: readonly Token[]): string {
  const letterOf = ({ text, kind }: Token) => {
    if (kind !== 'sign') return kind[0];
    if (/^(->|\?\.|&\.|::)$/.test(text)) return '.';
    return /^\w/.test(text) ? 'k' : text.length > 1 ? 'o' : text;
  };
  return tokens.map(letterOf).join('');
}

export const opens = ({ text }: Token) => /^[([{]$/.test(text);
export const closes = ({ text }: Token) => /^[)\]}]$/.test(text);

/** Every bracket that is opened is closed, and no other. */
export function isBalanced(tokens: readonly Token[]): boolean {
  let depth = 0;
  for (const token of tokens) {
    depth += Number(opens(token)) - Number(closes(token));
    if (depth < 0) return false;
  }
  return depth === 0;
}
