import { oneLine } from '../core/text.js';
import { linesAt, type Reading } from './tools/tree.js';

const MAX_QUOTE_LENGTH = 100;
const MAX_PATH_LENGTH = 400;
/** `:12`, `:12-20` or `#L12-L20`, straight after a name. */
const LINES = /(?<=[\p{L}\p{N}_\])])(?::|#L)(\d+)(?:[-–]L?(\d+))?/gu;
const LOOKS_LIKE_A_FILE = /(?<![\p{L}\p{N}_./:@-])[\p{L}\p{N}_./@-]*\.[a-z]\w{0,9}$/u;

export interface Reference {
  path: string;
  line: number;
  endLine: number;
  /** The first of those lines, as the file has it. */
  text: string;
}

/** `null` unless the file has these lines. */
export async function referenceTo(path: string, line: number, endLine: number, reading: Reading) {
  const lines = (await linesAt(path, reading)) ?? [];
  if (line < 1 || endLine < line || endLine > lines.length) return null;
  return { path, line, endLine, text: oneLine(lines[line - 1] ?? '', MAX_QUOTE_LENGTH) } satisfies Reference;
}

export const placeOf = ({ path, line, endLine }: Omit<Reference, 'text'>) =>
  `${path}:${line}${endLine === line ? '' : `-${endLine}`}`;

/** Looks up each `path:line` of a text. In the text that it gives back, those that do not exist are marked. */
export async function checkReferences(text: string, reading: Reading) {
  const found = new Map<string, Reference>();
  const missing = new Set<string>();
  let marked = '';
  let copied = 0;
  for (const { 0: whole, 1: first, 2: last = first, index } of text.matchAll(LINES)) {
    const path = pathAtEndOf(text.slice(Math.max(0, index - MAX_PATH_LENGTH), index), reading);
    if (!path) continue;
    const [line, endLine] = [Number(first), Number(last)];
    const place = placeOf({ path, line, endLine });
    const reference = await referenceTo(path, line, endLine, reading);
    if (reference) {
      found.set(place, reference);
      continue;
    }
    missing.add(place);
    marked += `${text.slice(copied, index + whole.length)} [no such place]`;
    copied = index + whole.length;
  }
  return { text: marked + text.slice(copied), references: [...found.values()], missing: [...missing] };
}

/** A path of the tree may hold spaces and brackets, so the longest one that ends here is sought first. */
function pathAtEndOf(before: string, { tree }: Reading): string | undefined {
  const starts = [...before.matchAll(/(?<=^|[\s`'"([*,;])(?:\.\/)?/g)].map((match) => match.index + match[0].length);
  const known = starts.map((start) => before.slice(start)).find((path) => tree.entries.has(path));
  return known ?? LOOKS_LIKE_A_FILE.exec(before)?.[0];
}
