import type { BaseTree } from '../../core/ports/source.js';
import { type Paths, pathsIn, withPaths } from './diff-paths.js';
import { type DiffPart, type FileDiff, parseDiff } from './parse-diff.js';

type Files = Pick<BaseTree, 'entries' | 'read'>;

/**
 * Undoes what editors, shells and web forms do to a diff, and gives its names git's usual form. No line moves, so
 * the line numbers in git's complaints hold for the original.
 * @param prefix where the tree lies in its repository
 */
export async function mendDiff(diff: Buffer, tree: Files, prefix: string): Promise<DiffPart[]> {
  const text = toUtf8(diff)
    .toString('latin1')
    .replace(/^\xef\xbb\xbf/, '');
  const lines = text.replace(/\n$/, '').split('\n');
  // In a true diff of a CRLF file, only the file's own lines end in CR, never a header.
  const wasSavedWithCrlf = lines.find((line) => /^(diff --git |@@ -\d)/.test(line))?.endsWith('\r') ?? false;

  const written = parseDiff(wasSavedWithCrlf ? lines.map((line) => line.replace(/\r$/, '')) : lines);
  const pathsOf = ({ header }: FileDiff) => pathsIn(header, (path) => tree.entries.has(path));
  const named = written.flatMap((part) => (typeof part === 'string' ? [] : pathsOf(part)));
  const start = startsAtRepository(named, tree, prefix) ? prefix.length : 0;

  const parts: DiffPart[] = [];
  for (const part of written) {
    if (typeof part === 'string') {
      parts.push(part);
      continue;
    }
    const { from, to } = pathsOf(part);
    parts.push(await mendFile(part, { from: from.slice(start), to: to.slice(start) }, tree, wasSavedWithCrlf));
  }
  return parts;
}

/** `git diff` names files from the repository's root, wherever it is run. But `shop/` may hold a `shop/` of its own. */
function startsAtRepository(named: readonly Paths[], { entries }: Files, prefix: string): boolean {
  const isBelow = ({ from, to }: Paths) => from.startsWith(prefix) && to.startsWith(prefix) && !entries.has(from);
  if (!prefix || !named.every(isBelow)) return false;
  const isKnown = named.some(({ from }) => entries.has(from.slice(prefix.length)));
  return isKnown || ![...entries.keys()].some((path) => path.startsWith(prefix));
}

export function formatDiff(parts: readonly DiffPart[]): Buffer {
  const lines = parts.flatMap((part) =>
    typeof part === 'string' ? part : [...part.header, ...part.hunks.flatMap((hunk) => [hunk.header, ...hunk.lines])],
  );
  // Binary data ends with a blank line, which trimming removes. After anything else git ignores it.
  return Buffer.from(`${lines.join('\n')}\n\n`, 'latin1');
}

/** Anything but UTF-16 is left as it is: a diff's lines have the encodings of their files. */
function toUtf8(diff: Buffer): Buffer {
  const [first, second] = diff;
  if (second === 0 || (first === 0xff && second === 0xfe)) return Buffer.from(new TextDecoder('utf-16le').decode(diff));
  if (first === 0 || (first === 0xfe && second === 0xff)) return Buffer.from(new TextDecoder('utf-16be').decode(diff));
  return diff;
}

async function mendFile(
  { header, hunks }: FileDiff,
  paths: Paths,
  tree: Files,
  wasSavedWithCrlf: boolean,
): Promise<FileDiff> {
  const allLines = hunks.flatMap((hunk) => hunk.lines);
  // Saving with CRLF hides which of the CRs belong to the file. Only the file can tell.
  const mayLackEveryCr = wasSavedWithCrlf && !allLines.some((line) => line.endsWith('\r'));
  const mayLackCr = (line: string) => line === '' || (mayLackEveryCr && !line.startsWith('\\'));
  const isCrlfFile = allLines.some(mayLackCr) && endsLinesWithCrlf((await tree.read(paths.from))?.bytes);
  // `diff -u` in a checkout with CRLF shows the CRs, which the tree lacks just as the commit does.
  const oldLines = allLines.filter((line, index) => /^[ -]/.test(line) && !allLines[index + 1]?.startsWith('\\'));
  const showsCrs = oldLines.length > 0 && oldLines.every((line) => line.endsWith('\r'));
  const hasSpareCrs = showsCrs && (await tree.read(paths.from))?.bytes.includes('\r') === false;

  const mendLine = (line: string, index: number, lines: string[]) => {
    if (hasSpareCrs) return line.replace(/\r$/, '') || ' ';
    const hasLineEnd = !lines[index + 1]?.startsWith('\\');
    const space = line === '' || line === '\r' ? ' ' : '';
    return `${space}${line}${isCrlfFile && hasLineEnd && mayLackCr(line) ? '\r' : ''}`;
  };
  return {
    header: withPaths(header, paths),
    hunks: hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(mendLine) })),
  };
}

function endsLinesWithCrlf(bytes: Buffer | undefined): boolean {
  const text = bytes?.toString('latin1') ?? '';
  return text.includes('\r\n') && !/(?<!\r)\n/.test(text);
}
