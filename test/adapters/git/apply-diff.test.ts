import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { folderSource, patchBetween, revisionSource } from '../../../src/adapters/git/folder.js';
import { writeToFolder } from '../../../src/adapters/git/write-to-folder.js';
import { renderDiff } from '../../../src/core/diff.js';
import { ForbiddenPathError } from '../../../src/core/forbidden-path.js';
import { MAX_PATCH_BYTES } from '../../../src/core/patch.js';
import type { BaseTree } from '../../../src/core/ports/source.js';
import { patchOf, treeFrom, treeOf } from '../../support/trees.js';
import { commitAll, commitGitlink, executable, gitBytes, link, repositoryOf } from './real-git.js';

const EDIT = '@@ -1 +1 @@\n-old\n+new\n';
const ADD = '@@ -0,0 +1 @@\n+new\n';
const EPOCH = '1970-01-01 00:00:00.000000000 +0000';
const TODAY = '2026-01-02 03:04:05.000000000 +0100';

let tree: BaseTree;
beforeAll(async () => {
  tree = await treeOf({
    'x.js': 'old\n',
    'src/x.js': 'old\n',
    'my notes.txt': 'old\n',
    'run.sh': executable('old\n'),
    'lines.txt': '1\n2\n3\n4\n5\n6\n7\n8\n',
    'blank.txt': 'é\n\nold\n\n',
    'dos.txt': 'é\r\n\r\nold\r\n\r\n',
    out: link('../outside'),
  });
});
const apply = (diff: string | Buffer) => tree.applyDiff(Buffer.from(diff));

describe('a folder below the root of its repository', () => {
  const edit = (path: string) => `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${EDIT}`;
  const add = (path: string) => `--- /dev/null\n+++ b/${path}\n${ADD}`;
  const rename = 'diff --git a/app/x b/app/y\nsimilarity index 100%\nrename from app/x\nrename to app/y\n';
  let trees: Record<string, BaseTree>;
  beforeAll(async () => {
    const root = await repositoryOf({ 'app/x': 'old\n', 'shop/shop/x': 'old\n' });
    trees = {
      app: await treeFrom(folderSource(join(root, 'app'))),
      shop: await treeFrom(revisionSource(join(root, 'shop'), 'HEAD')),
    };
  });

  it.each([
    ['app', ['x'], edit('x')],
    ['app', ['x'], edit('app/x')],
    ['app', ['new'], add('app/new')],
    ['app', ['x', 'y'], rename],
    ['shop', ['shop/x'], edit('shop/x')],
    ['shop', ['shop/new'], add('shop/new')],
    ['shop', ['new', 'shop/x'], add('shop/new') + edit('shop/shop/x')],
  ])('takes paths from either (%#): in %s/, %j', async (folder, paths, diff) => {
    expect((await trees[folder]?.applyDiff(Buffer.from(diff)))?.map(({ path }) => path)).toEqual(paths);
  });
});

describe('diffs that git wrote', () => {
  const long = (word: string) => Array.from({ length: 20 }, (_, line) => `${word} ${line}\n`).join('');
  let folder: string;
  let base: BaseTree;
  let head: BaseTree;
  beforeAll(async () => {
    const data = Buffer.concat([Buffer.from([0]), randomBytes(3000)]);
    const files = {
      'src/a.js': long('a'),
      'b.js': long('b'),
      'm o.sh': 'm',
      'ü.txt': 'no end',
      data,
      to: link('b.js'),
    };
    folder = await repositoryOf({ ...files, gone: '' });
    base = await treeFrom(folderSource(folder));
    const changes = {
      'src/a.js': null,
      'lib/a.js': `${long('a')}more\n`,
      'copy of b.js': long('b'),
      'm o.sh': executable('m'),
      'ü.txt': 'still no end',
      data: Buffer.concat([data, Buffer.from('!')]),
      to: link('lib/a.js'),
      gone: null,
      'b/new': 'in a folder named b\n',
    };
    await writeToFolder(folder, await patchOf(base, changes));
    commitAll(folder);
    await writeFile(join(folder, 'lib/a.js'), `${long('a')}more and more\n`);
    await writeFile(join(folder, 'empty'), '');
    commitAll(folder);
    head = await treeFrom(revisionSource(folder, 'HEAD'));
  });

  it.each([
    'diff --binary --no-renames HEAD~2',
    'diff --binary --find-copies-harder HEAD~2',
    'diff --binary --no-prefix HEAD~2',
    'diff --binary -U0 HEAD~2',
    '-c diff.mnemonicPrefix -c core.quotePath=false diff --binary HEAD~2',
    'format-patch --stdout HEAD~2',
  ])('applies the output of git %s', async (command) => {
    expect(await base.applyDiff(gitBytes(folder, command.split(' ')))).toEqual(await patchBetween(base, head));
  });
});

describe('plain diffs', () => {
  it.each([
    ['a/src/x.js', 'b/src/x.js', EDIT, { 'src/x.js': 'new\n' }],
    ['src/x.js', 'src/x.js', EDIT, { 'src/x.js': 'new\n' }],
    ['./src/x.js', '../copy/src/x.js', EDIT, { 'src/x.js': 'new\n' }],
    [`src/x.js.orig\t${TODAY}`, `src/x.js\t${TODAY}`, EDIT, { 'src/x.js': 'new\n' }],
    [`x.js    ${TODAY}`, `/tmp/fixed.js    ${TODAY}`, EDIT, { 'x.js': 'new\n' }],
    ['old/src/x.js', 'new/src/x.js', EDIT, { 'src/x.js': 'new\n' }],
    ['my notes.txt', 'my notes.txt', EDIT, { 'my notes.txt': 'new\n' }],
    ['a/run.sh', 'b/run.sh', EDIT, { 'run.sh': executable('new\n') }],
    ['/dev/null', 'test/new.js', ADD, { 'test/new.js': 'new\n' }],
    ['/dev/null', 'b/test/new.js', ADD, { 'test/new.js': 'new\n' }],
    [`old/new.js\t${EPOCH}`, `new/new.js\t${TODAY}`, ADD, { 'new.js': 'new\n' }],
    ['src/x.js', '/dev/null', '@@ -1 +0,0 @@\n-old\n', { 'src/x.js': null }],
    [`old/x.js\t${TODAY}`, `new/x.js\t${EPOCH}`, '@@ -1 +0,0 @@\n-old\n', { 'x.js': null }],
  ])('finds the file that %j and %j mean', async (from, to, hunk, files) => {
    expect(await apply(`--- ${from}\n+++ ${to}\n${hunk}`)).toEqual(await patchOf(tree, files));
  });

  it.each([
    ['whose line numbers are off', '@@ -2,3 +2,3 @@\n 5\n-6\n+six\n 7\n', '1\n2\n3\n4\n5\nsix\n7\n8\n'],
    ['without context where it says', '@@ -3,0 +4 @@\n+new\n', '1\n2\n3\nnew\n4\n5\n6\n7\n8\n'],
  ])('applies a hunk %s', async (_, hunk, result) => {
    const patch = await apply(`--- a/lines.txt\n+++ b/lines.txt\n${hunk}`);
    expect(patch).toEqual(await patchOf(tree, { 'lines.txt': result }));
  });
});

it.each([
  ['a signature', '-- \n2.39.5\n'],
  ['a signature that lost its space', '--\n2.39.5\n'],
  ['uncounted context', ' more\n\n'],
  ['words', '\nThanks!\n'],
  ['the next mail, with a list', '-- \n2.39.5\n\nSubject: More\n\n- one\n+ two\n'],
])('takes no change from %s below the last hunk, with either line end', async (_, tail) => {
  const diff = `--- a/x.js\n+++ b/x.js\n${EDIT}${tail}`;
  const expected = await patchOf(tree, { 'x.js': 'new\n' });
  expect([await apply(diff), await apply(diff.replaceAll('\n', '\r\n'))]).toEqual([expected, expected]);
});

describe('a diff that was saved carelessly', () => {
  const withCrlf = (diff: string) => diff.replace(/\r?\n/g, '\r\n');
  const utf16 = (diff: string) => Buffer.from(`\ufeff${diff}`, 'utf16le');
  const damages: [string, (diff: string) => string | Buffer][] = [
    ['nothing wrong', (diff) => diff],
    ['CRLF', withCrlf],
    ['a CR before every LF', (diff) => diff.replaceAll('\n', '\r\n')],
    ['a byte order mark', (diff) => `\ufeff${diff}`],
    ['UTF-16 and CRLF', (diff) => utf16(withCrlf(diff))],
    ['big-endian UTF-16', (diff) => utf16(diff).swap16()],
    ['UTF-16 without a mark', (diff) => utf16(diff).subarray(2)],
    ['no last newline', (diff) => diff.slice(0, -1)],
    ['bare blank lines', (diff) => diff.replace(/^ (?=\r?\n)/gm, '')],
    ['bare blank lines and CRLF', (diff) => withCrlf(diff.replace(/^ (?=\r?\n)/gm, ''))],
    ['its blank last line lost', (diff) => diff.replace(/ ?\r?\n$/, '')],
  ];

  describe.each([
    ['an LF file', { 'blank.txt': 'é\n\nnew\n\n' }],
    ['a CRLF file', { 'dos.txt': 'é\r\n\r\nnew\r\n\r\n' }],
    ['both and a binary file', { 'blank.txt': 'é\n\nnew', 'dos.txt': 'é\r\n\r\nnew', zero: '\0' }],
  ])('for %s', (_, files) => {
    it.each(damages)('gives the same patch with %s', async (_, damage) => {
      const patch = await patchOf(tree, files);
      expect(await apply(damage(renderDiff(patch).toString()))).toEqual(patch);
    });
  });
});

describe('a diff that is refused', () => {
  const plain = (path: string, hunk: string) => `--- a/${path}\n+++ b/${path}\n${hunk}`;

  it.each([
    ['no text', '', 'changes nothing'],
    ['prose', 'Just change the loop.\n', 'changes nothing'],
    ['a line replaced by itself', plain('x.js', '@@ -1 +1 @@\n-old\n+old\n'), 'changes nothing'],
    ['other context', plain('x.js', EDIT) + plain('lines.txt', '@@ -4,3 +4,3 @@\n 4\n-5\n+V\n 9\n'), 'lines.txt:4'],
    ['other white space', plain('x.js', '@@ -1 +1 @@\n- old\n+new\n'), 'x.js:1'],
    ['other line ends', plain('dos.txt', '@@ -3,2 +3,2 @@\n-old\n+new\n \n'), 'dos.txt:3'],
    ['a missing file with a namesake', `--- lib/x.js\n+++ lib/x.js\n${EDIT}`, 'lib/x.js: does not exist'],
    ['a new file that exists', `--- /dev/null\n+++ b/x.js\n${ADD}`, 'x.js: already exists'],
    ['more lines than it counts', `--- /dev/null\n+++ b/new.js\n${ADD}+more\n`, 'line 3 of the diff'],
    ['an uncounted addition below context', plain('lines.txt', '@@ -1,2 +1,2 @@\n-1\n+I\n 2\n 3\n\n+x\n'), 'line 3 of'],
    [
      'an uncounted removal',
      plain('lines.txt', '@@ -1,2 +1,2 @@\n-1\n+I\n 2\n-3\n') + plain('x.js', EDIT),
      'line 3 of',
    ],
    [
      'a later hunk without numbers',
      plain('lines.txt', '@@ -1,2 +1,2 @@\n-1\n+I\n 2\n@@\n-7\n+x\n'),
      'no line numbers',
    ],
    ['a later file without numbers', plain('x.js', EDIT) + plain('src/x.js', '@@\n-old\n+new\n'), 'no @@ line'],
    ['a later file without an @@ line', plain('x.js', EDIT) + plain('src/x.js', '-old\n+new\n'), 'no @@ line'],
    [
      'a later git file without an @@ line',
      `${plain('x.js', EDIT)}diff --git a/run.sh b/run.sh\n${plain('run.sh', '-old\n+new\n')}`,
      'not apply',
    ],
    [
      'an uncounted change below context that lost its space',
      plain('lines.txt', '@@ -1,2 +1,2 @@\n-1\n+I\n 2\n3\n-4\n+IV\n'),
      'line 3 of',
    ],
    ['fewer lines than it counts', plain('x.js', '@@ -1 +1,3 @@\n-old\n+new\n'), 'line 3 of the diff'],
    ['a binary file without data', `${plain('x.js', EDIT)}Binary files a/p and b/p differ\n`, 'binary file'],
    [
      'a submodule pointer',
      `diff --git a/lib b/lib\nindex 1111111..2222222 160000\n${plain('lib', EDIT)}`,
      'submodule',
    ],
  ])('explains %s', async (_, diff, reason) => {
    await expect(apply(diff)).rejects.toMatchObject({
      code: 'patch_invalid',
      message: expect.stringContaining(reason),
    });
  });

  it.each([
    ['../x', `--- /dev/null\n+++ b/../x\n${ADD}`],
    ['/outside/x', `--- /outside/x\n+++ /outside/x\n${EDIT}`],
    ['.git/config', `--- .git/config\n+++ .git/config\n${EDIT}`],
    ['src/.GIT/x', 'diff --git a/src/.GIT/x b/src/.GIT/x\nnew file mode 100644\n'],
    ['../y', 'diff --git a/x.js b/../y\nsimilarity index 100%\nrename from x.js\nrename to ../y\n'],
    ['out/x', `--- /dev/null\n+++ b/out/x\n${ADD}`],
  ])('marks %s as a forbidden path', async (path, diff) => {
    const error = await apply(diff).catch((error: unknown) => error);
    expect(error).toBeInstanceOf(ForbiddenPathError);
    expect(error).toMatchObject({ code: 'patch_invalid', path });
  });

  it('measures the result, not the diff', async () => {
    const diff = renderDiff(await patchOf(tree, { big: Buffer.alloc(MAX_PATCH_BYTES + 1) }));
    await expect(apply(diff)).rejects.toThrow('more than 10 MB');
  });

  it('does not set memory aside for whatever size a binary diff claims', async () => {
    const diff = renderDiff(await patchOf(tree, { data: '\0' })).toString();
    await expect(apply(diff.replace('literal 1\n', 'literal 300000000\n'))).rejects.toThrow('more than 10 MB');
  });

  it('does not let a file take the place of a submodule', async () => {
    const folder = await repositoryOf({ a: 'a' });
    commitGitlink(folder, 'vendor/lib', '1'.repeat(40));
    const base = await treeFrom(revisionSource(folder, 'HEAD'));

    const diff = Buffer.from(`--- /dev/null\n+++ b/vendor/lib/x.c\n${ADD}`);
    await expect(base.applyDiff(diff)).rejects.toMatchObject({ code: 'patch_invalid' });
  });
});
