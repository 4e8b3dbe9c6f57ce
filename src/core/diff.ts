import { isUtf8 } from 'node:buffer';
import { deflateSync } from 'node:zlib';
import { type StructuredPatchHunk as Hunk, structuredPatch } from 'diff';
import { blobId, type FileChange, type FileState, type Patch } from './patch.js';
import { isBinary } from './text.js';

// Inside this file, a string of content holds one byte to a character, so that every encoding survives.

/** One `diff --git` block. */
interface Section extends FileChange {
  renamedFrom?: string;
}

interface Style {
  isForGit: boolean;
  isBinary(bytes: Buffer): boolean;
}

const CONTEXT_LINES = 3;
const NO_BYTES = Buffer.alloc(0);
const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '"': '\\"', '\\': '\\\\' };

/** A diff from which `git apply` makes exactly the patch's bytes and modes. */
export function renderDiff(patch: Patch): Buffer {
  return Buffer.from(render(patch, { isForGit: true, isBinary }), 'latin1');
}

/** The same as text, to be saved as UTF-8. Files in other encodings go in binary form. */
export function diffText(patch: Patch): string {
  const isNotText = (bytes: Buffer) => bytes.includes(0) || !isUtf8(bytes);
  return Buffer.from(render(patch, { isForGit: true, isBinary: isNotText }), 'latin1').toString();
}

/** For people and models: no hashes, no binary data, and names as they are spelt. */
export function readableDiff(patch: Patch): string {
  return render(patch, { isForGit: false, isBinary }).replace(/[^\n]+/g, (line) => {
    const bytes = Buffer.from(line, 'latin1');
    return isUtf8(bytes) ? bytes.toString() : line;
  });
}

/** Changed lines for each path of the patch. A binary file has none, nor has either end of an exact rename. */
export function diffStat(patch: Patch): { path: string; added: number; removed: number }[] {
  const renamed = new Set([...findRenames(patch)].flatMap(([to, from]) => [to, from.path]));
  return patch.map(({ path, before, after }) => {
    const [old, now] = [bytesOf(before), bytesOf(after)];
    const hasLines = !renamed.has(path) && !isBinary(old) && !isBinary(now);
    const lines = hasLines ? hunksBetween(old, now).flatMap((hunk) => hunk.lines) : [];
    const countOf = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
    return { path, added: countOf('+'), removed: countOf('-') };
  });
}

/** Where a change shows in the new file: each added line, and the line above each removed one. */
export function changedLineNumbers({ before, after }: FileChange): number[] {
  return hunksBetween(bytesOf(before), bytesOf(after)).flatMap(({ newStart, lines }) => {
    let number = newStart - 1;
    return lines.flatMap((line, index) => {
      if (/^[ +]/.test(line)) number++;
      const isOnlyRemoved = line.startsWith('-') && !/^[-+\\]/.test(lines[index + 1] ?? '');
      return line.startsWith('+') || isOnlyRemoved ? number : [];
    });
  });
}

/** A path as git writes it in a diff: ASCII, in quotes if anything had to be escaped. */
export function quotePath(path: string): string {
  return quote(path, /[^ -~]|["\\]/g);
}

function quote(path: string, unsafe: RegExp): string {
  const bytes = Buffer.from(path).toString('latin1');
  const escaped = bytes.replace(unsafe, (c) => ESCAPES[c] ?? `\\${c.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return escaped === bytes ? bytes : `"${escaped}"`;
}

const bytesOf = (file: FileState | null) => file?.bytes ?? NO_BYTES;
const isLink = (file: FileState) => file.mode === '120000';

function render(patch: Patch, style: Style): string {
  const lines = sectionsOf(patch).flatMap((section) => renderSection(section, style));
  return lines.map((line) => `${line}\n`).join('');
}

function sectionsOf(patch: Patch): Section[] {
  const renames = findRenames(patch);
  const sources = new Set(renames.values());
  return patch.flatMap((change): Section[] => {
    const { path, before, after } = change;
    const source = renames.get(path);
    if (source) return [{ path, before: source.before, after, renamedFrom: source.path }];
    if (sources.has(change)) return [];
    if (!before || !after || isLink(before) === isLink(after)) return [change];
    // Git has no way to say that a file becomes a link, but to delete one and add the other.
    return [
      { path, before, after: null },
      { path, before: null, after },
    ];
  });
}

/** For each added path, the deletion whose content it has. Empty files are all alike, so they are not paired. */
function findRenames(patch: Patch): Map<string, FileChange> {
  const keyOf = (file: FileState) => `${isLink(file)} ${blobId(file.bytes)}`;
  const deletions = new Map<string, FileChange[]>();
  for (const change of patch) {
    if (change.after || !change.before?.bytes.length) continue;
    const key = keyOf(change.before);
    if (!deletions.has(key)) deletions.set(key, []);
    deletions.get(key)?.push(change);
  }
  const renames = new Map<string, FileChange>();
  for (const { path, before, after } of patch) {
    const source = !before && after ? deletions.get(keyOf(after))?.shift() : undefined;
    if (source) renames.set(path, source);
  }
  return renames;
}

function renderSection({ path, before, after, renamedFrom }: Section, style: Style): string[] {
  const name = (text: string) => (style.isForGit ? quotePath(text) : quote(text, /[^ -~\x80-\xff]|["\\]/g));
  const [a, b] = [name(`a/${renamedFrom ?? path}`), name(`b/${path}`)];
  const [old, now] = [bytesOf(before), bytesOf(after)];
  const header = [`diff --git ${a} ${b}`, ...modeLines(before, after)];
  if (renamedFrom) header.push('similarity index 100%', `rename from ${name(renamedFrom)}`, `rename to ${name(path)}`);
  // Git lets a folder take the place of a renamed link only if the diff gives the link's mode.
  if (renamedFrom && before && isLink(before) && style.isForGit) header.push(indexLine(before, after));
  if (before && after && old.equals(now)) return header;

  const isData = style.isBinary(old) || style.isBinary(now);
  if (style.isForGit) header.push(indexLine(before, after));
  if (isData && !style.isForGit) return [...header, `Binary file ${name(path)} changed`];
  if (isData) return [...header, 'GIT binary patch', ...binaryLiteral(now), ...binaryLiteral(old)];
  if (old.equals(now)) return header;

  // The tab shows where a name with spaces ends.
  const label = (file: FileState | null, text: string) =>
    file ? text + (text.includes(' ') ? '\t' : '') : '/dev/null';
  return [...header, `--- ${label(before, a)}`, `+++ ${label(after, b)}`, ...hunksBetween(old, now).flatMap(hunkLines)];
}

function modeLines(before: FileState | null, after: FileState | null): string[] {
  if (!before) return [`new file mode ${after?.mode}`];
  if (!after) return [`deleted file mode ${before.mode}`];
  return before.mode === after.mode ? [] : [`old mode ${before.mode}`, `new mode ${after.mode}`];
}

function indexLine(before: FileState | null, after: FileState | null): string {
  const id = (file: FileState | null) => (file ? blobId(file.bytes) : '0'.repeat(40));
  return `index ${id(before)}..${id(after)}${before?.mode === after?.mode ? ` ${after?.mode}` : ''}`;
}

function hunkLines({ oldStart, oldLines, newStart, newLines, lines }: Hunk): string[] {
  const range = (start: number, count: number) => (count === 1 ? start : `${count ? start : start - 1},${count}`);
  return [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`, ...lines];
}

function hunksBetween(oldBytes: Buffer, newBytes: Buffer): Hunk[] {
  const [old, now] = [oldBytes.toString('latin1'), newBytes.toString('latin1')];
  const [oldLines, newLines] = [linesOf(old), linesOf(now)];
  // The search costs up to lines times edits. A cap on edits, unlike a timeout, gives the same diff on every machine.
  const maxEditLength = Math.min(2_000, Math.ceil(1e8 / (oldLines.length + newLines.length)));
  const shortest = structuredPatch('', '', old, now, '', '', { context: CONTEXT_LINES, maxEditLength });
  return shortest?.hunks ?? [oneHunk(oldLines, newLines)];
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Replaces everything from the first difference to the last. */
function oneHunk(old: string[], now: string[]): Hunk {
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === now[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;

  const start = Math.max(0, head - CONTEXT_LINES);
  const [above, below] = [old.slice(start, head), old.slice(old.length - tail).slice(0, CONTEXT_LINES)];
  const [removed, added] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  const mark = (sign: string, lines: string[]) =>
    lines.flatMap((line) =>
      line.endsWith('\n') ? sign + line.slice(0, -1) : [sign + line, '\\ No newline at end of file'],
    );
  return {
    oldStart: start + 1,
    newStart: start + 1,
    oldLines: above.length + removed.length + below.length,
    newLines: above.length + added.length + below.length,
    lines: [...mark(' ', above), ...mark('-', removed), ...mark('+', added), ...mark(' ', below)],
  };
}

/** Deflated, in base 85, at most 52 bytes to a line, each line led by a letter that gives its length. */
function binaryLiteral(bytes: Buffer): string[] {
  const data = deflateSync(bytes);
  const lines = [`literal ${bytes.length}`];
  for (let start = 0; start < data.length; start += 52) {
    const length = Math.min(52, data.length - start);
    const padded = Buffer.concat([data.subarray(start, start + length)], Math.ceil(length / 4) * 4);
    let line = BASE85.charAt(BASE85.indexOf('A') + length - 1);
    for (let at = 0; at < padded.length; at += 4) {
      const word = padded.readUInt32BE(at);
      for (let unit = 85 ** 4; unit >= 1; unit /= 85) line += BASE85.charAt(Math.floor(word / unit) % 85);
    }
    lines.push(line);
  }
  return [...lines, ''];
}
