import type { Patch } from '../core/patch.js';

/** What the text of a test side says about its assertions, for the few cases in which results cannot tell. */

const ASSERTION = /\b(assert|expect)/i;
const IMPORT = /^(import|from) |\brequire\(/;
const LITERAL = /"[^"]*"|'[^']*'|-?\b\d[\d._]*|\b(true|false|null|undefined|True|False|None)\b/g;
/** The first call that is not itself a matcher, with its arguments. */
const CALL_UNDER_TEST =
  /\b(?!assert|expect|\w*[eE]qual|throws|to(?:Be|Have|Match|Throw|Contain))\w+\((?:[^()]|\([^()]*\))*\)/;

/** The lines of one version that the other lacks. */
function onlyIn(side: 'before' | 'after', testSide: Patch): string[] {
  const linesOf = (which: typeof side) =>
    testSide.flatMap((change) => change[which]?.bytes.toString().split('\n') ?? []).map((line) => line.trim());
  const other = new Set(linesOf(side === 'before' ? 'after' : 'before'));
  return linesOf(side).filter((line) => !other.has(line) && !IMPORT.test(line));
}

export function droppedAssertions(testSide: Patch): string[] {
  return onlyIn('before', testSide).filter((line) => ASSERTION.test(line));
}

/** Whether the old tests now expect other values, while each assertion still makes the same call in the same way. */
export function changesOnlyValues(testSide: Patch): boolean {
  const added = onlyIn('after', testSide);
  // Lists of another length count as other values too.
  const shapeOf = (line: string) => line.replace(LITERAL, '_').replace(/\[[_,\s]*\]/g, '_');
  const hasSuccessor = (line: string) => {
    const call = CALL_UNDER_TEST.exec(line)?.[0] ?? '';
    return added.some((other) => other.includes(call) && shapeOf(other) === shapeOf(line));
  };
  const dropped = droppedAssertions(testSide);
  return dropped.length > 0 ? dropped.every(hasSuccessor) : onlyIn('before', testSide).some(hasSuccessor);
}
