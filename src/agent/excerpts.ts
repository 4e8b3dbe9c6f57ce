import type { CodeSymbol, RankedFile } from '../core/code-map.js';
import type { BaseTree } from '../core/ports/source.js';
import type { RunState } from '../core/run-state.js';
import { count, cutMiddle, isBinary } from '../core/text.js';
import { tagged } from './prompts.js';
import { firstLines, linesOf, numbered } from './tools/lines.js';

/** To read a file, the model must be sent all that came before once more. A likely file of that size is cheaper unasked. */
const SOURCE_LENGTH = { likely: 7000, possible: 3500 };
const LIKELY_SCORE = 0.5;
const DECLARATIONS = /\.(d\.[cm]?ts|pyi)$/;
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

/** The ranking without files that only declare types, whose scores go to the rest. */
export function likeliestCode({ ranking }: RunState): RankedFile[] {
  const code = (ranking ?? []).filter(({ path }) => !DECLARATIONS.test(path));
  const lost = (ranking ?? []).reduce((sum, file) => sum + (code.includes(file) ? 0 : file.score), 0);
  return code.map((file) => ({ ...file, score: lost < 1 ? file.score / (1 - lost) : file.score }));
}

/** A short file; of a long one, its likely functions and those that the likeliest calls, as far as they fit. */
export async function sourceExcerpt(
  tree: BaseTree,
  { path, score, functions }: RankedFile,
  symbols: readonly CodeSymbol[],
) {
  const room = score >= LIKELY_SCORE ? SOURCE_LENGTH.likely : SOURCE_LENGTH.possible;
  const lines = numbered(await linesIn(tree, path), 1);
  if (lengthOf(lines) <= room) return { isWhole: true, text: lines.length > 0 && tagged('source', lines.join('\n')) };

  const textOf = ({ line, endLine }: CodeSymbol) => lines.slice(line - 1, endLine);
  const likeliest = functions.slice(0, 1);
  const called = new Set(
    likeliest
      .flatMap(textOf)
      .join('\n')
      .match(/\w+(?=\()/g),
  );
  const chosen: CodeSymbol[] = [];
  for (const symbol of [...functions.slice(0, 3), ...symbols.filter(({ name }) => called.has(name))]) {
    const overlaps = chosen.some(({ line, endLine }) => line <= symbol.endLine && symbol.line <= endLine);
    if (!overlaps && lengthOf([...chosen, symbol].flatMap(textOf)) <= room) chosen.push(symbol);
  }
  const parts = chosen.toSorted((a, b) => a.line - b.line).map((each) => textOf(each).join('\n'));
  return { isWhole: false, text: parts.length > 0 && tagged('source', parts.join('\n--\n')) };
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
  const sources = likeliestCode(state)
    .slice(0, WHOLE_SOURCES)
    .map(({ path }) => path);
  const tests = state.neighbourhoods.find(({ path }) => path === sources[0])?.tests.slice(0, 1) ?? [];
  const shown = [...new Set([...sources, ...tests])].map(async (path) => {
    const text = cutMiddle((await linesIn(tree, path)).join('\n'), WHOLE_LENGTH);
    return `The file ${path}:\n${tagged('file', text)}`;
  });
  return Promise.all(shown);
}
