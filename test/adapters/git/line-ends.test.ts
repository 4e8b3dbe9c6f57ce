import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { folderSource } from '../../../src/adapters/git/folder.js';
import { inWorkingForm } from '../../../src/adapters/git/working-form.js';
import { writeToFolder } from '../../../src/adapters/git/write-to-folder.js';
import { folderOf, patchOf, treeFrom } from '../../support/trees.js';
import { git, repositoryOf, textsOf, writeFiles } from './real-git.js';

const open = (folder: string) => treeFrom(folderSource(folder));
const read = (folder: string, path: string) => readFileSync(join(folder, path), 'utf8');

/** As Git for Windows checks it out. */
async function windowsCheckout(files: Record<string, string>): Promise<string> {
  const folder = await folderOf({});
  git(folder, 'clone', '--config', 'core.autocrlf=true', await repositoryOf(files), '.');
  return folder;
}

describe('the copy of a folder', () => {
  it.each([
    ['false', ''],
    ['true', ''],
    ['input', '*.sh -text'],
    ['false', '* text=auto'],
    ['false', '*.sh text\n*.cr text\nnew* eol=crlf'],
  ])('is what git would commit with core.autocrlf=%s and the attributes %j', async (autocrlf, attributes) => {
    const folder = await repositoryOf({ 'run.sh': 'a\n', 'dos.txt': 'a\r\n' });
    git(folder, 'config', 'core.autocrlf', autocrlf);
    writeFiles(folder, {
      '.gitattributes': attributes,
      'run.sh': 'a\r\nb\n',
      'dos.txt': 'a\r\nb\r\n',
      'new [é].txt': 'c\r\n',
      'lone.cr': 'a\rb\r\n',
      'data.bin': '\0\r\n',
    });

    const { base } = await open(folder);

    git(folder, 'add', '--all');
    expect(base.tree).toBe(git(folder, 'write-tree'));
  });

  it('is the commit itself for a clean checkout with CRLF, of however many files', async () => {
    const names = Array.from({ length: 60 }, (_, index) => `${'long-name-'.repeat(15)}${index}`);
    const folder = await windowsCheckout(Object.fromEntries(names.map((name) => [name, 'a\n'])));

    expect(read(folder, names[0] ?? '')).toBe('a\r\n');
    expect((await open(folder)).base.commit).toBe(git(folder, 'rev-parse', 'HEAD'));
  });

  it.each([
    ['git diff', '\n'],
    ['diff -u', '\r\n'],
  ])('takes what %s prints in a checkout with CRLF', async (_, end) => {
    const tree = await open(await windowsCheckout({ a: '1\n2\n' }));
    const [change] = await tree.applyDiff(Buffer.from(`--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n 1${end}-2${end}+B${end}`));
    expect(change?.after?.bytes.toString()).toBe('1\nB\n');
  });

  it("goes by a nested repository's own settings, and converts nothing outside a repository", async () => {
    const folder = await folderOf({ a: 'a\r\n', '.gitattributes': '* text' });
    git(folder, 'clone', '--config', 'core.autocrlf=true', await repositoryOf({ b: 'b\n' }), 'lib');

    expect(await textsOf(await open(folder))).toMatchObject({ a: 'a\r\n', 'lib/b': 'b\n' });
  });
});

describe('a fix that is written to the folder', () => {
  it('keeps the ends of old lines, and gives new files those of a checkout', async () => {
    const folder = await windowsCheckout({ '.gitattributes': '*.sh eol=lf\n', 'src/a': '1\n2\n', old: '1\n' });
    writeFiles(folder, { mixed: '1\r\n2\n3\r\n4', unix: '1\n' });
    const changes = { 'src/a': '1\nB\n', old: null, mixed: '1\n2\nC\n4', unix: 'D\n', 'test/b': 'E\n', 'c.sh': 'F\n' };

    await writeToFolder(folder, await patchOf(await open(folder), changes));

    const written = ['src/a', 'mixed', 'unix', 'test/b', 'c.sh'].map((path) => read(folder, path));
    expect(written).toEqual(['1\r\nB\r\n', '1\r\n2\nC\r\n4', 'D\n', 'E\r\n', 'F\n']);
    expect(git(folder, 'diff', '--numstat')).toBe('0\t1\told\n1\t1\tsrc/a');
  });

  it.each<[NodeJS.Platform, string]>([
    ['win32', 'b\r\n'],
    ['darwin', 'b\n'],
  ])("gives a new text file the system's own line ends on %s", async (platform, expected) => {
    const folder = await repositoryOf({ '.gitattributes': '* text=auto\n' });
    const [change] = await inWorkingForm(folder, await patchOf(await open(folder), { b: 'b\n' }), platform);
    expect(change?.after?.bytes.toString()).toBe(expected);
  });

  it.each([
    ['edited', 'true', (folder: string) => writeFiles(folder, { a: '2\r\n' })],
    ['removed', 'true', (folder: string) => rmSync(join(folder, 'a'))],
    ['given line ends that git would commit', 'false', (folder: string) => writeFiles(folder, { a: '1\r\n' })],
  ])('is refused if the file was %s meanwhile', async (_, autocrlf, change) => {
    const folder = await repositoryOf({ a: '1\n' });
    git(folder, 'config', 'core.autocrlf', autocrlf);
    const patch = await patchOf(await open(folder), { a: 'B\n' });
    change(folder);

    await expect(writeToFolder(folder, patch)).rejects.toMatchObject({ code: 'files_changed' });
  });
});
