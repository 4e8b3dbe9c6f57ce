import { editBytes } from '../core/edit-file.js';
import { type FileChange, type Patch, toPatch } from '../core/patch.js';
import { isTreePath } from '../core/paths.js';
import type { BaseTree } from '../core/ports/source.js';

interface FileSection {
  from: string | null;
  to: string | null;
  hunks: Hunk[];
}

interface Hunk {
  /** The `@@` line, if there is one. */
  header: string;
  lines: string[];
}

const NUMBERED_HEADER = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
/** A file's part runs up to the next file, or to the signature of `git format-patch`. */
const FILE_SECTION = /^--- (.+)\n\+\+\+ (.+)\n((?:(?!diff -|Index: |--- .+\n\+\+\+ |-- \n\d)[^\n]*\n)*)/gm;

/** Whether it changes lines that no `@@` line counts. Git passes over those without a word, and applies the rest. */
export function hasUncountedLines(diff: string, tree: BaseTree): boolean {
  const hunks = splitSections(diff, tree).flatMap((section) => section.hunks);
  return hunks.some(({ header, lines }) => {
    const [isNumbered, oldCount = 1, newCount = 1] = NUMBERED_HEADER.exec(header) ?? [];
    const needed = lines.slice(0, lines.findLastIndex(isChange) + 1);
    return (
      !isNumbered || sideOf(needed, '-').length > Number(oldCount) || sideOf(needed, '+').length > Number(newCount)
    );
  });
}

/**
 * Applies a diff as people paste one: line numbers missing or wrong, tabs turned to spaces, line ends changed. Each
 * hunk becomes one edit, so it must fit in exactly one place. `null` if any part cannot be placed.
 */
export async function applyLoosely(diff: string, tree: BaseTree): Promise<Patch | null> {
  const sections = splitSections(diff, tree);
  // What only git can read must not be dropped in silence.
  const needsGit =
    /^(GIT binary patch|Binary files |(rename|copy) from |(old|new) mode |new file mode (?!100644))/m.test(diff);
  if (needsGit || sections.length < (diff.match(/^diff --git /gm)?.length ?? 1)) return null;

  const changes = new Map<string, FileChange>();
  for (const { from, to, hunks } of sections) {
    const path = to ?? from;
    // `diff x.orig x` names one file in two ways.
    if (!path || !isTreePath(path) || (from && from !== path && tree.entries.has(from))) return null;
    const before = await tree.read(path);
    const current = changes.get(path)?.after ?? before;
    if ((from === null) !== (current === null) || current?.mode === '120000') return null;
    const bytes = current
      ? applyHunks(current.bytes, hunks)
      : Buffer.from(
          textOf(
            hunks.flatMap(({ lines }) => lines),
            '+',
          ),
        );
    if (!bytes || (!to && bytes.length > 0)) return null;
    changes.set(path, { path, before, after: to ? { mode: current?.mode ?? '100644', bytes } : null });
  }
  const patch = toPatch([...changes.values()]);
  return patch.length > 0 ? patch : null;
}

function applyHunks(original: Buffer, hunks: Hunk[]): Buffer | null {
  let bytes = original;
  for (const { lines } of hunks) {
    const edit = editBytes(bytes, textOf(lines, '-'), textOf(lines, '+'), 'lines');
    if (edit.kind === 'refused') return null;
    bytes = edit.bytes;
  }
  return bytes;
}

const isChange = (line: string) => /^[-+]/.test(line);

/** One side of a hunk. A line with no sign is context that lost its leading space. */
function sideOf(lines: readonly string[], sign: '-' | '+'): string[] {
  const otherSign = sign === '-' ? '+' : '-';
  return lines.filter((line) => !line.startsWith(otherSign) && !line.startsWith('\\'));
}

function textOf(lines: readonly string[], sign: '-' | '+'): string {
  return sideOf(lines, sign)
    .map((line) => `${line.replace(/^[-+ ]/, '')}\n`)
    .join('');
}

function splitSections(diff: string, tree: BaseTree): FileSection[] {
  const pathOf = (header: string) => {
    const name = header.replace(/(\t| \d{4}-\d\d-\d\d ).*/, '').trim();
    if (name === '/dev/null') return null;
    return tree.entries.has(name) ? name : name.replace(/^[ab]\//, '');
  };
  return [...diff.matchAll(FILE_SECTION)].map(([, from = '', to = '', body = '']) => ({
    from: pathOf(from),
    to: pathOf(to),
    hunks: body.split(/^(?=@@)/m).flatMap((hunk) => {
      const lines = hunk.replace(/\n+$/, '').split('\n');
      const [header = ''] = hunk.startsWith('@@') ? lines.splice(0, 1) : [];
      return lines.some(isChange) ? { header, lines } : [];
    }),
  }));
}
