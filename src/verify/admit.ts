import ignore from 'ignore';
import { type FileChange, MAX_PATCH_BYTES, type Patch } from '../core/patch.js';
import { isTreePath, isWithin, linkDestination, parentFolders } from '../core/paths.js';
import type { Reason } from '../core/verdict.js';
import { isTestSide } from '../toolchains/index.js';
import type { Workbench } from './workbench.js';

const ALWAYS_PROTECTED = ['/.github/workflows', '/.github/patchpilot.yml'];

export type Bounds = Pick<Workbench, 'tree' | 'protectedPaths' | 'migration'>;

/** Why no patch may change this path, if none may. */
export function whyProtected(path: string, { tree, protectedPaths, migration }: Bounds): string | null {
  if (!isTreePath(path)) return `${path} is outside the repository's files.`;
  if (path === migration?.contract?.file || (migration?.areTestsFixed && isTestSide(path)))
    return `${path} belongs to the protected cases, which a migration may not change.`;
  const submodule = tree.submodules.find((folder) => isWithin(path, folder));
  if (submodule) return `${path} belongs to the submodule ${submodule}.`;
  // A file or link named `.github` would replace the folder, and everything protected in it.
  if (path.toLowerCase() === '.github' || ignore().add(ALWAYS_PROTECTED).ignores(path)) {
    return `${path} is protected: no proof covers a change to workflows or to PatchPilot's own configuration.`;
  }
  return ignore().add(protectedPaths).ignores(path)
    ? `${path} is listed under \`protected\` in .github/patchpilot.yml.`
    : null;
}

/** What can be held against a patch without running anything. */
export function admit(patch: Patch, bounds: Bounds): Reason[] {
  const invalid = whyInvalid(patch, bounds);
  const forbidden = patch.flatMap(
    (change) => whyProtected(change.path, bounds) ?? whyBadLink(change, patch, bounds) ?? [],
  );
  return [
    ...(invalid ? [{ code: 'patch_invalid' as const, message: invalid }] : []),
    ...forbidden.map((message) => ({ code: 'protected_path' as const, message })),
  ];
}

function whyInvalid(patch: Patch, { tree }: Bounds): string | null {
  if (patch.length === 0) return 'The patch changes nothing.';
  const size = patch.reduce((sum, { after }) => sum + (after?.bytes.length ?? 0), 0);
  if (size > MAX_PATCH_BYTES) return `The changed files hold more than ${MAX_PATCH_BYTES / 2 ** 20} MB.`;
  const changed = new Map(patch.map(({ path, after }) => [path, after]));
  const isFileAfterwards = (path: string) => (changed.has(path) ? changed.get(path) !== null : tree.entries.has(path));
  const blocked = patch.find(({ path, after }) => after && parentFolders(path).some(isFileAfterwards));
  return blocked ? `${blocked.path} lies under a file or a link, where no file can be.` : null;
}

function whyBadLink({ path, after }: FileChange, patch: Patch, { tree }: Bounds): string | null {
  if (after?.mode !== '120000') return null;
  const target = after.bytes.toString();
  const isLink = (at: string) => (patch.find((c) => c.path === at)?.after ?? tree.entries.get(at))?.mode === '120000';
  // `other-link/..` leads wherever the other link's parent is, which the text of the target does not show.
  const passesThroughLink = parentFolders(target).some((part) => isLink(linkDestination(path, part) ?? ''));
  const staysInside = linkDestination(path, target) !== null && !passesThroughLink;
  return staysInside ? null : `${path} is a link that may lead outside the repository's files (${target}).`;
}
