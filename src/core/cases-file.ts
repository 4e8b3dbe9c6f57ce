import type { Case } from './cases.js';
import { messageOf, PatchPilotError } from './errors.js';
import { parseExactly, stringifyExactly } from './exact-json.js';
import { decodeText, oneLine, printable } from './text.js';

export const MAX_CASES_BYTES = 5 * 2 ** 20;
const MAX_CASES = 1000;
const MAX_NAME_LENGTH = 200;

const SHAPE = 'Write a list such as [{"name": "paid", "input": {"id": 1}, "expected": {"paid": true}}].';

/** The spellings of each field, without case or separators. */
const FIELDS = {
  cases: ['cases'],
  name: ['name', 'id', 'title', 'description'],
  input: ['input'],
  expected: ['expected', 'expectedoutput', 'output'],
  error: ['error', 'expectederror', 'raises', 'throws'],
};

type Fields = Record<string, unknown>;
type Refuse = (problem: string, remedy?: string) => PatchPilotError;

const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function fieldOf(object: Fields, field: keyof typeof FIELDS): unknown {
  const entries = new Map(
    Object.entries(object).map(([key, value]) => [key.toLowerCase().replace(/[\s_-]/g, ''), value]),
  );
  return FIELDS[field].map((spelling) => entries.get(spelling)).find((value) => value !== undefined);
}

/** Reads cases as people save them: a list, a list under `cases`, an object by name, or one case a line. */
export function parseCases(bytes: Buffer, fileName: string): Case[] {
  const refuse: Refuse = (problem, remedy = SHAPE) => new PatchPilotError('usage', `${fileName} ${problem}.`, remedy);
  if (bytes.length > MAX_CASES_BYTES)
    throw refuse(`is larger than ${MAX_CASES_BYTES / 2 ** 20} MB`, 'Keep fewer cases.');
  const text = decodeText(bytes).replace(/\r\n?/g, '\n');
  const entries = text.trim() === '' ? [] : entriesOf(parseDocument(text, refuse));
  if (entries.length === 0) throw refuse('holds no cases');
  if (entries.length > MAX_CASES) throw refuse(`holds more than ${MAX_CASES} cases`, 'Keep fewer cases.');

  const names = new Set<string>();
  return entries.map(([key, entry], index) => {
    const { name: given, ...rest } = caseOf(entry, (problem) => refuse(`is not valid: case ${index + 1} ${problem}`));
    const wanted = oneLine(printable(given ?? key), MAX_NAME_LENGTH) || `case ${index + 1}`;
    let name = wanted;
    for (let copy = 2; names.has(name); copy++) name = `${wanted} (${copy})`;
    names.add(name);
    return { name, ...rest };
  });
}

function parseDocument(text: string, refuse: Refuse): unknown {
  try {
    return parseExactly(text);
  } catch (error) {
    try {
      return text.split('\n').flatMap((line) => (line.trim() ? [parseExactly(line)] : []));
    } catch {
      const position = /at position (\d+)/.exec(messageOf(error))?.[1];
      const line = position ? `, on line ${text.slice(0, Number(position)).split('\n').length}` : '';
      const problem = oneLine(printable(messageOf(error)).replace(/( in JSON)? at position.*/, ''), 200);
      throw refuse(`is not JSON${line}: ${problem}`, `JSON has double quotes, no comments and no last comma. ${SHAPE}`);
    }
  }
}

function entriesOf(document: unknown): [name: string, entry: unknown][] {
  if (Array.isArray(document)) return document.map((entry) => ['', entry]);
  if (!isObject(document)) return [];
  const listed = fieldOf(document, 'cases');
  if (listed !== undefined) return entriesOf(listed);
  return fieldOf(document, 'input') === undefined ? Object.entries(document) : [['', document]];
}

function caseOf(entry: unknown, refuse: Refuse): Omit<Case, 'name'> & { name: string | undefined } {
  if (!isObject(entry)) throw refuse('is not an object');
  const [name, input, expected] = [fieldOf(entry, 'name'), fieldOf(entry, 'input'), fieldOf(entry, 'expected')];
  const error = fieldOf(entry, 'error') || undefined;
  if (input === undefined) throw refuse('has no `input`');
  if (error === undefined && expected === undefined) throw refuse('has neither `expected` nor `error`');
  if (error !== undefined && (expected ?? null) !== null) throw refuse('has both `expected` and `error`');
  if (error !== undefined && error !== true && typeof error !== 'string')
    throw refuse('has an `error` that is neither true nor words of the error');
  return {
    name: typeof name === 'string' || typeof name === 'number' ? String(name) : undefined,
    input: stringifyExactly(input),
    expected: error === undefined ? stringifyExactly(expected) : null,
    ...(typeof error === 'string' && { error }),
  };
}
