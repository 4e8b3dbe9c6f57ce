import { closeSync, constants, existsSync, lstatSync, openSync, readFileSync, readlinkSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import type { FileMode } from '../../core/patch.js';
import { GENERATED_FOLDERS, parentFolders } from '../../core/paths.js';
import { isUsablePath } from './base-tree.js';
import { type Git, recordsOf } from './git.js';
import { namesakesAmong } from './namesakes.js';
import { GITLINK, type IndexEntry } from './objects.js';
import { checkSize } from './size-limits.js';
import { findRepository, readFlag, trustsExecutableBit, type UserRepository, userGit } from './user-repository.js';

// File system calls here are synchronous: for tens of thousands of small files that is several times quicker.

export interface WorkingFile {
  path: string;
  mode: FileMode;
  size: number;
}

export interface Listing {
  files: WorkingFile[];
  /** Submodules that are not checked out. */
  gitlinks: IndexEntry[];
  /** Submodules and nested repositories whose files are listed. */
  nested: string[];
  secrets: string[];
  unusable: string[];
  /** Tracked names that a file system which ignores case cannot tell apart. */
  namesakes: string[];
}

interface Walk {
  root: string;
  /** Stands in as the repository of a folder that has none. */
  scratchPath: string;
  signal: AbortSignal;
  listing: Listing;
}

/** What git has to say about one folder. Paths are from the root of the walk. */
interface Names {
  tracked: Map<string, IndexEntry>;
  /** A nested repository is one name, with a final slash. */
  untracked: string[];
  hasModes: boolean;
  hasLinks: boolean;
}

const ENV_FILE = /^\.env(\..+)?$/;
const ENV_TEMPLATE = /\.(example|sample|template)$/;
const VIRTUALENV_MARKERS = ['pyvenv.cfg', 'conda-meta/history'];
const MAX_PEM_BYTES = 1024 * 1024;

/** The files that are the user's work: what git tracks or would add, less what tools generate and what is secret. */
export async function listWorkingFiles(
  root: string,
  repository: UserRepository | null,
  context: Pick<Walk, 'scratchPath' | 'signal'>,
): Promise<Listing> {
  const listing: Listing = { files: [], gitlinks: [], nested: [], secrets: [], unusable: [], namesakes: [] };
  await addFolder({ ...context, root, listing }, '', repository);
  return listing;
}

/** A link's bytes are its target. Where git cannot make links, it writes that into a plain file. */
export function readWorkingFile(root: string, { path, mode }: Pick<WorkingFile, 'path' | 'mode'>): Buffer {
  return reading(path, () => {
    if (mode === '120000' && lstatSync(join(root, path)).isSymbolicLink()) return targetOf(join(root, path));
    const descriptor = openSync(join(root, path), constants.O_RDONLY | constants.O_NOFOLLOW);
    try {
      return readFileSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  });
}

function targetOf(link: string): Buffer {
  return Buffer.from(readlinkSync(link, 'latin1').replaceAll(sep, '/'), 'latin1');
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    const remedy = 'Make it readable, or have git ignore it; then try again.';
    throw new PatchPilotError('source_failed', `Could not read ${path}: ${messageOf(cause)}.`, remedy, { cause });
  }
}

function statOf(root: string, path: string) {
  return reading(path, () => lstatSync(join(root, path), { throwIfNoEntry: false }));
}

async function addFolder(walk: Walk, folder: string, repository: UserRepository | null): Promise<void> {
  const { root, listing } = walk;
  const { tracked, untracked, hasModes, hasLinks } = await listNames(walk, folder, repository);
  // An index can name `a/b` when `a` has since become a link, which must not be followed.
  const isRealFolder = remembered((path) => statOf(root, path)?.isDirectory() ?? false);
  const isVirtualenv = remembered((path) =>
    VIRTUALENV_MARKERS.some((marker) => !tracked.has(`${path}/${marker}`) && existsSync(join(root, path, marker))),
  );
  const wanted = untracked.filter((name) => !parentFolders(name).some(isVirtualenv));

  for (const name of [...tracked.keys(), ...wanted]) {
    const path = name.replace(/\/$/, '');
    const entry = tracked.get(path);
    if (!isUsablePath(path)) {
      listing.unusable.push(path);
      continue;
    }
    const stats = parentFolders(path).every(isRealFolder) ? statOf(root, path) : undefined;
    if (stats?.isSymbolicLink()) {
      if (entry || !GENERATED_FOLDERS.has(posix.basename(path)))
        addFile(walk, { path, mode: '120000', size: 0 }, entry);
    } else if (stats?.isFile() && entry?.mode === '120000' && !hasLinks) {
      addFile(walk, { path, mode: '120000', size: 0 }, entry);
    } else if (stats?.isFile()) {
      const isExecutable = hasModes ? (stats.mode & 0o100) !== 0 : entry?.mode === '100755';
      addFile(walk, { path, mode: isExecutable ? '100755' : '100644', size: stats.size }, entry);
    } else if (entry?.mode === GITLINK || name.endsWith('/')) {
      const hasFiles = stats?.isDirectory() && (await addNested(walk, path));
      if (!hasFiles && entry?.mode === GITLINK) listing.gitlinks.push(entry);
    }
  }
  listing.namesakes.push(...namesakesAmong(root, [...tracked.keys()]));
  checkSize(root, listing.files);
}

function addFile({ root, listing }: Walk, file: WorkingFile, entry: IndexEntry | undefined): void {
  if (!entry && isSecret(root, file)) listing.secrets.push(file.path);
  else listing.files.push(file);
}

async function addNested(walk: Walk, folder: string): Promise<boolean> {
  const { files, nested } = walk.listing;
  const countBefore = files.length;
  const repository = await findRepository(join(walk.root, folder), walk.signal);
  await addFolder(walk, folder, repository?.prefix === '' && !repository.isBare ? repository : null);
  if (files.length > countBefore) nested.push(folder);
  return files.length > countBefore;
}

function isSecret(root: string, file: WorkingFile): boolean {
  const name = posix.basename(file.path).toLowerCase();
  if (ENV_FILE.test(name)) return !ENV_TEMPLATE.test(name);
  return (
    name.endsWith('.pem') && file.size <= MAX_PEM_BYTES && readWorkingFile(root, file).includes('PRIVATE KEY-----')
  );
}

async function listNames(walk: Walk, folder: string, repository: UserRepository | null): Promise<Names> {
  if (repository) {
    const names = await askGit(repository.git, folder);
    // A sub-folder in which its repository sees nothing is ignored by it, and so is a project of its own.
    if (repository.prefix === '' || names.tracked.size + names.untracked.length > 0) return names;
  }
  const path = join(walk.root, folder);
  const names = await askGit(
    userGit(path, walk.signal).with({ GIT_DIR: walk.scratchPath, GIT_WORK_TREE: path }),
    folder,
  );
  // What the stand-in knows of modes is about the temporary folder's file system.
  return { ...names, hasModes: process.platform !== 'win32' };
}

async function askGit(git: Git, folder: string): Promise<Names> {
  const fromRoot = (path: string) => (folder ? `${folder}/${path}` : path);
  const excludes = [...GENERATED_FOLDERS].map((name) => `--exclude=${name}/`);
  const staged = recordsOf(await git.run(['ls-files', '-z', '--stage']));
  const others = recordsOf(await git.run(['ls-files', '-z', '--others', '--exclude-standard', ...excludes]));

  const tracked = new Map<string, IndexEntry>();
  for (const record of staged) {
    const [, mode, id = '', name = ''] = /^(\d+) (\w+) \d\t(.*)$/s.exec(record) ?? [];
    const path = fromRoot(name);
    // From inside a submodule that is not checked out, git lists the submodule itself.
    if (name !== './') tracked.set(path, { path, mode: mode as IndexEntry['mode'], id });
  }
  const tracksLinks = [...tracked.values()].some(({ mode }) => mode === '120000');
  const hasLinks = !tracksLinks || (await readFlag(git, 'core.symlinks', true));
  return { tracked, untracked: others.map(fromRoot), hasModes: await trustsExecutableBit(git), hasLinks };
}

function remembered(test: (path: string) => boolean): (path: string) => boolean {
  const answers = new Map<string, boolean>();
  return (path) => {
    const answer = answers.get(path) ?? test(path);
    answers.set(path, answer);
    return answer;
  };
}
