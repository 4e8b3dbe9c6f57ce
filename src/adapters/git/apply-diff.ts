import { PatchPilotError } from '../../core/errors.js';
import { ForbiddenPathError } from '../../core/forbidden-path.js';
import { type FileMode, type FileState, MAX_PATCH_BYTES, type Patch, toPatch } from '../../core/patch.js';
import { isTreePath } from '../../core/paths.js';
import type { BaseTree } from '../../core/ports/source.js';
import { type Git, type GitResult, reasonOf, recordsOf } from './git.js';
import { formatDiff, mendDiff } from './mend-diff.js';
import { ABSENT, GITLINK, withBytes } from './objects.js';
import { type FileDiff, invalidDiff } from './parse-diff.js';

/** A few bytes of binary delta can ask git for any amount of memory. */
const ALLOCATION_LIMIT = '256m';

/** Applies the diff to an index that holds the tree, and reads back what changed. */
export async function applyDiff(git: Git, tree: BaseTree, diff: Buffer, prefix: string): Promise<Patch> {
  const parts = await mendDiff(diff, tree, prefix);
  const files = parts.filter((part) => typeof part !== 'string');
  if (files.length === 0) throw emptyDiff();
  if (files.some(namesGitlink)) throw submoduleChanged();

  const args = ['apply', '--cached', '--whitespace=nowarn', ...(hasZeroContext(files) ? ['--unidiff-zero'] : [])];
  const result = await git.with({ GIT_ALLOC_LIMIT: ALLOCATION_LIMIT }).attempt(args, formatDiff(parts));
  if (!result.ok) throw explainRefusal(result);

  const patch = await readChanges(git, tree.base.tree);
  if (patch.length === 0) throw emptyDiff();
  return patch;
}

function namesGitlink({ header }: FileDiff): boolean {
  return header.some((line) => /^(index \S+|[a-z ]+ mode) 160000$/.test(line));
}

/**
 * Whether this came from `diff -U0`. Unless told so, git takes a hunk without context to be at the end of its file.
 * A hunk that covers a whole file has no context either, so it proves nothing.
 */
function hasZeroContext(files: readonly FileDiff[]): boolean {
  const hunks = files.flatMap((file) => file.hunks);
  return (
    hunks.some(({ oldStart, oldCount }) => oldStart > Math.min(oldCount, 1)) &&
    !hunks.some(({ lines }) => lines.some((line) => line.startsWith(' ')))
  );
}

function explainRefusal(result: GitResult): PatchPilotError {
  const [, invalid, behindLink] =
    /invalid path '(.*)'|affected file '(.*)' is beyond a symbolic link/.exec(result.stderr) ?? [];
  const forbidden = invalid ?? behindLink;
  if (forbidden !== undefined) return new ForbiddenPathError(forbidden);
  if (/attempting to allocate \d+ over limit/.test(result.stderr)) return patchTooLarge();
  return invalidDiff(
    reasonOf(result)
      .replace(/; [^;]+: patch does not apply/g, '')
      .replaceAll(' in index', ''),
  );
}

interface Side {
  path: string;
  side: 'before' | 'after';
  mode: string;
  blobId: string;
}

async function readChanges(git: Git, tree: string): Promise<Patch> {
  const records = recordsOf(await git.run(['diff-index', '--cached', '--raw', '-z', '--no-renames', tree]));
  const sides: Side[] = [];
  for (let at = 0; at < records.length; at += 2) {
    const [oldMode = '', newMode = '', oldId = '', newId = ''] = records[at]?.slice(1).split(' ') ?? [];
    const path = records[at + 1] ?? '';
    if (!isTreePath(path)) throw new ForbiddenPathError(path);
    if (oldMode === GITLINK || newMode === GITLINK) throw submoduleChanged();
    if (oldMode !== ABSENT) sides.push({ path, side: 'before', mode: oldMode, blobId: oldId });
    if (newMode !== ABSENT) sides.push({ path, side: 'after', mode: newMode, blobId: newId });
  }

  const changes = new Map<string, Record<Side['side'], FileState | null>>();
  let size = 0;
  for await (const { path, side, mode, bytes } of withBytes(git, sides)) {
    if (side === 'after') size += bytes.length;
    if (size > MAX_PATCH_BYTES) throw patchTooLarge();
    changes.set(path, { before: null, after: null, ...changes.get(path), [side]: { mode: mode as FileMode, bytes } });
  }
  return toPatch([...changes].map(([path, change]) => ({ path, ...change })));
}

const emptyDiff = () =>
  new PatchPilotError(
    'patch_invalid',
    'The diff changes nothing: it is empty, or not a unified diff.',
    'Give the output of `git diff` or `diff -u`, with its ---, +++ and @@ lines.',
  );

export const submoduleChanged = () =>
  new PatchPilotError(
    'patch_invalid',
    'The change adds, removes or moves a submodule, and a patch can hold only files.',
    'Make the change to the submodule separately.',
  );

export const patchTooLarge = () =>
  new PatchPilotError(
    'patch_invalid',
    `The changed files hold more than ${MAX_PATCH_BYTES / 2 ** 20} MB together.`,
    'Leave generated and large files out of the change, or split it.',
  );
