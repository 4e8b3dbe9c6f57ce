import type { RankedFile } from '../core/code-map.js';
import type { BaseTree } from '../core/ports/source.js';
import type { RunState } from '../core/run-state.js';
import { count, cutMiddle, isBinary } from '../core/text.js';
import { tagged } from './prompts.js';
import { firstLines, linesOf, numbered } from './tools/lines.js';

/** Reading a file costs a whole call, so the likeliest code is worth sending unasked, but only so much of it. */
const SOURCE_LENGTH = 3500;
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

/** A short file, or as many of a long one's likely functions as fit. */
export async function sourceExcerpt(tree: BaseTree, { path, functions }: RankedFile) {
  const lines = numbered(await linesIn(tree, path), 1);
  if (lengthOf(lines) <= SOURCE_LENGTH)
    return { isWhole: true, text: lines.length > 0 && tagged('source', lines.join('\n')) };
  const chosen: RankedFile['functions'] = [];
  const textOf = ({ line, endLine }: (typeof chosen)[number]) => lines.slice(line - 1, endLine);
  for (const likely of functions.slice(0, 3)) {
    const overlaps = chosen.some(({ line, endLine }) => line <= likely.endLine && likely.line <= endLine);
    if (!overlaps && lengthOf([...chosen, likely].flatMap(textOf)) <= SOURCE_LENGTH) chosen.push(likely);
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
export async function likelyFiles(tree: BaseTree, { ranking, neighbourhoods }: RunState): Promise<string[]> {
  const sources = (ranking ?? []).slice(0, WHOLE_SOURCES).map(({ path }) => path);
  const tests = neighbourhoods.find(({ path }) => path === sources[0])?.tests.slice(0, 1) ?? [];
  const shown = [...new Set([...sources, ...tests])].map(async (path) => {
    const text = cutMiddle((await linesIn(tree, path)).join('\n'), WHOLE_LENGTH);
    return `The file ${path}:\n${tagged('file', text)}`;
  });
  return Promise.all(shown);
}
