import { editBytes } from '../core/edit-file.js';
import { hasCode } from '../core/errors.js';
import { type FileChange, type Patch, toPatch } from '../core/patch.js';
import { isTreePath } from '../core/paths.js';
import type { BaseTree } from '../core/ports/source.js';

interface FileSection {
  from: string | null;
  to: string | null;
  /** The lines of each, without its `@@` line. */
  hunks: string[][];
}

/** A file's part runs up to the next file, or to the signature of `git format-patch`. */
const FILE_SECTION = /^--- (.+)\n\+\+\+ (.+)\n((?:(?!diff -|Index: |--- .+\n\+\+\+ |-- \n\d)[^\n]*\n)*)/gm;

/** What a diff that stood in Markdown would change. Throws `patch_invalid`. */
export async function applyQuotedDiff(diff: string, tree: BaseTree): Promise<Patch> {
  try {
    // Markdown does not keep line ends. A diff that is CRLF throughout takes those of each file that it changes.
    return await tree.applyDiff(Buffer.from(diff.replaceAll('\n', '\r\n')));
  } catch (error) {
    const patch = hasCode(error, 'patch_invalid') ? await applyLoosely(diff, tree) : null;
    if (!patch) throw error;
    return patch;
  }
}

/**
 * Applies a diff as people paste one: line numbers missing or wrong, tabs turned to spaces, line ends changed. Each
 * hunk becomes one edit, so it must fit in exactly one place. `null` if any part cannot be placed.
 */
async function applyLoosely(diff: string, tree: BaseTree): Promise<Patch | null> {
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
    const bytes = current ? applyHunks(current.bytes, hunks) : Buffer.from(textOf(hunks.flat(), '+'));
    if (!bytes || (!to && bytes.length > 0)) return null;
    changes.set(path, { path, before, after: to ? { mode: current?.mode ?? '100644', bytes } : null });
  }
  const patch = toPatch([...changes.values()]);
  return patch.length > 0 ? patch : null;
}

function applyHunks(original: Buffer, hunks: string[][]): Buffer | null {
  let bytes = original;
  for (const lines of hunks) {
    const edit = editBytes(bytes, textOf(lines, '-'), textOf(lines, '+'), 'lines');
    if (edit.kind === 'refused') return null;
    bytes = edit.bytes;
  }
  return bytes;
}

const isChange = (line: string) => /^[-+]/.test(line);

/** One side of a hunk. A line with no sign is context that lost its leading space. */
function textOf(lines: readonly string[], sign: '-' | '+'): string {
  const otherSign = sign === '-' ? '+' : '-';
  return lines
    .filter((line) => !line.startsWith(otherSign) && !line.startsWith('\\'))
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
      const lines = hunk
        .replace(/^@@.*\n/, '')
        .replace(/\n+$/, '')
        .split('\n');
      return lines.some(isChange) ? [lines] : [];
    }),
  }));
}
