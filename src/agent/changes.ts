import { posix } from 'node:path';
import ignore from 'ignore';
import { type FileChange, MAX_PATCH_BYTES, type Patch, toPatch } from '../core/patch.js';
import { GENERATED_FOLDERS, isWithin, parentFolders } from '../core/paths.js';
import type { Folder, FoundFile } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';
import { isBinary } from '../core/text.js';
import { Refusal } from './tools/tool.js';

/** What builds and test runs leave behind, in repositories that do not ignore it. */
const ARTIFACTS = [
  'coverage/',
  'htmlcov/',
  'dist/',
  'build/',
  'target/',
  '.cache/',
  '.gradle/',
  'CMakeFiles/',
  '.phpunit.*cache',
  '*.egg-info/',
  '.coverage*',
  '*.log',
  '*.orig',
  '*.bak',
  '*.tsbuildinfo',
  '.eslintcache',
  'junit.xml',
  'nohup.out',
];

/** Far more than any patch needs, and a bound on what a sandbox can make the worker hold. */
const MAX_HELD_BYTES = 20 * MAX_PATCH_BYTES;

export interface Changes {
  patch: Patch;
  /** New files that the agent may have meant to keep, but that are ignored by git or look generated. */
  leftOut: string[];
}

/**
 * Compares a workspace with the base, by content and mode.
 * @param written the files that the agent made on purpose
 * @param leftovers the files and folders that the install made
 */
export async function collectChanges(
  tree: BaseTree,
  workspace: Folder,
  written: ReadonlySet<string>,
  leftovers: readonly string[],
): Promise<Changes> {
  const baseFolders = new Set([...tree.entries.keys()].flatMap(parentFolders));
  const isIgnoredByGit = await ignoreRulesOf(tree);
  const installed = new Set(leftovers.filter((left) => ![...written].some((path) => isWithin(path, left))));
  const isIgnored = (path: string) => installed.has(path.replace(/\/$/, '')) || isIgnoredByGit(path);
  const artifacts = ignore().add(ARTIFACTS);
  const skipFolder = (path: string) =>
    !baseFolders.has(path) && (GENERATED_FOLDERS.has(posix.basename(path)) || isIgnored(`${path}/`));

  const deleted = new Map(tree.entries);
  const differing: FoundFile[] = [];
  let heldBytes = 0;
  for await (const found of workspace.scan({ maxBytes: MAX_PATCH_BYTES, skipFolder })) {
    const entry = tree.entries.get(found.path);
    deleted.delete(found.path);
    if (entry ? entry.blobId === found.blobId && entry.mode === found.mode : isIgnored(found.path)) continue;
    heldBytes += found.path.length + (found.bytes?.length ?? 0);
    if (heldBytes > MAX_HELD_BYTES) throw new Refusal('Far too much has changed. Delete what your commands generated.');
    differing.push(found);
  }

  const movedBlobs = new Set([...deleted.values()].map(({ blobId }) => blobId));
  const looksGenerated = ({ path, bytes }: FoundFile) => !bytes || isBinary(bytes) || artifacts.ignores(path);
  const belongs = (found: FoundFile) =>
    tree.entries.has(found.path) || written.has(found.path) || movedBlobs.has(found.blobId) || !looksGenerated(found);

  const changes: FileChange[] = [];
  for (const { path, mode, bytes } of differing.filter(belongs)) {
    if (!bytes) throw new Refusal(`${path} is larger than the ${MAX_PATCH_BYTES / 2 ** 20} MB that a patch may hold.`);
    changes.push({ path, before: await tree.read(path), after: { mode, bytes } });
  }
  for (const path of deleted.keys()) changes.push({ path, before: await tree.read(path), after: null });

  const writtenInVain = [...written].filter(
    (path) => !tree.entries.has(path) && (isIgnored(path) || parentFolders(path).some(skipFolder)),
  );
  const doubtful = differing.filter((found) => !belongs(found) && !artifacts.ignores(found.path));
  return { patch: toPatch(changes), leftOut: [...writtenInVain, ...doubtful.map(({ path }) => path)] };
}

/** The base's `.gitignore` files. As in git, the deepest one that has a say decides. */
async function ignoreRulesOf(tree: BaseTree): Promise<(path: string) => boolean> {
  const rules = new Map<string, ReturnType<typeof ignore>>();
  for (const path of [...tree.entries.keys()].filter((name) => posix.basename(name) === '.gitignore')) {
    const text = (await tree.read(path))?.bytes.toString() ?? '';
    rules.set(path.slice(0, -'.gitignore'.length), ignore({ ignorecase: false }).add(text));
  }
  return (path) => {
    const prefixes = ['', ...parentFolders(path).map((folder) => `${folder}/`)].filter((prefix) => prefix !== path);
    const says = prefixes.flatMap((prefix) => rules.get(prefix)?.test(path.slice(prefix.length)) ?? []);
    return says.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
  };
}
