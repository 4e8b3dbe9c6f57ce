import { parse as parseYaml } from 'yaml';
import type { Case } from '../../core/cases.js';
import { type Example, exampleOfCells } from './examples.js';
import type { Value } from './values.js';
import { isBoundary, isWord } from './vocabulary.js';

const DATA_FILE = /\.(jsonl?|ndjson|ya?ml|[ct]sv)$/i;
const ANSWER_COLUMN = /^(expect|want|out|result|answer)/i;
const MAX_BYTES = 512 * 1024;
const MAX_ROWS = 1_000;
const MAX_DEPTH = 6;

export function isDataFile(path: string): boolean {
  return DATA_FILE.test(path);
}

/** The cases that a data file has and its old version had not. Its rows may also be mere fixtures. */
export function dataExamplesIn(path: string, bytes: Buffer, oldBytes?: Buffer): Example[] {
  const old = new Set(rowsOf(path, oldBytes).map((row) => JSON.stringify(row)));
  return rowsOf(path, bytes)
    .filter((row) => !old.has(JSON.stringify(row)))
    .slice(0, MAX_ROWS)
    .flatMap(exampleOfCells)
    .map((example) => ({ ...example, expected: example.expected.flatMap(readingsOf), isGuess: true }));
}

/** A migration's protected cases are no part of its patch, but its author has seen them. */
export function examplesInCases(cases: readonly Case[]): Example[] {
  const rows = cases.map(({ input, expected }) => `{"input":${input},"expected":${expected}}`);
  return dataExamplesIn('cases.json', Buffer.from(`[${rows}]`)).map((example) => ({
    ...example,
    expected: example.expected.flatMap(withFields),
  }));
}

/** An answer may be put together from remembered parts. Words are left out: mapping those is a migration's usual work. */
function withFields(answer: Value): Value[] {
  const fields = answer !== null && typeof answer === 'object' ? Object.values(answer) : [];
  return [answer, ...fields.filter((field) => !isBoundary(field) && !isWord(field))];
}

function rowsOf(path: string, bytes: Buffer | undefined): Value[][] {
  if (!bytes || !isDataFile(path) || bytes.length > MAX_BYTES) return [];
  try {
    return rowsIn(decode(path.toLowerCase(), bytes.toString().trim()), 0);
  } catch {
    // Tests of parsers keep broken files on purpose.
    return [];
  }
}

function decode(path: string, text: string): Value {
  if (path.endsWith('.json')) return JSON.parse(text);
  if (/\.ya?ml$/.test(path)) return JSON.parse(JSON.stringify(parseYaml(text, { logLevel: 'error' })));
  const lines = text.split(/[\r\n]+/);
  if (!path.endsWith('sv')) return lines.map((line) => JSON.parse(line));
  const cell = path.endsWith('.tsv')
    ? /(?:^|\t)(?:"((?:[^"]|"")*)"|([^\t]*))/g
    : /(?:^|[,;]) *(?:"((?:[^"]|"")*)"|([^,;]*))/g;
  return lines.map((line) =>
    [...line.matchAll(cell)].map(([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare ?? ''),
  );
}

/** A row is a list or a record inside the document, or an entry of a document that maps inputs to answers. */
function rowsIn(value: Value, depth: number): Value[][] {
  if (value === null || typeof value !== 'object' || depth > MAX_DEPTH) return [];
  const entries = Object.entries(value);
  const isAnswer = ([key]: [string, Value]) => Number(ANSWER_COLUMN.test(key));
  const cells = entries.toSorted((a, b) => isAnswer(a) - isAnswer(b)).map(([, cell]) => cell);
  if (entries.some(isAnswer)) return [cells];
  const own = depth > 0 ? [cells] : Array.isArray(value) ? [] : entries;
  return [...own, ...cells.flatMap((cell) => rowsIn(cell, depth + 1))];
}

/** In CSV, numbers and truth values are text too. */
function readingsOf(cell: Value): Value[] {
  if (typeof cell !== 'string') return [cell];
  if (/^(true|false)$/i.test(cell)) return [cell, cell.toLowerCase() === 'true'];
  return /^-?\d+(\.\d+)?$/.test(cell) ? [cell, Number(cell)] : [cell];
}
