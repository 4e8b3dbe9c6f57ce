import type { Patch } from '../core/patch.js';
import { holdsTests } from '../toolchains/index.js';

/** What the text of a test side says about an old test's assertions, for the cases in which results cannot tell. */

const ASSERTION = /\b(assert|expect)/i;
const IMPORT = /^(import|from) |\brequire\(/;
const LITERAL = /"[^"]*"|'[^']*'|-?\b\d[\d._]*/g;
/** The arguments of the first call that is not itself a matcher. */
const CALL_UNDER_TEST =
  /\b(?!assert|expect|\w*[eE]qual|ok\b|throws|raises|to(?:Be|Have|Match|Throw|Contain))\w+(\((?:[^()]|\([^()]*\))*\))/;
/** Ways to assert that many values satisfy. */
const LOOSE =
  /\s(<|>|<=|>=|!==?|is not|in|or|\|\|)\s|\b(ok|isinstance|typeof|not\w*Equal|\w*(True|Truthy|Defined|Greater|Less)\w*)\b|^assert\((?!.*===)/;

export interface AssertionEdits {
  /** Some assertion or row of a table is gone or different. */
  hasAny: boolean;
  /** Each of those has a successor that is as strict and has the same input, whatever it expects. */
  keepInputs: boolean;
  /** The values in each of those still stand somewhere, as after tests are folded into a table. */
  keepValues: boolean;
  /** A new line returns early or catches errors, and so may keep an assertion from counting. */
  addsEscape: boolean;
}

/** For the tests in this file, which may take their cases from any data file of the test side. */
export function assertionEdits(testSide: Patch, file: string): AssertionEdits {
  const linesOf = (side: 'before' | 'after', patch: Patch) =>
    patch.flatMap((change) => change[side]?.bytes.toString().split('\n') ?? []).map((line) => line.trim());
  const [before, after] = [new Set(linesOf('before', testSide)), new Set(linesOf('after', testSide))];
  const added = [...after].filter((line) => !before.has(line));
  const own = testSide.filter(({ path }) => path === file || !holdsTests(path));
  const edited = linesOf('before', own).filter(
    (line) => !after.has(line) && !IMPORT.test(line) && (ASSERTION.test(line) || cellsOf(line).length > 1),
  );
  const addedText = added.join('\n');
  return {
    hasAny: edited.length > 0,
    addsEscape: added.some((line) => /^(if\b.*)?return;?$|^try\b/.test(line)),
    keepInputs: edited.every((line) => added.some((other) => succeeds(line, other))),
    keepValues: edited.every((line) =>
      (line.match(LITERAL) ?? [argumentsOf(line) ?? line]).every((value) =>
        addedText.includes(value.replace(/^['"]|['"]$/g, '')),
      ),
    ),
  };
}

const argumentsOf = (line: string) => CALL_UNDER_TEST.exec(line)?.[1];

function succeeds(line: string, other: string): boolean {
  if (!ASSERTION.test(line)) {
    const [cells, otherCells] = [cellsOf(line), cellsOf(other)];
    return cells.length === otherCells.length && cells.filter((cell, index) => cell !== otherCells[index]).length <= 1;
  }
  const [shape, otherShape] = [line, other].map((text) => text.replace(LITERAL, '_'));
  const input = argumentsOf(line);
  const isLoosened = LOOSE.test(otherShape ?? '') && !LOOSE.test(shape ?? '');
  return !isLoosened && (input === undefined ? shape === otherShape : other.includes(input));
}

/** The cells of a line that is one row of a table, such as `([1, 2], 3),`; otherwise none. */
function cellsOf(line: string): string[] {
  const row = /^(?:pytest\.param)?[([{](.*)[)\]}],?$/.exec(line)?.[1] ?? '';
  return row.match(/(?:"[^"]*"|'[^']*'|\[[^\]]*\]|\([^)]*\)|\{[^}]*\}|[^,])+/g)?.map((cell) => cell.trim()) ?? [];
}
