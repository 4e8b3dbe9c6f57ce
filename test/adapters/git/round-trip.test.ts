import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { patchBetween } from '../../../src/adapters/git/folder.js';
import { writeToFolder } from '../../../src/adapters/git/write-to-folder.js';
import { diffText, renderDiff } from '../../../src/core/diff.js';
import type { FileMode } from '../../../src/core/patch.js';
import { isWithin } from '../../../src/core/paths.js';
import { folderOf, type TestFile, treeOf } from '../../support/trees.js';
import { git, gitBytes, link } from './real-git.js';

const NAMES = ['a', 'b', 'a/a', 'a/b', 'b/a/b', 'x y', 'x y/b z ', 'ж.txt', 'q"\\\t', 'line\nbreak', '-- x'];
const PIECES = [
  'a\n',
  'b\n',
  'c\n',
  '\n',
  ' \n',
  'd\r\n',
  '\r',
  'e',
  '-- x\n',
  '++ y\n',
  '@@ -1 +1 @@\n',
  '\\ z\n',
  '\xe9',
];

const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 30, size: 'max' }).map((pieces) => pieces.join(''));
const content = fc.oneof(
  text,
  text.map((bytes) => Buffer.from(bytes, 'latin1')),
  fc.constantFrom('', 'moved\n', '\ufeffmarked\n'),
  fc.uint8Array({ maxLength: 200, size: 'max' }).map((bytes) => Buffer.from([0, ...bytes])),
);
const file = fc.oneof(
  { weight: 5, arbitrary: fc.record({ mode: fc.constantFrom<FileMode>('100644', '100755'), content }) },
  { weight: 1, arbitrary: fc.constantFrom('target', '../gone', 'no where').map(link) },
);
const files = fc
  .array(fc.tuple(fc.constantFrom(...NAMES), file), { minLength: 1, maxLength: 16, size: 'max' })
  .map((entries): Record<string, TestFile> => {
    const fitsBeside = (a: string, b: string) => !isWithin(a, b) && !isWithin(b, a);
    return Object.fromEntries(entries.filter(([a], at) => entries.slice(0, at).every(([b]) => fitsBeside(a, b))));
  });

async function hashAfter(before: Record<string, TestFile>, change: (folder: string) => unknown): Promise<string> {
  const folder = await folderOf(before);
  git(folder, 'init');
  await change(folder);
  git(folder, 'add', '--all');
  return git(folder, 'write-tree');
}

it('carries any change through a diff and a folder, to the hash that git gives it', async () => {
  const property = fc.asyncProperty(files, files, async (before, after) => {
    const [base, head] = await Promise.all([treeOf(before), treeOf(after)]);
    const patch = await patchBetween(base, head);
    fc.pre(patch.length > 0);

    expect(await base.applyDiff(renderDiff(patch))).toEqual(patch);
    const hashes = [
      await base.hashWith(patch),
      await hashAfter(before, (folder) => gitBytes(folder, ['apply'], diffText(patch))),
      await hashAfter(before, (folder) => writeToFolder(folder, patch)),
    ];
    expect(hashes).toEqual(Array(3).fill(head.base.tree));
  });
  await fc.assert(property, {
    seed: 1,
    numRuns: 20,
    endOnFailure: true,
    examples: [[{ a: link('moved') }, { 'a/b': 'where the link was', b: link('moved') }]],
  });
});
