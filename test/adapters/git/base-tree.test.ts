import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { ForbiddenPathError } from '../../../src/core/forbidden-path.js';
import { blobId } from '../../../src/core/patch.js';
import { folderOf, patchOf, treeOf } from '../../support/trees.js';
import { executable, git, link, repositoryOf, textsOf, watchedGit, withEnv } from './real-git.js';

describe('a base tree', () => {
  it("lists files and links in git's order, and hashes as git does", async () => {
    const files = { 'a/b': 'b', 'a.js': '', 'run.sh': executable('#!'), to: link('../outside'), 'ü "q"\n': 'x' };
    const tree = await treeOf(files);

    expect([...tree.entries.keys()]).toEqual(['a.js', 'a/b', 'run.sh', 'to', 'ü "q"\n']);
    expect(tree.entries.get('run.sh')).toEqual({ mode: '100755', blobId: blobId(Buffer.from('#!')), size: 2 });
    expect(await tree.read('to')).toEqual({ mode: '120000', bytes: Buffer.from('../outside') });
    expect(await tree.read('a')).toBeNull();
    expect(tree.base.tree).toBe(git(await repositoryOf(files), 'rev-parse', 'HEAD^{tree}'));
  });

  it('streams files of any size whole, to a slow reader too', async () => {
    const files = { a: randomBytes(700_000), b: Buffer.alloc(0), c: Buffer.from('\n\n'), d: randomBytes(65_536) };
    const seen: Record<string, string> = {};
    for await (const { path, bytes } of (await treeOf(files)).files()) {
      await new Promise((resolve) => setTimeout(resolve, 20));
      seen[path] = blobId(bytes);
    }
    expect(seen).toEqual(Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, blobId(bytes)])));
  });

  it('lets a reader stop early and start again', async () => {
    const tree = await treeOf({ a: 'a', b: randomBytes(2_000_000) });
    for await (const _ of tree.files()) break;
    expect(Object.keys(await textsOf(tree))).toEqual(['a', 'b']);
  });

  it('hashes a move, an edit, a deletion and an empty file as git does, and stays as it was', async () => {
    const tree = await treeOf({ 'a.js': 'a', 'b.js': 'b', 'c.js': 'c' });
    const result = { 'lib/a.js': 'a', 'b.js': 'B', 'd.js': '' };
    const patch = await patchOf(tree, { ...result, 'a.js': null, 'c.js': null });

    expect(await Promise.all([tree.hashWith(patch), tree.hashWith([])])).toEqual([
      git(await repositoryOf(result), 'rev-parse', 'HEAD^{tree}'),
      tree.base.tree,
    ]);
  });

  it('gives no hash for a patch that git would apply only in part', async () => {
    const tree = await treeOf({ a: 'a' });
    await expect(tree.hashWith(await patchOf(tree, { '.git/config': 'x' }))).rejects.toThrow(ForbiddenPathError);
  });

  it('removes its folder when disposed of, however often', async () => {
    const watched = await watchedGit();
    const tree = await withEnv(watched.env, () => treeOf({ a: 'a' }));
    expect(existsSync(watched.scratchFolder())).toBe(true);

    await tree.dispose();
    await tree.dispose();
    expect(existsSync(watched.scratchFolder())).toBe(false);
  });

  it('says so when git is not installed', async () => {
    await expect(withEnv({ PATH: await folderOf({}) }, () => treeOf({ a: 'a' }))).rejects.toMatchObject({
      code: 'source_failed',
      remedy: expect.stringContaining('Install git'),
    });
  });
});
