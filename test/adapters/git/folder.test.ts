import { chmodSync, existsSync, linkSync, mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { folderSource, isTracked } from '../../../src/adapters/git/folder.js';
import { checkSize } from '../../../src/adapters/git/size-limits.js';
import { folderOf, treeFrom } from '../../support/trees.js';
import {
  commitAll,
  commitGitlink,
  executable,
  git,
  link,
  repositoryOf,
  stateOfDisk,
  textsOf,
  watchedGit,
  withEnv,
  writeFiles,
} from './real-git.js';

const open = (...path: string[]) => treeFrom(folderSource(join(...path)));
const pathsIn = async (...path: string[]) => [...(await open(...path)).entries.keys()];

describe('a checkout', () => {
  it('is its commit when nothing has changed', async () => {
    const folder = await repositoryOf({ 'a.js': 'a', 'bin/run.sh': executable('#!'), to: link('a.js') });
    const commit = git(folder, 'rev-parse', 'HEAD');

    expect((await open(folder)).base).toEqual({
      tree: git(folder, 'rev-parse', 'HEAD^{tree}'),
      commit,
      branch: 'trunk',
      description: `trunk at ${commit.slice(0, 7)}`,
      notes: [],
    });
  });

  it('is taken with its uncommitted work, and left exactly as it was', async () => {
    const folder = await repositoryOf({
      '.gitignore': '*.log',
      'a.js': 'a',
      'gone.js': '',
      'kept.log': 'k',
      dir: 'file',
    });
    rmSync(join(folder, 'gone.js'));
    rmSync(join(folder, 'dir'));
    writeFiles(folder, { 'a.js': 'modified', 'b.js': 'staged', 'notes.txt': 'untracked', 'new.log': '', 'dir/x': 'x' });
    git(folder, 'add', 'b.js');
    const before = stateOfDisk(folder);

    const tree = await open(folder);

    expect(await textsOf(tree)).toEqual({
      '.gitignore': '*.log',
      'a.js': 'modified',
      'b.js': 'staged',
      'dir/x': 'x',
      'kept.log': 'k',
      'notes.txt': 'untracked',
    });
    expect(tree.base).toMatchObject({ commit: null, description: expect.stringContaining('uncommitted changes') });
    expect(stateOfDisk(folder)).toEqual(before);
  });

  it('follows no link, not even one that has replaced a tracked folder', async () => {
    const outside = await folderOf({ 'a.js': 'secret' });
    const folder = await repositoryOf({ 'lib/a.js': 'a', broken: link('nowhere'), up: link(join(outside, 'a.js')) });
    rmSync(join(folder, 'lib'), { recursive: true });
    symlinkSync(outside, join(folder, 'lib'));

    expect(await textsOf(await open(folder))).toEqual({ broken: 'nowhere', lib: outside, up: join(outside, 'a.js') });
  });

  it("converts only line ends and runs no program, whatever git's configuration and variables say", async () => {
    const files = { '.gitattributes': '* text eol=lf filter=mark ident export-ignore', 'a.txt': '$Id: x $\r\n' };
    const folder = await repositoryOf({ a: 'a' });
    writeFiles(folder, files);
    const script = executable('#!/bin/sh\ntouch "$HOME/ran.txt"\nexit 1\n');
    const home = await folderOf({ 'post-index-change': script, 'reference-transaction': script, mark: script });
    const settings = { 'core.autocrlf': 'true', 'core.hooksPath': home, 'core.fsmonitor': join(home, 'mark') };
    for (const [key, value] of Object.entries({ ...settings, 'filter.mark.clean': join(home, 'mark') })) {
      git(folder, 'config', key, value);
      git(folder, 'config', '--file', join(home, '.gitconfig'), key, value);
    }
    const env = { HOME: home, GIT_DIR: home, GIT_INDEX_FILE: join(home, 'index'), GIT_DEFAULT_HASH: 'sha256' };
    const before = stateOfDisk(home);

    expect(await textsOf(await withEnv(env, () => open(folder)))).toEqual({ ...files, 'a.txt': '$Id: x $\n', a: 'a' });
    expect(stateOfDisk(home)).toEqual(before);
  });

  it("honours the user's own list of ignored files", async () => {
    const folder = await repositoryOf({ a: 'a' });
    writeFiles(folder, { 'a.swp': '' });
    const XDG_CONFIG_HOME = await folderOf({ 'git/ignore': '*.swp' });
    expect(await withEnv({ XDG_CONFIG_HOME, HOME: XDG_CONFIG_HOME }, () => pathsIn(folder))).toEqual(['a']);
  });

  it('takes modes from the index where git does not trust the file system', async () => {
    const folder = await repositoryOf({ 'run.sh': executable('#!') });
    chmodSync(join(folder, 'run.sh'), 0o644);
    expect((await open(folder)).entries.get('run.sh')?.mode).toBe('100644');

    git(folder, 'config', 'core.fileMode', 'false');
    expect((await open(folder)).entries.get('run.sh')?.mode).toBe('100755');
  });

  it('takes a link from the index where git wrote it as a plain file', async () => {
    const folder = await repositoryOf({ a: 'a', latest: link('a') });
    rmSync(join(folder, 'latest'));
    git(folder, 'config', 'core.symlinks', 'false');
    git(folder, 'checkout', 'latest');

    const tree = await open(folder);
    expect(await tree.read('latest')).toEqual({ mode: '120000', bytes: Buffer.from('a') });
    expect(tree.base.commit).toBe(git(folder, 'rev-parse', 'HEAD'));
  });

  it('says so when names that differ in case are one file', async () => {
    const folder = await repositoryOf({ Makefile: 'a', makefile: 'b', README: 'c', readme: 'd' });
    rmSync(join(folder, 'makefile'));
    linkSync(join(folder, 'Makefile'), join(folder, 'makefile'));

    expect((await open(folder)).base.notes).toEqual([expect.stringMatching(/only in case.*: Makefile, makefile\.$/)]);
  });

  it('names the setting to change when git insists on ownership', async () => {
    const folder = await repositoryOf({ a: 'a' });
    const { env } = await watchedGit('export GIT_TEST_ASSUME_DIFFERENT_OWNER=1 GIT_CONFIG_COUNT=0');
    const bare = { ...env, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' };

    await expect(withEnv(bare, () => open(folder))).rejects.toMatchObject({
      remedy: expect.stringContaining('safe.directory'),
    });
  });
});

describe('other repositories inside', () => {
  it('includes the files of checked-out submodules and of nested repositories', async () => {
    const folder = await repositoryOf({ a: 'a' });
    git(folder, 'submodule', 'add', await repositoryOf({ 'x.c': 'x', '.gitignore': '*.o' }), 'vendor/lib');
    commitAll(folder);
    git(folder, 'clone', await repositoryOf({ y: 'y' }), 'nested');
    writeFiles(folder, { 'vendor/lib/x.o': '' });

    const tree = await open(folder);
    expect([...tree.entries.keys()]).toEqual([
      '.gitmodules',
      'a',
      'nested/y',
      'vendor/lib/.gitignore',
      'vendor/lib/x.c',
    ]);
    expect(tree.submodules).toEqual(['nested', 'vendor/lib']);
  });

  it('reports a submodule that is not checked out, and keeps its pointer', async () => {
    const folder = await repositoryOf({ a: 'a' });
    commitGitlink(folder, 'lib', '1'.repeat(40));
    mkdirSync(join(folder, 'lib'));

    expect(await open(folder)).toMatchObject({
      submodules: ['lib'],
      base: { commit: git(folder, 'rev-parse', 'HEAD'), notes: [expect.stringContaining('absent: lib')] },
    });
  });
});

describe('a folder that is not the root of a checkout', () => {
  const files = { '.gitignore': '*.log', 'a.js': 'a', 'x.log': '' };

  it('is the root of the tree, under the ignore rules of the repository around it', async () => {
    const folder = await repositoryOf({ '.gitignore': '*.log', 'app/a.js': 'a', 'other.js': '' });
    writeFiles(folder, { 'app/x.log': '' });

    const tree = await open(folder, 'app');
    expect([...tree.entries.keys()]).toEqual(['a.js']);
    expect(tree.base).toMatchObject({ commit: null, description: expect.stringMatching(/^app\/ of trunk at/) });
  });

  it('may be ignored by the repository around it', async () => {
    const folder = await repositoryOf({ '.gitignore': 'play/' });
    writeFiles(join(folder, 'play/app'), files);
    expect(await pathsIn(folder, 'play/app')).toEqual(['.gitignore', 'a.js']);
  });

  it.each([
    ['is no repository', () => {}],
    ['has no commit yet', (folder: string) => git(folder, 'init')],
    ['has lost its repository', (folder: string) => writeFiles(folder, { '.git': 'gitdir: ../gone' })],
  ])('still has its ignore rules when it %s', async (_, prepare) => {
    const folder = await folderOf(files);
    prepare(folder);
    const before = stateOfDisk(folder);

    const tree = await open(folder);
    expect([...tree.entries.keys()]).toEqual(['.gitignore', 'a.js']);
    expect(tree.base.commit).toBeNull();
    expect(stateOfDisk(folder)).toEqual(before);
  });
});

describe('what never enters', () => {
  const unwanted = {
    '.env': 'KEY=1',
    'api/.env.local': 'KEY=1',
    'app.pem': '-----BEGIN RSA PRIVATE KEY-----\n',
    'my-env/lib/site.py': '',
    'my-env/pyvenv.cfg': '',
    'web/node_modules/p/index.js': '',
    node_modules: link('../shared'),
  };

  it('leaves out untracked secrets, virtualenvs and generated folders', async () => {
    const wanted = { '.env.example': '', 'bin/venv': '', 'cert.pem': '-----BEGIN CERTIFICATE-----\n' };
    const tree = await open(await folderOf({ ...unwanted, ...wanted }));

    expect(await textsOf(tree)).toEqual(wanted);
    expect(tree.base.notes).toEqual([expect.stringContaining('.env, api/.env.local, app.pem')]);
  });

  it("leaves out this machine's packages even where git is told not to ignore them", async () => {
    const folder = await repositoryOf({ '.gitignore': '!node_modules/\n!.venv/\n', 'a.js': '' });
    writeFiles(folder, { 'node_modules/p/addon.node': '', '.venv/Scripts/python.exe': '', 'api/.venv/bin/python': '' });
    git(folder, 'init', 'node_modules/linked');

    expect(git(folder, 'status', '--short')).toContain('?? node_modules/');
    expect(await pathsIn(folder)).toEqual(['.gitignore', 'a.js']);
  });

  it('keeps them when they are tracked', async () => {
    expect(await pathsIn(await repositoryOf(unwanted))).toEqual(Object.keys(unwanted).sort());
  });

  it('names a file that it leaves out for its name', async () => {
    const folder = await folderOf({ a: 'a' });
    writeFileSync(join(folder, 'c:odd'), '');
    expect((await open(folder)).base.notes).toEqual([expect.stringContaining('c:odd')]);
  });
});

describe('size', () => {
  it('starts no more processes for many files than for a few', async () => {
    const countCalls = async (length: number) => {
      const files = Object.fromEntries(Array.from({ length }, (_, at) => [`d${at % 20}/f${at}`, `${at}`]));
      const [folder, watched] = [await folderOf(files), await watchedGit()];
      expect(await withEnv(watched.env, async () => textsOf(await open(folder)))).toEqual(files);
      return watched.calls().length;
    };
    expect(await countCalls(500)).toBe(await countCalls(2));
  });

  it('refuses too many bytes, names the largest folder, and leaves nothing behind', async () => {
    const [folder, watched] = [await folderOf({ 'src/a': 'a', 'data/huge': '' }), await watchedGit()];
    truncateSync(join(folder, 'data/huge'), 3e9);

    await expect(withEnv(watched.env, () => open(folder))).rejects.toThrow('largest part is data/, with 3.0 GB');
    expect(existsSync(watched.scratchFolder())).toBe(false);
  });

  it('refuses too many files', () => {
    const files = Array.from({ length: 200_001 }, (_, at) => ({ path: at ? `cache/${at}` : 'a', size: 1 }));
    expect(() => checkSize('app', files.slice(1))).not.toThrow();
    expect(() => checkSize('app', files)).toThrow('largest part is cache/, with 200,000 files');
  });
});

describe('a folder that cannot be used', () => {
  it.each([
    ['repository_empty', 'a new repository', ['init'], '.'],
    ['usage', 'a bare repository', ['init', '--bare'], '.'],
    ['usage', 'a path that does not exist', ['init'], 'missing'],
  ])('gives %s for %s', async (code, _, command, path) => {
    const folder = await folderOf({});
    git(folder, ...command);
    await expect(open(folder, path)).rejects.toMatchObject({ code });
  });

  it('names a file that vanishes while it is being copied', async () => {
    const folder = await folderOf({ 'a.js': 'a', 'z/x': 'x' });
    git(folder, 'init', 'z');
    const { env } = await watchedGit(`case "$*" in "-C ${folder}/z "*) rm -f '${folder}/a.js';; esac`);
    await expect(withEnv(env, () => open(folder))).rejects.toThrow('Could not read a.js');
  });
});

describe('isTracked', () => {
  it('is true only for a file in an index', async () => {
    const folder = await repositoryOf({ 'app/.env': '' });
    writeFiles(folder, { '.env': '', 'app/*': '' });
    const paths = ['app/.env', '.env', 'app/*', 'missing/.env'].map((path) => join(folder, path));

    const answers = await Promise.all([...paths, join(await folderOf({ '.env': '' }), '.env')].map(isTracked));
    expect(answers).toEqual([true, false, false, false, false]);
  });
});
