import { cmakeTests } from './c/test-lines.js';
import { rustTests } from './rust/test-lines.js';

/** Finds the tests that live inside source files. They begin at the margin by every convention, so lines suffice. */

type Range = [first: number, last: number];
/** @param other the file's other version, before or after the patch */
type Finder = (lines: readonly string[], other: string) => Range[];

const JS_TEST_CALL = /\b(test|it|describe|suite)(\.\w+)*\(/;
const MAIN_GUARD = /^if .*(require\.main|import\.meta\.(main|url)|__name__)/;
const JS_TEST_IMPORT = /^(import |const |let |var ).*['"](node:test|(node:)?assert(\/strict)?|vitest)['"]/;
const PYTHON_TEST = /^((async )?def test|class Test|class \w+\(.*TestCase\))/;
const PYTHON_DEFINITION = /^\s*(?:async )?(?:def|class) \w+/;

/** Files in which a new test has to be entered before it runs. */
export const TEST_REGISTER = /(^|\/)CMakeLists\.txt$/;

const FINDERS: [RegExp, Finder][] = [
  [/\.[cm]?[jt]sx?$/, (lines) => [...javascriptTests(lines), ...selfTests(lines)]],
  [/\.py$/, (lines, other) => [...pythonTests(lines), ...selfTests(lines), ...doctests(lines, other)]],
  [/\.rs$/, rustTests],
  [TEST_REGISTER, cmakeTests],
];

/** For each line, whether it belongs to a test. */
export function inlineTestLines(path: string, lines: readonly string[], other: string): boolean[] {
  const marks = lines.map(() => false);
  const find = FINDERS.find(([extension]) => extension.test(path))?.[1];
  for (const [first, last] of find?.(lines, other) ?? []) {
    // The blank lines before a test go with it, so that neither side differs by those alone.
    let start = first;
    while (start > 0 && lines[start - 1]?.trim() === '') start--;
    marks.fill(true, start, last + 1);
  }
  return marks;
}

const startsOf = (lines: readonly string[], pattern: RegExp) =>
  lines.flatMap((line, index) => (pattern.test(line) ? index : []));

/** The last line of the statement that starts at `first`: all that is indented deeper, and its closing brackets. */
function endOfBlock(lines: readonly string[], first: number): number {
  const depthOf = (line = '') => line.search(/\S/);
  const depth = depthOf(lines[first]);
  let last = first;
  for (let index = first + 1; index < lines.length; index++) {
    const at = depthOf(lines[index]);
    if (at === -1) continue;
    if (at < depth || (at === depth && !/^\s*[)\]}]/.test(lines[index] ?? ''))) break;
    last = index;
  }
  return last;
}

function javascriptTests(lines: readonly string[]): Range[] {
  const blocks = startsOf(lines, /^((await )?(test|it|describe|suite)(\.\w+)*\(\s*['"`]|if \()/)
    .map((first): Range => [first, endOfBlock(lines, first)])
    .filter(([first, last]) =>
      lines.slice(first, last + 1).some((line) => JS_TEST_CALL.test(line.replace(/\.test\(/g, ''))),
    );
  return blocks.length > 0 ? [...blocks, ...startsOf(lines, JS_TEST_IMPORT).map((line): Range => [line, line])] : [];
}

/** Assertions that run only when the file is the program. */
function selfTests(lines: readonly string[]): Range[] {
  const guarded = startsOf(lines, MAIN_GUARD).map((first): Range => [first, endOfBlock(lines, first)]);
  return guarded.filter(([first, last]) => lines.slice(first, last + 1).some((line) => /^\s+assert\b/.test(line)));
}

function pythonTests(lines: readonly string[]): Range[] {
  const blocks = startsOf(lines, PYTHON_TEST).map((header): Range => {
    let first = header;
    for (let index = header - 1; /^[@ )\]]/.test(lines[index] ?? ''); index--)
      if (lines[index]?.startsWith('@')) first = index;
    return [first, endOfBlock(lines, header)];
  });
  const imports = startsOf(lines, /^(import|from) (pytest|unittest)\b[^(]*$/).map((line): Range => [line, line]);
  return blocks.length > 0 ? [...blocks, ...imports] : [];
}

/** The docstring of a new function cannot stand without that function, so it stays on the source side. */
function doctests(lines: readonly string[], other: string): Range[] {
  if (![other, ...lines].some((text) => text.includes('>>> '))) return [];
  const ranges: Range[] = [];
  for (const first of startsOf(lines, /^\s*[ru]?("""|''')/i)) {
    const above = lines.slice(0, first).filter((line) => !/^\s*(#.*)?\s*$/.test(line));
    const owner = PYTHON_DEFINITION.exec(above.findLast((line) => PYTHON_DEFINITION.test(line)) ?? '')?.[0];
    const isDocstring =
      above.length === 0 ||
      (/:\s*$/.test(above.at(-1) ?? '') && owner !== undefined && new RegExp(`${owner}\\b`).test(other));
    if (!isDocstring || first <= (ranges.at(-1)?.[1] ?? -1)) continue;
    const quotes = /"""|'''/.exec(lines[first] ?? '')?.[0] ?? '';
    const last = lines.findIndex(
      (line, index) => index >= first && line.split(quotes).length > (index === first ? 2 : 1),
    );
    if (last !== -1) ranges.push([first, last]);
  }
  return ranges;
}
