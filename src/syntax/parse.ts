import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { posix } from 'node:path';
import { Edit, Language as Grammar, type Node, Parser, type Point, type Tree } from 'web-tree-sitter';
import { decodeText, isBinary } from '../core/text.js';
import { type Language, languageOf } from './languages.js';
import type { SyntaxNode } from './node.js';
import { Pace } from './pace.js';

/** A larger file was written by a program. */
const MAX_BYTES = 1024 * 1024;
/** Dozens of times what the largest file takes. Recovering from errors can take for ever. */
const MAX_SLICES = 5000;

export interface ParsedFile {
  path: string;
  language: Language;
  text: string;
  /** Turns `text` back into exactly the file's bytes. */
  encoding: 'utf8' | 'latin1';
  root: SyntaxNode;
}

/** Puts `to` in the place of a stretch of a file's text. */
export interface TextEdit {
  start: number;
  end: number;
  to: string;
}

let runtime: Promise<void> | undefined;
const grammars = new Map<Language, Promise<Grammar>>();
const parsers = new Map<Language, Parser>();

/** Nothing for a file that is binary, too large or in an unknown language. Syntax errors become `ERROR` nodes. */
export async function parse(path: string, bytes: Buffer): Promise<ParsedFile | undefined> {
  const language = languageOf(path);
  if (!language || bytes.length > MAX_BYTES || isBinary(bytes)) return undefined;
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const text = bytes.toString(encoding);
  const root = useTree((await parserFor(language)).parse(text), (tree) => copyNodes(tree, text));
  return root && { path, language, text, encoding, root };
}

/** Where the grammar cannot read a file, counted from 1. None for a file that `parse` does not take. */
export async function faultyLines(path: string, bytes: Buffer): Promise<number[]> {
  const language = languageOf(path);
  if (!language || bytes.length > MAX_BYTES || isBinary(bytes)) return [];
  const tree = await parseInSlices(
    await grammarFor(language),
    decodeText(bytes),
    new Pace(new AbortController().signal),
  );
  return useTree(tree, ({ rootNode }) => errorsIn(rootNode).map(({ startPosition }) => startPosition.row + 1)) ?? [];
}

export function applyEdit(text: string, { start, end, to }: TextEdit): string {
  return text.slice(0, start) + to + text.slice(end);
}

/** The edits that, each made alone, add no syntax error. */
export async function keepParsing<T extends TextEdit>({ language, text }: ParsedFile, edits: T[]): Promise<T[]> {
  const parser = await parserFor(language);
  const errorsAfter = (original: Tree, edit: TextEdit) =>
    useTree(original.copy(), (old) => {
      const edited = applyEdit(text, edit);
      old.edit(describeEdit(text, edited, edit));
      return useTree(parser.parse(edited, old), (tree) => errorsIn(tree.rootNode).length);
    });
  const kept = useTree(parser.parse(text), (original) => {
    const allowed = errorsIn(original.rootNode).length;
    return edits.filter((edit) => (errorsAfter(original, edit) ?? Infinity) <= allowed);
  });
  return kept ?? [];
}

/**
 * Shows `visit` the nodes of these types, in reading order. It is for reading many files: it copies no tree, and it
 * parses in slices. A node is valid only during its visit. A text that the grammar cannot get through has no nodes.
 */
export async function visitNodes(
  language: Language,
  text: string,
  types: string[],
  pace: Pace,
  visit: (node: Node) => void,
): Promise<void> {
  const tree = await parseInSlices(await grammarFor(language), text, pace);
  try {
    for (const node of tree?.rootNode.descendantsOfType(types) ?? []) {
      visit(node);
      if (pace.isDue()) await pace.breathe();
    }
  } finally {
    tree?.delete();
  }
}

/** A parser that was stopped goes on where it was, so each text needs one of its own. */
async function parseInSlices(grammar: Grammar, text: string, pace: Pace): Promise<Tree | null> {
  const parser = new Parser().setLanguage(grammar);
  try {
    for (let slice = 0; slice < MAX_SLICES; slice++) {
      const tree = parser.parse(text, null, { progressCallback: () => pace.isDue() });
      if (tree) return tree;
      await pace.breathe();
    }
    return null;
  } finally {
    parser.delete();
  }
}

async function parserFor(language: Language): Promise<Parser> {
  const grammar = await grammarFor(language);
  const parser = parsers.get(language) ?? new Parser().setLanguage(grammar);
  parsers.set(language, parser);
  return parser;
}

function grammarFor(language: Language): Promise<Grammar> {
  const grammar = grammars.get(language) ?? loadGrammar(language);
  grammars.set(language, grammar);
  return grammar;
}

async function loadGrammar({ grammar }: Language): Promise<Grammar> {
  runtime ??= Parser.init();
  await runtime;
  // A build carries the grammars itself, since their packages are fifteen times their size.
  const built = new URL(`../grammars/${posix.basename(grammar)}`, import.meta.url);
  const wasm = await readFile(built).catch(() => readFile(createRequire(import.meta.url).resolve(grammar)));
  return Grammar.load(Uint8Array.from(wasm));
}

/** Trees live in WebAssembly memory, which no garbage collector frees. */
function useTree<T>(tree: Tree | null, use: (tree: Tree) => T): T | undefined {
  try {
    return tree ? use(tree) : undefined;
  } finally {
    tree?.delete();
  }
}

/** A loop, because a long chain of operators nests deeper than the call stack. */
function copyNodes(tree: Tree, text: string): SyntaxNode {
  const cursor = tree.walk();
  const copy = (parent?: SyntaxNode): SyntaxNode => {
    const { startIndex: start, endIndex: end } = cursor;
    const node = {
      type: cursor.nodeType,
      field: cursor.currentFieldName,
      isNamed: cursor.nodeIsNamed,
      text: text.slice(start, end),
      start,
      end,
      line: cursor.startPosition.row + 1,
      endLine: cursor.endPosition.row + 1,
      parent,
      children: [],
    };
    parent?.children.push(node);
    return node;
  };
  try {
    for (let node = copy(); ; node = copy(node)) {
      if (cursor.gotoFirstChild()) continue;
      while (node.parent && !cursor.gotoNextSibling()) {
        cursor.gotoParent();
        node = node.parent;
      }
      if (!node.parent) return node;
      node = node.parent;
    }
  } finally {
    cursor.delete();
  }
}

function errorsIn(root: Node): Node[] {
  const faulty = root.hasError ? [root] : [];
  for (const node of faulty) faulty.push(...node.children.filter((child) => child.hasError));
  return faulty.filter((node) => node.isError || !node.children.some((child) => child.hasError));
}

function describeEdit(text: string, edited: string, { start, end, to }: TextEdit): Edit {
  return new Edit({
    startIndex: start,
    oldEndIndex: end,
    newEndIndex: start + to.length,
    startPosition: pointAt(text, start),
    oldEndPosition: pointAt(text, end),
    newEndPosition: pointAt(edited, start + to.length),
  });
}

function pointAt(text: string, offset: number): Point {
  const lines = text.slice(0, offset).split('\n');
  return { row: lines.length - 1, column: lines.at(-1)?.length ?? 0 };
}
