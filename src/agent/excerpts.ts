import type { CodeSymbol, RankedFile } from '../core/code-map.js';
import type { BaseTree } from '../core/ports/source.js';
import type { RunState } from '../core/run-state.js';
import { count, cutMiddle, isBinary } from '../core/text.js';
import { tagged } from './prompts.js';
import { testsFor } from './test-places.js';
import { firstLines, linesOf, numbered } from './tools/lines.js';

/** Enough to mend a small function unasked. Shown more, a model still reads around it, and every call pays for it. */
const SOURCE_LENGTH = 3500;
const CALLED_LENGTH = 1500;
const ONLY_TYPES = /\.(d\.[cm]?ts|pyi)$/;
const TEST_HEAD_LENGTH = 500;
const TEST_TAIL_LENGTH = 700;
const COMMENT = /^\s*($|\/\/|\/?\*|#(?!include|\[))/;

const WHOLE_SOURCES = 3;
const WHOLE_LENGTH = 30_000;

async function linesIn(tree: BaseTree, path: string): Promise<string[]> {
  const file = await tree.read(path);
  return file && file.mode !== '120000' && !isBinary(file.bytes) ? linesOf(file.bytes) : [];
}

const lengthOf = (lines: readonly string[]) => lines.reduce((sum, line) => sum + line.length + 1, 0);

const namesCalledIn = (text: string) => new Set(text.match(/\w+(?=\(|::)/g));

export function likeliestCode({ ranking }: RunState): RankedFile[] {
  return (ranking ?? []).filter(({ path }) => !ONLY_TYPES.test(path));
}

/**
 * A short file; of a long one, its likely functions and those that the likeliest uses, as far as they fit.
 * Those that the report calls get room first.
 * @returns also the names that the likeliest function calls or constructs
 */
export async function sourceExcerpt(
  tree: BaseTree,
  { path, functions }: RankedFile,
  symbols: readonly CodeSymbol[],
  report: string,
) {
  const lines = numbered(await linesIn(tree, path), 1);
  const likeliest = functions[0] ? lines.slice(functions[0].line - 1, functions[0].endLine) : [];
  const used = namesCalledIn(likeliest.join('\n'));
  const reported = namesCalledIn(report);
  const isWhole = lengthOf(lines) <= SOURCE_LENGTH;
  const wanted = [
    ...functions.filter(({ name }) => reported.has(name)),
    ...functions.slice(0, 3),
    ...symbols.filter(({ name }) => used.has(name)),
  ];
  return {
    isWhole,
    used,
    text: isWhole ? lines.length > 0 && tagged('source', lines.join('\n')) : quote(lines, wanted, SOURCE_LENGTH),
  };
}

/** What the likeliest function uses of another file. */
export async function calledExcerpt(
  tree: BaseTree,
  path: string,
  symbols: readonly CodeSymbol[],
  used: ReadonlySet<string>,
) {
  const wanted = symbols.filter(({ name, parent }) => used.has(parent ?? name));
  const text = wanted.length > 0 && quote(numbered(await linesIn(tree, path), 1), wanted, CALLED_LENGTH);
  return text && `From ${path}\n${text}`;
}

function quote(lines: readonly string[], wanted: readonly CodeSymbol[], room: number): string | false {
  const textOf = ({ line, endLine }: CodeSymbol) => lines.slice(line - 1, endLine);
  const chosen: CodeSymbol[] = [];
  for (const symbol of wanted) {
    const overlaps = chosen.some(({ line, endLine }) => line <= symbol.endLine && symbol.line <= endLine);
    if (!overlaps && lengthOf([...chosen, symbol].flatMap(textOf)) <= room) chosen.push(symbol);
  }
  const parts = chosen.toSorted((a, b) => a.line - b.line).map((each) => textOf(each).join('\n'));
  return parts.length > 0 && tagged('source', parts.join('\n--\n'));
}

/** A test file's imports and its last tests: enough to add one more in its style. */
export async function testExcerpt(tree: BaseTree, path: string): Promise<string | false> {
  const plain = await linesIn(tree, path);
  const afterLicence = Math.max(
    plain.findIndex((line) => !COMMENT.test(line)),
    0,
  );
  const lines = numbered(plain, 1).slice(afterLicence);
  const head = firstLines(lines, TEST_HEAD_LENGTH);
  const tail = firstLines(lines.slice(head.length).toReversed(), TEST_TAIL_LENGTH).toReversed();
  const gap = head.length + tail.length < lines.length ? ['--'] : [];
  return (
    lines.length > 0 &&
    `${path} (${count(plain.length, 'line')})\n${tagged('source', [...head, ...gap, ...tail].join('\n'))}`
  );
}

/** For a model that cannot ask for them: the likeliest files and their nearest test, as a diff must quote them. */
export async function likelyFiles(tree: BaseTree, state: RunState): Promise<string[]> {
  const likeliest = likeliestCode(state).slice(0, WHOLE_SOURCES);
  const sources = likeliest.map(({ path }) => path);
  const tests = likeliest[0] ? (await testsFor(tree, likeliest[0], state)).slice(0, 1) : [];
  const shown = [...new Set([...sources, ...tests])].map(async (path) => {
    const text = cutMiddle((await linesIn(tree, path)).join('\n'), WHOLE_LENGTH);
    return `The file ${path}:\n${tagged('file', text)}`;
  });
  return Promise.all(shown);
}
