import { Readable } from 'node:stream';
import { describe, expect, it } from '@jest/globals';
import { readIssue } from '../../src/cli/input.js';
import { folderOf, type TestFile } from '../support/trees.js';

async function read(words: string[], files: Record<string, TestFile> = {}, stdin = '') {
  const nowhere = { write() {} };
  return readIssue(words, {
    env: {},
    cwd: await folderOf(files),
    stdin: Readable.from([Buffer.from(stdin)]),
    stdout: nowhere,
    stderr: nowhere,
    signal: new AbortController().signal,
  });
}

describe('readIssue', () => {
  const TEXT = '# Café is cut\n\nIt loses its end.\n';
  const ISSUE = { number: null, title: 'Café is cut', body: '\nIt loses its end.\n', comments: [] };

  it.each([
    ['UTF-8', Buffer.from(TEXT)],
    ['UTF-8 with a mark and CRLF', Buffer.from(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`)],
    ['UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
    ['Windows-1252', Buffer.from(TEXT, 'latin1')],
    ['coloured output', Buffer.from(`\x1b[32m${TEXT}\x1b[0m`)],
    ['blank lines first', Buffer.from(`\n \n${TEXT}`)],
    ['an indented, closed heading', Buffer.from(TEXT.replace('# Café is cut', '  ## Café is cut ##'))],
  ])('reads a file saved as %s', async (_form, bytes) => {
    expect(await read(['issue.md'], { 'issue.md': bytes })).toEqual(ISSUE);
  });

  it('reads standard input, and a file of any name', async () => {
    expect(await read(['-'], {}, TEXT)).toEqual(ISSUE);
    expect(await read(['my bug'], { 'my bug': TEXT })).toEqual(ISSUE);
  });

  it.each([
    [['the', 'sum', 'is', 'wrong'], { title: 'the sum is wrong', body: '' }],
    [['a typo in docs/README.md'], { title: 'a typo in docs/README.md', body: '' }],
    [['It fails\nwith 2 and 3'], { title: 'It fails', body: 'It fails\nwith 2 and 3' }],
    [['--- a/x\n+++ b/x'], { title: 'Untitled issue', body: '--- a/x\n+++ b/x' }],
    [['---\nlabels: bug\n---\nIt fails'], { title: 'Untitled issue', body: '---\nlabels: bug\n---\nIt fails' }],
    [['long '.repeat(99)], { title: expect.stringMatching(/^.{255}…$/), body: 'long '.repeat(99) }],
  ])('takes plain words, and loses none of them (%#)', async (words, issue) => {
    expect(await read(words)).toMatchObject(issue);
  });

  it.each([
    ['gone.md', 'There is no file at'],
    ['issues/12', 'There is no file at'],
    ['./notes', 'is a folder'],
    ['.', 'is a folder'],
    ['blank.md', 'The issue is empty'],
    ['-', 'The issue is empty'],
    ['', 'The issue is empty'],
    ['shot.png', 'is not a text file'],
    ['huge.md', 'larger than 1 MB'],
    ['acme/pager#12', 'does not fetch issues'],
    ['https://example.invalid/acme/pager/issues/12', 'does not fetch issues'],
  ])('refuses %j', async (given, words) => {
    const files = { 'blank.md': ' \n', 'shot.png': 'PNG\0\0', 'huge.md': 'x'.repeat(2 ** 20 + 1), 'notes/a': '' };

    await expect(read([given], files)).rejects.toMatchObject({
      code: 'usage',
      message: expect.stringContaining(words),
    });
  });
});
