import { posix } from 'node:path';
import { z } from 'zod';
import type { CodeMap } from '../../codemap/map.js';
import { fullName } from '../../core/code-map.js';
import { isWithin } from '../../core/paths.js';
import type { ReadableTree } from '../../core/ports/source.js';
import { count, isBinary, listSome, oneLine } from '../../core/text.js';
import { listPaths } from '../list-paths.js';
import { firstLines, linesOf, numbered } from './lines.js';
import { defineTool, Refusal } from './tool.js';

const MAX_PAGE_LENGTH = 16_000;
const MAX_FILE_BYTES = 2 ** 21;
const MAX_MATCHES = 100;
const MAX_MATCH_LENGTH = 200;
const MAX_NEIGHBOURS = 30;

/** Code that is only read. No path outside `tree.entries` is ever opened, and no link is followed. */
export interface Reading {
  tree: ReadableTree;
  map: CodeMap;
}

const pathInput = z.string().default('.').describe('A folder or file; the whole repository if left out.');
const normalize = (path: string) => posix.normalize(path).replace(/\/$/, '');

function pathsUnder(given: string, { tree }: Reading): string[] {
  const folder = normalize(given);
  const paths = [...tree.entries.keys()].filter((path) => ['.', ''].includes(folder) || isWithin(path, folder));
  if (paths.length === 0) throw new Refusal(`There are no files under ${given}.`);
  return paths;
}

/** `null` for what is not a text file of the tree, or is too large. */
export async function linesAt(path: string, { tree }: Reading): Promise<string[] | null> {
  const file = (tree.entries.get(path)?.size ?? Number.POSITIVE_INFINITY) <= MAX_FILE_BYTES && (await tree.read(path));
  return file && !isBinary(file.bytes) ? linesOf(file.bytes) : null;
}

const listFiles = defineTool(
  'list_files',
  'Lists the files under a folder. Large sub-folders are shown as one line.',
  z.object({ path: pathInput }),
  async ({ path }, reading: Reading) => {
    const paths = pathsUnder(path, reading);
    const prefix = `${normalize(path)}/`;
    return { text: listPaths(paths, paths[0]?.startsWith(prefix) ? prefix : '') };
  },
  { effect: 'looks' },
);

const readFile = defineTool(
  'read_file',
  'Shows a text file, or some of its lines, each as `number|text`.',
  z.object({ path: z.string(), start_line: z.int().min(1).default(1), end_line: z.int().min(1).optional() }),
  async ({ path, start_line: first, end_line }, reading: Reading) => {
    const lines = await linesAt(normalize(path), reading);
    if (!lines) throw new Refusal(`${path} is not a text file of the repository, or is larger than 2 MB.`);
    const page = firstLines(numbered(lines.slice(first - 1, end_line), first), MAX_PAGE_LENGTH);
    return { text: [...page, `[${page.length} of ${count(lines.length, 'line')}]`].join('\n') };
  },
  { effect: 'looks' },
);

/** It takes no regular expression: one from a model could run for ever, and here no sandbox would end it. */
const search = defineTool(
  'search',
  'Finds the lines that hold a text, in any letter case.',
  z.object({
    pattern: z.string().min(1).describe('Plain text, not a regular expression. `a|b` finds either.'),
    path: pathInput,
  }),
  async ({ pattern, path }, reading: Reading) => {
    const { tree, map } = reading;
    const texts = pattern.toLowerCase().split('|').filter(Boolean);
    const isWorthReading = (each: string) =>
      !map.omitted.has(each) && (tree.entries.get(each)?.size ?? 0) <= MAX_FILE_BYTES;
    const matches: string[] = [];
    for await (const file of tree.files(pathsUnder(path, reading).filter(isWorthReading))) {
      for (const [index, line] of isBinary(file.bytes) ? [] : linesOf(file.bytes).entries()) {
        if (!texts.some((text) => line.toLowerCase().includes(text))) continue;
        if (matches.length === MAX_MATCHES) return { text: `${matches.join('\n')}\n[... more: narrow the search]` };
        matches.push(`${file.path}:${index + 1}: ${oneLine(line, MAX_MATCH_LENGTH)}`);
      }
    }
    return { text: matches.join('\n') || 'No matches.' };
  },
  { effect: 'looks' },
);

const outline = defineTool(
  'outline',
  "Shows a source file's symbols with their lines, what it imports, and what imports it.",
  z.object({ path: z.string() }),
  async ({ path }, { map }: Reading) => {
    const file = map.files.get(normalize(path));
    if (!file) throw new Refusal(`${path} is not a source file of the repository.`);
    const lines = [
      `imports: ${listSome(file.imports, MAX_NEIGHBOURS)}`,
      `imported by: ${listSome(file.importedBy, MAX_NEIGHBOURS)}`,
      ...file.symbols.map((symbol) => `${symbol.line}-${symbol.endLine} ${symbol.kind} ${fullName(symbol)}`),
    ];
    return { text: lines.join('\n') };
  },
  { effect: 'looks' },
);

export const READING_TOOLS = [listFiles, readFile, search, outline];
