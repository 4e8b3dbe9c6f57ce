import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buildTree } from '../../src/adapters/git/base-tree.js';
import { importTree } from '../../src/adapters/git/objects.js';
import { type FileMode, type FileState, type Patch, toPatch } from '../../src/core/patch.js';
import type { BaseTree, Source } from '../../src/core/ports/source.js';
import { whenFileEnds } from './cleanup.js';

/** A link's content is its target. */
export type TestFile = string | Buffer | { mode: FileMode; content: string | Buffer };

/** Opens the source. Like everything made here, its tree is removed when the test file ends. */
export async function treeFrom(source: Source): Promise<BaseTree> {
  const tree = await source(new AbortController().signal);
  whenFileEnds(() => tree.dispose());
  return tree;
}

/** A real tree of exactly these files: nothing is ignored or left out. Each is another repository's, unless named. */
export function treeOf(files: Record<string, TestFile>, origin: string = randomUUID()): Promise<BaseTree> {
  const states = Object.entries(files).map(([path, file]) => ({ path, ...stateOf(file) }));
  return treeFrom((signal) =>
    buildTree(signal, async (scratch) => ({
      origin,
      tree: await importTree(scratch.git(signal), states),
      commit: null,
      branch: null,
      description: 'the working tree',
    })),
  );
}

/** A temporary folder with these files. It is not a git repository. */
export async function folderOf(files: Record<string, TestFile>): Promise<string> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'test-folder-')));
  whenFileEnds(() => rm(folder, { recursive: true, force: true }));
  for (const [path, file] of Object.entries(files)) {
    const { mode, bytes } = stateOf(file);
    const target = join(folder, path);
    await mkdir(dirname(target), { recursive: true });
    if (mode === '120000') await symlink(bytes, target);
    else await writeFile(target, bytes, { mode: mode === '100755' ? 0o755 : 0o644 });
  }
  return folder;
}

/** The patch that gives the tree these files; `null` deletes one. Bare content keeps an executable's mode. */
export async function patchOf(tree: BaseTree, files: Record<string, TestFile | null>): Promise<Patch> {
  const changes = Object.entries(files).map(async ([path, file]) => {
    const before = await tree.read(path);
    const mode = before?.mode === '100755' ? before.mode : undefined;
    return { path, before, after: file === null ? null : stateOf(file, mode) };
  });
  return toPatch(await Promise.all(changes));
}

function stateOf(file: TestFile, mode: FileMode = '100644'): FileState {
  return typeof file === 'string' || Buffer.isBuffer(file)
    ? { mode, bytes: Buffer.from(file) }
    : { mode: file.mode, bytes: Buffer.from(file.content) };
}
