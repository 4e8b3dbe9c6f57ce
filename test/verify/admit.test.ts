import { expect, it } from '@jest/globals';
import { MAX_PATCH_BYTES } from '../../src/core/patch.js';
import { admit } from '../../src/verify/admit.js';
import { certify, verdictWithoutRuns } from '../../src/verify/verdicts.js';
import { patchOf, type TestFile, treeOf } from '../support/trees.js';

const link = (content: string): TestFile => ({ mode: '120000', content });
const base = treeOf({ 'a.js': '', '.github/workflows/ci.yml': '', 'src/deep/up': link('../..'), 'db/001.sql': '' });

it.each<[string, Record<string, TestFile | null>, string | undefined]>([
  ['an ordinary change', { 'a.js': 'x', '.github/CODEOWNERS': 'x', 'docs/link': link('../a.js') }, undefined],
  ['a workflow', { '.github/workflows/ci.yml': null }, 'protected_path'],
  ['a workflow in other letters', { '.GitHub/Workflows/new.yml': 'x' }, 'protected_path'],
  ['its own configuration', { '.github/patchpilot.yml': 'x' }, 'protected_path'],
  ['a link in place of .github', { '.github': link('src') }, 'protected_path'],
  ['a path that the repository protects', { 'db/001.sql': 'x' }, 'protected_path'],
  ['a file in a submodule', { 'vendor/lib/x.c': 'x' }, 'protected_path'],
  ['a hook', { '.git/hooks/pre-commit': 'x' }, 'protected_path'],
  ['a link out of the tree', { out: link('../secret') }, 'protected_path'],
  ['an absolute link', { out: link('/etc/passwd') }, 'protected_path'],
  ['a link that leaves through another', { out: link('src/deep/up/..') }, 'protected_path'],
  ['a file under a file', { 'a.js/b.js': 'x' }, 'patch_invalid'],
  ['no change', { 'a.js': '' }, 'patch_invalid'],
  ['too many bytes', { big: Buffer.alloc(MAX_PATCH_BYTES + 1) }, 'patch_invalid'],
])('judges %s without running anything', async (_, files, code) => {
  const tree = { ...(await base), submodules: ['vendor/lib'] };
  expect(admit(await patchOf(tree, files), { tree, protectedPaths: ['db/'] }).map((reason) => reason.code)).toEqual(
    code ? [code] : [],
  );
});

it('certifies only the very patch that was verified', async () => {
  const [proved, other] = [await patchOf(await base, { 'a.js': '1' }), await patchOf(await base, { 'a.js': '2' })];
  const rejected = verdictWithoutRuns('rejected', proved, []);
  expect(certify(proved, { ...rejected, verdict: 'verified' })).toBe(proved);
  expect(() => certify(other, { ...rejected, verdict: 'verified' })).toThrow('without a verdict');
  expect(() => certify(proved, rejected)).toThrow('without a verdict');
});
