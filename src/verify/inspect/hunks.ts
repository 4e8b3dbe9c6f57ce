import { type FileChange, type FileState, isSameFile, type Patch, toPatch } from '../../core/patch.js';
import { isBinary } from '../../core/text.js';
import { debugStatements, type HunkKind, isProseFile, isScratch, kindOfChange } from './hunk-kinds.js';
import { parseInspectable } from './inspectable.js';
import { type LineChange, lineChanges, lineNumbers, linesOf } from './line-changes.js';
import { tokensOf } from './tokens.js';

/** A part of a patch that can be taken back by itself. */
export interface Hunk {
  path: string;
  /** Its first line after the patch; 1 for a whole file. */
  line: number;
  addedLines: number[];
  kind: HunkKind;
  /** What to take back: some lines, or whole files, of which a rename has two. */
  extent: LineChange | { paths: string[] };
}

/** Every change of the patch, with no context, in the order of its files and lines. */
export async function hunksOf(source: Patch): Promise<Hunk[]> {
  const renames = findRenames(source);
  const oldPaths = new Set(renames.values());
  const hunks: Hunk[] = [];
  for (const change of source) {
    const { path, before, after } = change;
    const from = renames.get(path);
    if (from) {
      const kind = isProseFile(path) && isProseFile(from) ? 'prose' : 'code';
      hunks.push({ path, line: 1, addedLines: [], kind, extent: { paths: [from, path] } });
    } else if (isText(before) && isText(after) && before.mode === after.mode) {
      hunks.push(...(await lineHunks(path, before.bytes, after.bytes)));
    } else if (!oldPaths.has(path)) {
      hunks.push(fileHunk(change, source));
    }
  }
  return hunks;
}

/** The patch with these of its own hunks taken back. All of them must come from one call of `hunksOf(source)`. */
export function withoutHunks(source: Patch, hunks: readonly Hunk[]): Patch {
  const wholeFiles = new Set(hunks.flatMap(({ extent }) => ('paths' in extent ? extent.paths : [])));
  const kept = source.filter(({ path }) => !wholeFiles.has(path));
  return toPatch(
    kept.map(({ path, before, after }) => {
      const changes = hunks.flatMap((hunk) => (hunk.path === path && 'added' in hunk.extent ? [hunk.extent] : []));
      if (!before || !after || changes.length === 0) return { path, before, after };
      return { path, before, after: { ...after, bytes: takeBack(before.bytes, after.bytes, changes) } };
    }),
  );
}

function takeBack(before: Buffer, after: Buffer, changes: LineChange[]): Buffer {
  const [old, now] = [linesOf(before), linesOf(after)];
  const pieces: string[][] = [];
  let at = 0;
  for (const { removed, added } of changes.toSorted(
    (a, b) => a.added.start - b.added.start || a.added.end - b.added.end,
  )) {
    pieces.push(now.slice(at, added.start), old.slice(removed.start, removed.end));
    at = added.end;
  }
  const lines = [...pieces, now.slice(at)].flat();
  // What was the last line may now have another after it.
  const ended = lines.map((line, index) => (index < lines.length - 1 && !line.endsWith('\n') ? `${line}\n` : line));
  return Buffer.from(ended.join(''), 'latin1');
}

function isText(file: FileState | null): file is FileState {
  return file !== null && file.mode !== '120000' && !isBinary(file.bytes);
}

/** From each new path to the old one. Empty files are all alike, so they are not paired. */
function findRenames(patch: Patch): Map<string, string> {
  const deletions = new Set(patch.filter(({ before, after }) => !after && before?.bytes.length));
  const renames = new Map<string, string>();
  for (const { path, before, after } of patch) {
    const deletion = before ? undefined : [...deletions].find((deleted) => isSameFile(deleted.before, after));
    if (deletion && deletions.delete(deletion)) renames.set(path, deletion.path);
  }
  return renames;
}

function fileHunk(change: FileChange, source: Patch): Hunk {
  const { path, before, after } = change;
  const changes = isText(after) ? lineChanges(linesOf(before?.bytes), linesOf(after.bytes)) : [];
  const kind = isScratch(change, source) ? 'scratch' : isProseFile(path) ? 'prose' : 'code';
  return {
    path,
    line: 1,
    addedLines: changes.flatMap(({ added }) => lineNumbers(added)),
    kind,
    extent: { paths: [path] },
  };
}

async function lineHunks(path: string, before: Buffer, after: Buffer): Promise<Hunk[]> {
  const oldLines = linesOf(before);
  const changes = lineChanges(oldLines, linesOf(after));
  const toHunk = (extent: LineChange, kind: HunkKind): Hunk => {
    return { path, line: extent.added.start + 1, addedLines: lineNumbers(extent.added), kind, extent };
  };
  if (isProseFile(path)) return changes.map((change) => toHunk(change, 'prose'));
  const [old, now] = [await parseInspectable(path, before), await parseInspectable(path, after)];
  if (!old || !now) return changes.map((change) => toHunk(change, 'code'));

  const [oldTokens, newTokens, prints] = [tokensOf(old), tokensOf(now), debugStatements(now)];
  return changes.flatMap((change) => {
    const { removed, added } = change;
    // A print that takes the place of another is the program's own output.
    const rewritesOutput = oldLines
      .slice(removed.start, removed.end)
      .some((line) => /\b(print\s*\(|console\.)/.test(line));
    const debugLines = prints
      .filter(({ line, endLine }) => !rewritesOutput && line > added.start && endLine <= added.end)
      .flatMap(({ line, endLine }) => lineNumbers({ start: line - 1, end: endLine }));
    return splitOff(change, new Set(debugLines)).map(({ isDebug, ...part }) =>
      toHunk(part, isDebug ? 'debug' : kindOfChange(oldTokens, newTokens, part)),
    );
  });
}

/** Gives each run of debug lines a change of its own. The removed lines go with the first of the others. */
function splitOff(
  { removed, added }: LineChange,
  debugLines: ReadonlySet<number>,
): (LineChange & { isDebug: boolean })[] {
  const nothing = { start: removed.end, end: removed.end };
  const parts: (LineChange & { isDebug: boolean })[] = [];
  for (const line of lineNumbers(added)) {
    const last = parts.at(-1);
    if (last?.isDebug === debugLines.has(line)) last.added.end = line;
    else parts.push({ removed: nothing, added: { start: line - 1, end: line }, isDebug: debugLines.has(line) });
  }
  const real = parts.find(({ isDebug }) => !isDebug);
  if (real) real.removed = removed;
  else if (removed.end > removed.start)
    parts.push({ removed, added: { start: added.end, end: added.end }, isDebug: false });
  return parts;
}
