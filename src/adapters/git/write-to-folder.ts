import * as fs from 'node:fs';
import { join } from 'node:path';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import { ForbiddenPathError } from '../../core/forbidden-path.js';
import type { FileChange, FileState, Patch } from '../../core/patch.js';
import { isTreePath, parentFolders } from '../../core/paths.js';
import { attempt, filesChanged, type SwapStep, statOf, swap } from './swap.js';
import { requireFolder, trustsExecutableBit, userGit } from './user-repository.js';
import { readWorkingFile } from './working-files.js';
import { inWorkingForm } from './working-form.js';

// From the check to the last rename all is synchronous, so that no signal handler can end the process half way.

interface Target {
  root: string;
  /** The paths that the patch deletes. */
  deleted: ReadonlySet<string>;
  hasModes: boolean;
}

/** Applies the whole patch to the user's files, or none of it. Throws `files_changed` if they are not as it expects. */
export async function writeToFolder(folder: string, fix: Patch): Promise<void> {
  const forbidden = fix.find(({ path }) => !isTreePath(path));
  if (forbidden) throw new ForbiddenPathError(forbidden.path);
  const root = await requireFolder(folder);
  const patch = await inWorkingForm(root, fix);
  const deleted = new Set(patch.filter(({ after }) => !after).map(({ path }) => path));
  const target = { root, deleted, hasModes: await trustsExecutableBit(userGit(root)) };

  try {
    const changed = patch.filter((change) => !isAsExpected(target, change)).map(({ path }) => path);
    if (changed.length > 0) throw filesChanged(changed);
    replaceFiles(root, patch);
  } catch (cause) {
    if (cause instanceof PatchPilotError) throw cause;
    const message = `Could not write to ${root}, so no file was changed: ${messageOf(cause)}.`;
    throw new PatchPilotError('source_failed', message, 'Check its permissions and its free space.', { cause });
  }
  for (const path of deleted) removeEmptyFolders(root, path);
}

/** The outermost of the path's folders that is not a real folder: it is missing, or a file, or a link. */
function firstNonFolder(root: string, path: string): string | undefined {
  return parentFolders(path).find((parent) => !statOf(root, parent)?.isDirectory());
}

function isAsExpected(target: Target, { path, before }: FileChange): boolean {
  const { root, deleted, hasModes } = target;
  const gap = firstNonFolder(root, path);
  if (gap !== undefined) return !before && (deleted.has(gap) || !statOf(root, gap));

  const stats = statOf(root, path);
  if (!stats) return !before;
  if (!before) return stats.isDirectory() && willBeEmptied(target, path);
  const hasMode = !hasModes || isExecutable(stats) === (before.mode === '100755');
  const hasType = before.mode === '120000' ? stats.isSymbolicLink() : stats.isFile() && hasMode;
  return hasType && readWorkingFile(root, { path, mode: before.mode }).equals(before.bytes);
}

function willBeEmptied(target: Target, folder: string): boolean {
  return fs.readdirSync(join(target.root, folder), { withFileTypes: true }).every((entry) => {
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? willBeEmptied(target, path) : target.deleted.has(path);
  });
}

const isExecutable = (stats: fs.Stats) => (stats.mode & 0o100) !== 0;

/** Writes the new files to a folder on the same file system, and then swaps them in. */
function replaceFiles(root: string, patch: Patch): void {
  swap(
    root,
    (staging) => stepsFor(root, patch, staging),
    (staging) => {
      for (const [index, { path, before, after }] of patch.entries()) {
        if (after) stage(join(root, staging, `new-${index}`), after, before ? statOf(root, path) : undefined);
      }
    },
  );
}

/** Deletions go first, to make room for a folder that takes the place of a file. */
function stepsFor(root: string, patch: Patch, staging: string): SwapStep[] {
  const isFolder = (path: string) => firstNonFolder(root, path) === undefined && statOf(root, path)?.isDirectory();
  const putAside = (path: string, index: number) => ({ from: path, to: `${staging}/old-${index}` });
  const steps: SwapStep[] = patch.flatMap(({ path, after }, index) => (after ? [] : putAside(path, index)));
  const made = new Set<string>();
  for (const [index, { path, before, after }] of patch.entries()) {
    if (!after) continue;
    for (const parent of parentFolders(path).filter((folder) => !made.has(folder) && !isFolder(folder))) {
      made.add(parent);
      steps.push({ from: null, to: parent });
    }
    if (before || isFolder(path)) steps.push(putAside(path, index));
    steps.push({ from: `${staging}/new-${index}`, to: path });
  }
  return steps;
}

function stage(path: string, { mode, bytes }: FileState, old: fs.Stats | undefined): void {
  const shouldRun = mode === '100755';
  if (mode === '120000') fs.symlinkSync(bytes, path);
  else fs.writeFileSync(path, bytes, { mode: shouldRun ? 0o777 : 0o666, flush: true });
  // Root, in a container, would otherwise take the user's file away from them.
  if (old && process.getuid?.() === 0) attempt(() => fs.lchownSync(path, old.uid, old.gid));
  if (mode === '120000' || !old?.isFile()) return;

  const bits = old.mode & 0o7777;
  // Whoever may read a file that becomes executable may run it.
  const flipped = shouldRun ? bits | ((bits & 0o444) >> 2) : bits & ~0o111;
  fs.chmodSync(path, shouldRun === isExecutable(old) ? bits : flipped);
}

function removeEmptyFolders(root: string, path: string): void {
  // The patch may have put a link where one of these folders was.
  if (firstNonFolder(root, path) !== undefined) return;
  for (const parent of parentFolders(path).toReversed()) {
    if (!attempt(() => fs.rmdirSync(join(root, parent)))) return;
  }
}
