import { chmodSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { folderSource } from '../../../src/adapters/git/folder.js';
import { writeToFolder } from '../../../src/adapters/git/write-to-folder.js';
import { ForbiddenPathError } from '../../../src/core/forbidden-path.js';
import { folderOf, patchOf, type TestFile, treeFrom, treeOf } from '../../support/trees.js';
import { executable, link, stateOfDisk, textsOf, writeFiles } from './real-git.js';

async function prepare(files: Record<string, TestFile>, changes: Record<string, TestFile | null>) {
  return { folder: await folderOf(files), patch: await patchOf(await treeOf(files), changes) };
}

describe('writeToFolder', () => {
  it('swaps files and folders, and removes the folders that it empties', async () => {
    const { folder, patch } = await prepare(
      { a: 'file', 'b/c/d': 'deep', 'e/f/g': 'last', 'e/h/i': 'last', 'k/l/m': 'gone', 'k/stays': '' },
      { a: null, 'a/x': 'x', 'b/c/d': null, b: 'b', 'e/f/g': null, 'e/h/i': null, 'k/l/m': null },
    );
    await writeToFolder(folder, patch);

    expect(await textsOf(await treeFrom(folderSource(folder)))).toEqual({ 'a/x': 'x', b: 'b', 'k/stays': '' });
    expect([readdirSync(folder), readdirSync(join(folder, 'k'))]).toEqual([['a', 'b', 'k'], ['stays']]);
  });

  it.each([
    [0o600, 'old', 'new', 0o600],
    [0o750, executable('old'), executable('new'), 0o750],
    [0o640, 'old', executable('old'), 0o750],
    [0o775, executable('old'), { mode: '100644', content: 'old' } as const, 0o664],
  ])('keeps the other permission bits (case %#)', async (bits, before, after, expected) => {
    const { folder, patch } = await prepare({ x: before }, { x: after });
    chmodSync(join(folder, 'x'), bits);
    await writeToFolder(folder, patch);
    expect(statSync(join(folder, 'x')).mode & 0o777).toBe(expected);
  });

  it.each<[string, string, (folder: string) => void]>([
    ['edited', 'b', (folder) => writeFiles(folder, { b: 'mine' })],
    ['deleted', 'b', (folder) => rmSync(join(folder, 'b'))],
    ['made executable', 'b', (folder) => chmodSync(join(folder, 'b'), 0o755)],
    ['created', 'new/c', (folder) => writeFiles(folder, { 'new/c': 'mine' })],
    ['blocked by a file', 'new/c', (folder) => writeFiles(folder, { new: 'mine' })],
    ['blocked by a link', 'new/c', (folder) => symlinkSync('dir', join(folder, 'new'))],
    ['given another file to hold', 'dir', (folder) => writeFiles(folder, { 'dir/mine': '' })],
  ])('writes nothing when a path has been %s', async (_, path, meddle) => {
    const { folder, patch } = await prepare(
      { a: 'a', b: 'b', 'dir/x': 'x' },
      { a: 'A', b: 'B', 'new/c': 'c', 'dir/x': null, dir: 'file' },
    );
    meddle(folder);
    const before = stateOfDisk(folder);

    await expect(writeToFolder(folder, patch)).rejects.toMatchObject({
      code: 'files_changed',
      message: expect.stringContaining(`: ${path}.`),
    });
    expect(stateOfDisk(folder)).toEqual(before);
  });

  it('puts everything back when a write fails half way', async () => {
    const tooLong = `z/${'x'.repeat(300)}`;
    const { folder, patch } = await prepare({ a: 'a', 'b/c': 'c' }, { a: 'A', 'b/c': null, 'd/e': 'e', [tooLong]: '' });
    const before = stateOfDisk(folder);

    await expect(writeToFolder(folder, patch)).rejects.toThrow('no file was changed');
    expect(stateOfDisk(folder)).toEqual(before);
  });

  it('replaces links, and never writes through one', async () => {
    const outside = await folderOf({ x: 'outside' });
    const before = stateOfDisk(outside);
    const { folder, patch } = await prepare(
      { file: link(join(outside, 'x')), dir: link(outside) },
      { file: 'mine', dir: null, 'dir/x': 'mine' },
    );
    await writeToFolder(folder, patch);

    const throughNewLink = await patchOf(await treeOf({}), { out: link(outside), 'out/y': 'y' });
    await expect(writeToFolder(folder, throughNewLink)).rejects.toThrow('no file was changed');
    expect(await textsOf(await treeFrom(folderSource(folder)))).toEqual({ file: 'mine', 'dir/x': 'mine' });
    expect(stateOfDisk(outside)).toEqual(before);
  });

  it.each(['../x', '.git/hooks/pre-commit'])('refuses the path %s', async (path) => {
    const parent = await folderOf({ 'app/a': 'a' });
    const patch = await patchOf(await treeOf({}), { [path]: 'x' });
    await expect(writeToFolder(join(parent, 'app'), patch)).rejects.toThrow(ForbiddenPathError);
  });
});
