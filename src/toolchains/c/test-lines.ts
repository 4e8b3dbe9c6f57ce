const COMMAND_START = /^\s*(\w+)\s*\(/;
/** These stay with the source, where their other half is. */
const STRUCTURE = /^(project|option|(else|end)?if|else|(end)?(foreach|while|function|macro|block))$/i;
const TEST_WORD = /(?<![a-z])([gc]|unit|doc)?test(s|ing)?(?![a-z])/i;

/** The commands of a CMakeLists.txt that build or register tests: a new test file runs only with them. */
export function cmakeTests(lines: readonly string[]): [first: number, last: number][] {
  const code = lines.map((line) => line.replace(/"[^"]*"|#.*/g, (text) => text.replace(/^#.*|[()]/g, '')));
  const ranges: [number, number][] = [];
  for (let first = 0; first < code.length; first++) {
    const name = COMMAND_START.exec(code[first] ?? '')?.[1];
    if (!name) continue;
    const last = closingLine(code, first);
    const words = code
      .slice(first, last + 1)
      .join(' ')
      .replace(/([a-z])([A-Z])/g, '$1 $2');
    if (!STRUCTURE.test(name) && TEST_WORD.test(words)) ranges.push([first, last]);
    first = last;
  }
  return ranges;
}

function closingLine(code: readonly string[], first: number): number {
  let depth = 0;
  for (let index = first; index < code.length; index++) {
    for (const bracket of code[index]?.match(/[()]/g) ?? []) depth += bracket === '(' ? 1 : -1;
    if (depth <= 0) return index;
  }
  return first;
}
