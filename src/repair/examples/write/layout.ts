import { nodesIn, ofType, type SyntaxNode } from '../../../syntax/node.js';
import { applyEdit, parse, type TextEdit } from '../../../syntax/parse.js';
import { isString, isWellFormed } from '../code.js';

/** Stands for a line break inside a string until the test is laid out, so that the string is not indented too. */
const KEPT_BREAK = '\0';
const takesSemicolon = ofType(
  ...['expression_statement', 'lexical_declaration', 'variable_declaration'],
  ...['import_statement', 'return_statement', 'throw_statement'],
);

/** How a repository's files look. */
export interface Habits {
  indent: string;
  quote: string;
  hasSemicolons: boolean;
}

export function habitsIn(text: string, usual: Habits): Habits {
  const times = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  const singles = times(/(?<![\w'])'[^'"\n]*'/g) - times(/(?<!")"[^'"\n]+"/g);
  return {
    indent: /[:{]\r?\n(?:\r?\n)*(\t| {2,4})\S/.exec(text)?.[1] ?? usual.indent,
    quote: singles === 0 ? usual.quote : singles > 0 ? "'" : '"',
    hasSemicolons: usual.hasSemicolons && times(/;\r?$/gm) >= times(/[)'"]\r?$/gm),
  };
}

/** A node's text, ready to be put at any depth. */
export function portable(node: SyntaxNode): string {
  let { text } = node;
  for (const { start, end, text: literal } of nodesIn(node).filter(isString)) {
    text = applyEdit(text, {
      start: start - node.start,
      end: end - node.start,
      to: literal.replaceAll('\n', KEPT_BREAK),
    });
  }
  let root = node;
  while (root.parent) root = root.parent;
  const margin =
    /^[ \t]*/.exec(
      root.text
        .slice(0, node.start - root.start)
        .split('\n')
        .at(-1) ?? '',
    )?.[0] ?? '';
  return text.replaceAll(`\n${margin}`, '\n');
}

export function indented(lines: string[], { indent }: Habits): string[] {
  return lines.flatMap((line) => line.split('\n')).map((line) => (line ? indent + line : line));
}

/** Gives code the repository's quotes and semicolons. Nothing if it is not well formed in the language of `path`. */
export async function polished(code: string, path: string, habits: Habits): Promise<string | undefined> {
  const text = code.replaceAll(KEPT_BREAK, '\n');
  const file = await parse(path, Buffer.from(text));
  if (!file || !isWellFormed(file.root)) return undefined;
  const isJavaScript = file.language.family === 'javascript';
  const edits = nodesIn(file.root, isString).flatMap((node) => [
    ...requoted(node, habits),
    ...(isJavaScript && takesSemicolon(node) ? ended(node, text, habits) : []),
  ]);
  return edits.sort((a, b) => b.start - a.start).reduce(applyEdit, text);
}

function requoted({ type, text, start, end }: SyntaxNode, { quote }: Habits): TextEdit[] {
  return type === 'string' && /^(['"])[^'"]*\1$/.test(text)
    ? [{ start, end, to: quote + text.slice(1, -1) + quote }]
    : [];
}

function ended({ text, end, parent }: SyntaxNode, source: string, { hasSemicolons }: Habits): TextEdit[] {
  if (parent?.type === 'for_statement' || text.endsWith(';') === hasSemicolons) return [];
  if (hasSemicolons) return [{ start: end, end, to: ';' }];
  const isNeedless = /^\n\s*(?![\s([`+\-/])/.test(source.slice(end));
  return isNeedless ? [{ start: end - 1, end, to: '' }] : [];
}
