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

/**
 * Splits a unified diff into files of numbered lines. Unlike a parser for applying one, it refuses nothing: a diff
 * that an issue quotes may be malformed and a long one is cut in the middle, and both must still be shown.
 */
export function readDiff(diff: string): DiffFile[] {
  const files: DiffFile[] = [];
  const rows = diff.replace(/\r?\n$/, '').split(/\r?\n/);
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
      if (!isInGitHeader) startFile(pathIn(next.startsWith('+++ /dev/null') ? row : next));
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
    } else if (!isInGitHeader || !row.startsWith('index ')) {
      current().lines.push({ kind: 'note', text: row });
      // The numbers of the lines after a cut are unknown.
      if (!row.startsWith('\\')) hunk = null;
    }
  }
  return diff.trim() ? files : [];
}
