import { editBytes } from '../core/edit-file.js';
import { type FileChange, type Patch, toPatch } from '../core/patch.js';
import { isTreePath } from '../core/paths.js';
import type { BaseTree } from '../core/ports/source.js';

interface FileSection {
  from: string | null;
  to: string | null;
  hunks: string[][];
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
    if (!path || !isTreePath(path) || (from && from !== path)) return null;
    const before = await tree.read(path);
    const current = changes.get(path)?.after ?? before;
    if ((from === null) !== (current === null) || current?.mode === '120000') return null;
    const bytes = current ? applyHunks(current.bytes, hunks) : Buffer.from(textOf(hunks.flat(), '+'));
    if (!bytes || (!to && bytes.length > 0)) return null;
    changes.set(path, { path, before, after: to ? { mode: current?.mode ?? '100644', bytes } : null });
  }
  return toPatch([...changes.values()]);
}

function applyHunks(original: Buffer, hunks: string[][]): Buffer | null {
  let bytes = original;
  for (const hunk of hunks) {
    const edit = editBytes(bytes, textOf(hunk, '-'), textOf(hunk, '+'));
    if (edit.kind === 'refused') return null;
    bytes = edit.bytes;
  }
  return bytes;
}

/** One side of a hunk. A line with no sign is context that lost its leading space. */
function textOf(hunk: readonly string[], sign: '-' | '+'): string {
  const otherSign = sign === '-' ? '+' : '-';
  const lines = hunk.filter((line) => !line.startsWith(otherSign) && !line.startsWith('\\'));
  return lines.map((line) => `${line.replace(/^[-+ ]/, '')}\n`).join('');
}

function splitSections(diff: string, tree: BaseTree): FileSection[] {
  const pathOf = (header: string) => {
    const name = header.replace(/\t.*/, '').trim();
    if (name === '/dev/null') return null;
    return tree.entries.has(name) ? name : name.replace(/^[ab]\//, '');
  };
  const sections = diff.matchAll(/^--- (.+)\n\+\+\+ (.+)\n((?:(?!diff --git |--- .+\n\+\+\+ ).*\n)*)/gm);
  return [...sections].map(([, from = '', to = '', body = '']) => ({
    from: pathOf(from),
    to: pathOf(to),
    hunks: body.split(/^@@.*\n/m).flatMap((hunk) => (hunk.trim() ? [hunk.replace(/\n+$/, '').split('\n')] : [])),
  }));
}
