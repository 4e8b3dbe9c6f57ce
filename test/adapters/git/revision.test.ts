import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { patchBetween, revisionSource } from '../../../src/adapters/git/folder.js';
import { MAX_PATCH_BYTES, pathsOf } from '../../../src/core/patch.js';
import { folderOf, treeFrom, treeOf } from '../../support/trees.js';
import { commitAll, commitGitlink, git, repositoryOf, stateOfDisk, textsOf, writeFiles } from './real-git.js';

const open = (folder: string, revision: string) => treeFrom(revisionSource(folder, revision));

describe('revisionSource', () => {
  it('copies a commit, writes nothing to the repository, and outlives it', async () => {
    const folder = await repositoryOf({ a: 'first' });
    const commit = git(folder, 'rev-parse', 'HEAD');
    git(folder, 'branch', 'sürüm/#4+rc');
    writeFiles(folder, { a: 'second' });
    commitAll(folder);
    const before = stateOfDisk(folder);

    const tree = await open(folder, 'sürüm/#4+rc');
    expect(stateOfDisk(folder)).toEqual(before);
    rmSync(folder, { recursive: true });

    expect(await textsOf(tree)).toEqual({ a: 'first' });
    expect(tree.base).toMatchObject({ commit, branch: 'sürüm/#4+rc' });
  });

  it('makes a sub-folder the root', async () => {
    const tree = await open(join(await repositoryOf({ 'app/a': 'a', b: 'b' }), 'app'), 'HEAD');
    expect(await textsOf(tree)).toEqual({ a: 'a' });
    expect(tree.base.commit).toBeNull();
  });

  it.each(['missing', '--all', 'HEAD:a', '1'.repeat(40)])('refuses %s as a revision', async (revision) => {
    await expect(open(await repositoryOf({ a: 'a' }), revision)).rejects.toMatchObject({ code: 'usage' });
  });

  it('tells a folder without a repository from a repository without commits', async () => {
    const folder = await folderOf({ a: 'a' });
    await expect(open(folder, 'HEAD')).rejects.toMatchObject({ code: 'usage' });
    git(folder, 'init');
    await expect(open(folder, 'HEAD')).rejects.toMatchObject({ code: 'repository_empty' });
  });

  it('fetches nothing into a partial clone, and says what is missing', async () => {
    const [origin, folder] = [await repositoryOf({ a: 'a' }), await folderOf({})];
    git(origin, 'config', 'uploadpack.allowFilter', 'true');
    git(folder, 'clone', '--filter=blob:none', '--no-checkout', `file://${origin}`, '.');
    const before = stateOfDisk(folder);

    await expect(open(folder, 'HEAD')).rejects.toThrow(git(origin, 'rev-parse', 'HEAD:a'));
    expect(stateOfDisk(folder)).toEqual(before);
  });
});

describe('patchBetween', () => {
  it('passes over a submodule that stays, and refuses one that moves', async () => {
    const folder = await repositoryOf({ a: 'a' });
    commitGitlink(folder, 'lib', '1'.repeat(40));
    writeFiles(folder, { a: 'b' });
    git(folder, 'add', 'a');
    git(folder, 'commit', '--message', 'Edit a file');
    commitGitlink(folder, 'lib', '2'.repeat(40));
    const base = await open(folder, 'HEAD~2');

    expect(pathsOf(await patchBetween(base, await open(folder, 'HEAD~1')))).toEqual(['a']);
    await expect(patchBetween(base, await open(folder, 'HEAD'))).rejects.toThrow('submodule');
  });

  it('holds a change to many files', async () => {
    const many = (word: string) => Object.fromEntries(Array.from({ length: 150 }, (_, at) => [`f${at}`, word + at]));
    const [base, head] = [await treeOf({ ...many('a'), same: '' }), await treeOf({ ...many('b'), same: '' })];
    const patch = await patchBetween(base, head);

    expect(patch).toHaveLength(150);
    expect(patch[0]?.before).toEqual({ mode: '100644', bytes: Buffer.from('a0') });
    expect(await base.hashWith(patch)).toBe(head.base.tree);
  });

  it('refuses a change that is too large', async () => {
    const head = await treeOf({ big: Buffer.alloc(MAX_PATCH_BYTES + 1) });
    await expect(patchBetween(await treeOf({}), head)).rejects.toMatchObject({ code: 'patch_invalid' });
  });
});
