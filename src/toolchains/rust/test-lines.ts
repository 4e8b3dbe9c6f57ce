type Range = [first: number, last: number];

const TEST_ATTRIBUTE = /^\s*#\[(cfg\((all\()?test\b|cfg\(all\([^\]]*, ?test[,)]|(\w+::)*(rs)?test(_case)?[\](])/;
const PREFIX = /^\s*(#\[|\/\/(?!!))/;
const DOC_LINE = /^\s*\/\/[/!](?!\/)/;
/** Deeper in a file, a field or a statement that exists only under test is part of the source around it. */
const NESTED_TEST = /^\s*#\[(?!cfg)|\bmod \w+/;
const OWNER = /\b(?:fn|struct|enum|union|trait|type|const|static|mod|macro_rules!) +(?!fn\b)\w+/;
/** Comments and literals, whose brackets do not count. */
const OPAQUE =
  /\/\/.*|\/\*[\s\S]*?\*\/|\b[bc]?r(#*)"[\s\S]*?"\1|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'/g;

/** The lines of a Rust file that are tests: items that exist only under test, and comments that hold examples. */
export function rustTests(lines: readonly string[], other: string): Range[] {
  const code = lines
    .map((line) => line.replace(/\n$/, ''))
    .join('\n')
    .replace(OPAQUE, (text) => text.replace(/[^\n]+/g, ''))
    .split('\n');
  if (code.some((line) => line.startsWith('#![cfg(test)]'))) return [[0, lines.length - 1]];
  return [...testItems(lines, code), ...docTests(lines, other.split('\n'))];
}

function testItems(lines: readonly string[], code: readonly string[]): Range[] {
  const ranges: Range[] = [];
  for (let index = 0; index < code.length; index++) {
    if (!TEST_ATTRIBUTE.test(code[index] ?? '')) continue;
    const last = endOfItem(code, index);
    if (/^\s/.test(code[index] ?? '') && !NESTED_TEST.test(code.slice(index, last + 1).join('\n'))) continue;
    let first = index;
    while (PREFIX.test(lines[first - 1] ?? '')) first--;
    ranges.push([first, last]);
    index = last;
  }
  return ranges;
}

/** The line of the semicolon or closing brace that ends the item. */
function endOfItem(code: readonly string[], first: number): number {
  let depth = 0;
  for (let index = first; index < code.length; index++) {
    for (const [mark] of (code[index] ?? '').matchAll(/[()[\]{};]/g)) {
      if (mark !== ';') depth += '([{'.includes(mark) ? 1 : -1;
      if (depth < 0) return Math.max(first, index - 1);
      if (depth === 0 && (mark === ';' || mark === '}')) return index;
    }
  }
  return code.length - 1;
}

/** The comment on a new item cannot stand without that item, so it stays on the source side. */
function docTests(lines: readonly string[], other: readonly string[]): Range[] {
  const [ours, theirs] = [documentedItems(lines), documentedItems(other)];
  return [...ours].flatMap(([owner, items]) => {
    const twins = theirs.get(owner) ?? [];
    if (twins.length !== items.length) return [];
    return items.flatMap(({ comment, hasExample }, index) =>
      comment && (hasExample || twins[index]?.hasExample) ? [comment] : [],
    );
  });
}

interface Item {
  comment: Range | null;
  hasExample: boolean;
}

/** By kind and name, with namesakes in order. The file's own comment has an empty name. */
function documentedItems(lines: readonly string[]): Map<string, Item[]> {
  const blank = (): Item => ({ comment: null, hasExample: false });
  const file = blank();
  const items = new Map([['', [file]]]);
  let next = blank();
  let isInAttribute = false;
  for (const [index, line] of lines.entries()) {
    if (DOC_LINE.test(line)) {
      const item = line.startsWith('//!') ? file : next;
      // What lies between two parts of a comment is source, unless it is blank.
      if (item.comment && lines.slice(item.comment[1] + 1, index).some((between) => between.trim() !== '')) continue;
      item.comment = [item.comment?.[0] ?? index, index];
      item.hasExample ||= line.includes('```');
    } else if (isInAttribute || /^\s*#\[/.test(line)) {
      isInAttribute = !/\]\s*(\/\/.*\s*)?$/.test(line) && !/[;{]\s*$/.test(line);
    } else if (line.trim() !== '' && !PREFIX.test(line)) {
      const owner = OWNER.exec(line)?.[0];
      if (owner) items.set(owner, [...(items.get(owner) ?? []), next]);
      next = blank();
    }
  }
  return items;
}
