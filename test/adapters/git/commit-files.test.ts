import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { commitFiles } from '../../../src/adapters/git/commit-files.js';
import { folderSource } from '../../../src/adapters/git/folder.js';
import { writeToFolder } from '../../../src/adapters/git/write-to-folder.js';
import { patchOf, treeFrom } from '../../support/trees.js';
import { executable, git, repositoryOf, withEnv, writeFiles } from './real-git.js';

const FILES = { 'app/fixed': 'old\n', 'app/gone': 'x\n', 'app/modified': 'x\n', 'app/staged': 'x\n' };
const NO_IDENTITY = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

async function fixAndCommit(root: string) {
  const folder = join(root, 'app');
  const patch = await patchOf(await treeFrom(folderSource(folder)), {
    fixed: 'new\n',
    gone: null,
    'new/[t]est': 't\n',
  });
  await writeToFolder(folder, patch);
  return withEnv(NO_IDENTITY, () => commitFiles(folder, patch, 'Fix it'));
}

it("commits the fixed files alone, runs no hook, needs no identity, and leaves the user's work as it stood", async () => {
  const hook = executable('#!/bin/sh\ntouch ran.txt\nexit 1\n');
  const hooks = ['pre-commit', 'reference-transaction', 'post-index-change'].map((name) => [`hooks/${name}`, hook]);
  const root = await repositoryOf({ ...FILES, ...Object.fromEntries(hooks) });
  writeFiles(root, { 'app/modified': 'mine\n', 'app/staged': 'mine\n', 'notes.txt': 'mine\n' });
  git(root, 'add', 'app/staged');
  const status = git(root, 'status', '--porcelain', '--branch');
  git(root, 'config', 'core.hooksPath', 'hooks');

  const result = await fixAndCommit(root);

  expect(existsSync(join(root, 'ran.txt'))).toBe(false);
  git(root, 'config', '--unset', 'core.hooksPath');
  expect(result).toEqual({ kind: 'committed', commit: git(root, 'rev-parse', 'trunk') });
  expect(git(root, 'show', '--name-status', '--format=%an: %s')).toBe(
    'PatchPilot: Fix it\n\nM\tapp/fixed\nD\tapp/gone\nA\tapp/new/[t]est',
  );
  expect(git(root, 'status', '--porcelain', '--branch')).toBe(status);
});

it("commits under the user's name, with line ends as git converts them", async () => {
  const root = await repositoryOf(FILES);
  const settings = { 'user.name': 'Owner', 'user.email': 'owner@example.com', 'core.autocrlf': 'true' };
  for (const setting of Object.entries(settings)) git(root, 'config', ...setting);
  rmSync(join(root, 'app/fixed'));
  git(root, 'checkout', 'app/fixed');

  await fixAndCommit(root);

  expect(git(root, 'log', '-1', '--format=%an')).toBe('Owner');
  expect(git(root, 'ls-files', '--eol', 'app/fixed')).toMatch(/^i\/lf +w\/crlf/);
});

function stageAndUndo(root: string): void {
  writeFiles(root, { 'app/fixed': 'mine\n' });
  git(root, 'add', 'app/fixed');
  writeFiles(root, { 'app/fixed': 'old\n' });
}

it.each<[string, (root: string) => void, RegExp]>([
  ['an edit', (root) => writeFiles(root, { 'app/fixed': 'mine\n' }), /own uncommitted work is in app\/fixed$/],
  ['an edit that only the index has', stageAndUndo, /own uncommitted work is in app\/fixed$/],
  ['an untracked file', (root) => writeFiles(root, { 'app/new/[t]est': 'mine\n' }), /own uncommitted work/],
  [
    'a merge',
    (root) => writeFiles(root, { '.git/MERGE_HEAD': git(root, 'rev-parse', 'HEAD') }),
    /a merge is under way/,
  ],
  ['a locked branch', (root) => writeFiles(root, { '.git/refs/heads/trunk.lock': '' }), /git failed/],
])('leaves the branch and the index alone, given %s', async (_what, meddle, reason) => {
  const root = await repositoryOf(FILES);
  meddle(root);
  const state = () => [git(root, 'rev-parse', 'HEAD'), git(root, 'ls-files', '--stage')];
  const before = state();

  expect(await fixAndCommit(root)).toEqual({ kind: 'left', reason: expect.stringMatching(reason) });
  expect(state()).toEqual(before);
});
