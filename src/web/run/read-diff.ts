export interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'note';
  text: string;
  before?: number;
  after?: number;
}

export interface DiffFile {
  path: string;
  lines: DiffLine[];
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const pathIn = (header: string) =>
  header
    .slice(4)
    .replace(/\t.*/, '')
    .replace(/^("?)[ab]\//, '$1');

/** These characters turn the direction of text, and so can make a line read as other code than it is. */
const revealed = (text: string) =>
  text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => `<U+${mark.charCodeAt(0).toString(16).toUpperCase()}>`);

/**
 * Splits a unified diff into files of numbered lines. Unlike a parser for applying one, it refuses nothing: a diff
 * that an issue quotes may be malformed and a long one is cut in the middle, and both must still be shown.
 */
export function readDiff(diff: string): DiffFile[] {
  const files: DiffFile[] = [];
  const rows = revealed(diff)
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
  let hunk: { before: number; after: number; beforeEnd: number; afterEnd: number } | null = null;
  let isInGitHeader = false;

  function startFile(path: string): DiffFile {
    const file = { path, lines: [] };
    files.push(file);
    hunk = null;
    return file;
  }
  const current = () => files.at(-1) ?? startFile('');

  for (let index = 0; index < rows.length; index++) {
    const row = rows[index] ?? '';
    const next = rows[index + 1] ?? '';
    const range = HUNK.exec(row);
    // Within a hunk, `--- x` is the removal of `-- x`.
    const isInHunk = hunk && (hunk.before < hunk.beforeEnd || hunk.after < hunk.afterEnd);
    if (row.startsWith('diff --git ')) {
      startFile(row.replace(/^.* ("?)b\//, '$1'));
      isInGitHeader = true;
    } else if (!isInHunk && row.startsWith('--- ') && next.startsWith('+++ ')) {
      const file = isInGitHeader ? current() : startFile('');
      file.path = pathIn(next.startsWith('+++ /dev/null') ? row : next);
      isInGitHeader = false;
      index++;
    } else if (range) {
      const [before, after] = [Number(range[1]), Number(range[3])];
      current().lines.push({ kind: 'note', text: row });
      hunk = { before, after, beforeEnd: before + Number(range[2] ?? 1), afterEnd: after + Number(range[4] ?? 1) };
    } else if (row.startsWith('+')) {
      current().lines.push({ kind: 'added', text: row.slice(1), after: hunk ? hunk.after++ : undefined });
    } else if (row.startsWith('-')) {
      current().lines.push({ kind: 'removed', text: row.slice(1), before: hunk ? hunk.before++ : undefined });
    } else if (row.startsWith(' ') || row === '') {
      current().lines.push({
        kind: 'same',
        text: row.slice(1),
        ...(hunk && { before: hunk.before++, after: hunk.after++ }),
      });
    } else if (!isInGitHeader || !/^(index |new file mode 100644)/.test(row)) {
      current().lines.push({ kind: 'note', text: row });
      // The numbers of the lines after a cut are unknown.
      if (!row.startsWith('\\')) hunk = null;
    }
  }
  return diff.trim() ? files : [];
}

/** Where exactly one line takes the place of another, the text of the other. */
export function counterpartOf(lines: readonly DiffLine[], index: number): string | undefined {
  const first = lines[index]?.kind === 'added' ? index - 1 : index;
  const [above, removed, added, below] = [-1, 0, 1, 2].map((step) => lines[first + step]);
  const isSwap = removed?.kind === 'removed' && added?.kind === 'added';
  if (!isSwap || above?.kind === 'removed' || below?.kind === 'added') return undefined;
  return (index === first ? added : removed).text;
}

/** The words that both lines start with, those that differ, and those that both end with. */
export function splitAtChange(text: string, counterpart: string): [string, string, string] {
  const [own = [], other = []] = [text, counterpart].map((line): string[] => line.match(/\w+|\W/gu) ?? []);
  const most = Math.min(own.length, other.length);
  let start = 0;
  while (start < most && own[start] === other[start]) start++;
  let end = 0;
  while (start + end < most && own.at(-1 - end) === other.at(-1 - end)) end++;
  const join = (from: number, to?: number) => own.slice(from, to).join('');
  return [join(0, start), join(start, own.length - end), join(own.length - end)];
}
