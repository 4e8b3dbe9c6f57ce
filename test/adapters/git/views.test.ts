import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { folderSource } from '../../../src/adapters/git/folder.js';
import { viewFolder, viewRevision } from '../../../src/adapters/git/views.js';
import { treeFrom } from '../../support/trees.js';
import { git, repositoryOf } from './real-git.js';

const { signal } = new AbortController();

it('shows a folder as its copy would have it', async () => {
  const folder = await repositoryOf({ '.gitignore': 'out.js', 'b/a.js': 'old' });
  for (const path of ['b/a.js', 'out.js', 'a.js']) writeFileSync(join(folder, path), path);
  const [view, copy] = [await viewFolder(folder, signal), await treeFrom(folderSource(folder))];
  expect([...view.entries]).toMatchObject([...copy.entries]);
});

it('ends a history at the revision, with paths from the folder', async () => {
  const folder = await repositoryOf({ 'app/é.js': '', 'app/b.js': '', 'other.js': '' });
  const commit = (subject: string, ...paths: string[]) => {
    for (const path of paths) writeFileSync(join(folder, path), subject);
    git(folder, 'commit', '--all', '--message', subject);
  };
  commit('First', 'app/é.js', 'app/b.js', 'other.js');
  commit('Second', 'app/b.js');
  commit('The fix', 'app/b.js');

  const view = await viewRevision(join(folder, 'app'), 'HEAD~', signal);
  expect([...view.entries.keys()]).toEqual(['b.js', 'é.js']);
  expect(await view.history()).toEqual([
    { subject: 'Second', paths: ['b.js'] },
    { subject: 'First', paths: ['b.js', 'é.js'] },
  ]);
  expect((await (await treeFrom(folderSource(folder))).history())[0]).toEqual({
    subject: 'The fix',
    paths: ['app/b.js'],
  });
});
