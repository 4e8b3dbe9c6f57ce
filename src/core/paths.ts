import { posix } from 'node:path';

/** Whether a path stays inside the tree and out of `.git`, on every file system that may check it out. */
export function isTreePath(path: string): boolean {
  // `git~1` is Windows' short name for `.git`; it also ignores trailing dots and spaces, and a stream's name after a
  // colon. HFS+ ignores invisible characters.
  const isForbidden = (part: string) => /^(\.{0,2}|(\.git|git~1)[. ]*(:.*)?)$/i.test(part.replace(/\p{Cf}/gu, ''));
  return !path.includes('\0') && !/^[a-z]:/i.test(path) && !path.split(/[/\\]/).some(isForbidden);
}

/** Where a symbolic link leads, from the root of the tree; `null` if that is outside the tree or in `.git`. */
export function linkDestination(path: string, target: string): string | null {
  if (posix.isAbsolute(target)) return null;
  const destination = posix.join(posix.dirname(path), target).replace(/\/$/, '');
  return destination === '.' || isTreePath(destination) ? destination : null;
}

/** Whether `path` is `folder` or lies under it. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** `a/b/c` gives `a` and `a/b`. */
export function parentFolders(path: string): string[] {
  const parts = path.split('/');
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/'));
}

/** Folders that tools fill. A new file in one of them is never part of the user's work. */
export const GENERATED_FOLDERS: ReadonlySet<string> = new Set([
  '.git',
  '.hypothesis',
  '.mypy_cache',
  '.nyc_output',
  '.patchpilot',
  '.pytest_cache',
  '.ruff_cache',
  '.tox',
  '.venv',
  '__pycache__',
  'node_modules',
  'venv',
]);
