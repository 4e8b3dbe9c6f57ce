import { beforeAll, describe, expect, it } from '@jest/globals';
import { listPaths } from '../../src/agent/list-paths.js';
import { type Desk, deskWith } from './desk.js';

const ODD_NAMES = ['-rf', 'a b', "it's", '$(touch made)', '`touch made`', '*', '!', '(', 'ü🧪', '...'];
const link = (content: string) => ({ mode: '120000' as const, content });

let desk: Desk;
beforeAll(async () => {
  desk = await deskWith({
    Makefile: 'all:\n\techo a\n',
    'src/a.js': 'const at = "12:30:00";\nconst needle = 1;\nlast();\n',
    'src/b.py': 'needle = 2\n',
    'src/c.ts': 'needle(3)\n',
    'node_modules/dep/index.js': 'needle\n',
    'marked.txt': '\ufeffone\r\ntwo\r\n',
    'latin1.txt': Buffer.from('café\n', 'latin1'),
    'image.png': Buffer.from('needle\0'),
    'empty.txt': '',
    'long.txt': 'a line of some length\n'.repeat(2000),
    'wide.txt': `${'a'.repeat(999)}🧪${'a'.repeat(999)}\n`,
    'docs/rules.md': 'Be kind.\n',
    'AGENTS.md': link('docs/rules.md'),
    manual: link('docs'),
    dangling: link('docs/gone.md'),
    outside: link('../outside.txt'),
    circle: link('circle'),
    ...Object.fromEntries(ODD_NAMES.map((name) => [`${name}/file`, `odd ${name}\n`])),
  });
});

describe('list_files', () => {
  it('lists the repository without what tools generate', async () => {
    const lines = (await desk.use('list_files')).split('\n');
    expect(lines).toEqual(expect.arrayContaining(['Makefile', 'AGENTS.md', 'src/a.js']));
    expect(lines.join()).not.toContain('node_modules');
  });

  it.each([
    ['./src/', 'src/a.js\nsrc/b.py\nsrc/c.ts'],
    ['src/a.js', 'src/a.js'],
    ['node_modules/dep', 'node_modules/dep/index.js'],
    ['gone', 'Error: There are no files under gone.'],
    ['..', "Error: .. is outside the repository's files."],
  ])('answers for %s', async (path, expected) => {
    expect(await desk.use('list_files', { path })).toBe(expected);
  });

  it('folds a large folder into one line, and cuts a list that is still too long', () => {
    const many = Array.from({ length: 500 }, (_, index) => `data/${index}`);
    expect(listPaths(['a/b/c', ...many])).toBe('a/b/c\ndata/ (500 files)');
    expect(listPaths(many, 'data/')).toMatch(/data\/299\n\[\.\.\. and 200 more\]$/);
  });
});

describe('read_file', () => {
  it.each([
    [{ path: 'Makefile' }, '1|all:\n2|\techo a'],
    [{ path: 'marked.txt' }, '1|one\n2|two'],
    [{ path: 'latin1.txt' }, '1|café'],
    [{ path: 'src/a.js', start_line: 2, end_line: 2 }, '2|const needle = 1;\n[lines 2-2 of 3]'],
    [{ path: 'src/b.py', start_line: null, end_line: null }, '1|needle = 2'],
    [{ path: 'src/a.js', start_line: 9 }, 'Nothing to show: src/a.js has 3 lines.'],
    [{ path: 'empty.txt' }, 'Nothing to show: empty.txt has 0 lines.'],
    [{ path: 'AGENTS.md' }, '1|Be kind.'],
    [{ path: 'manual/rules.md' }, '1|Be kind.'],
  ])('shows %j', async (args, expected) => {
    expect(await desk.use('read_file', args)).toBe(expected);
  });

  it('takes the absolute path that commands print', async () => {
    expect(await desk.use('read_file', { path: `${desk.sandbox.workspace.path}/src/b.py` })).toBe('1|needle = 2');
  });

  it('shows a long file a page at a time, and cuts a wide line', async () => {
    expect(await desk.use('read_file', { path: 'long.txt' })).toMatch(
      /\n(\d+)\|a line of some length\n\[lines 1-\1 of 2000; no more fit in one result\]$/,
    );
    const wide = await desk.use('read_file', { path: 'wide.txt' });
    expect(wide).toMatch(/^1\|a{999}.?\[\.\.\. cut\]$/);
    expect(wide.isWellFormed()).toBe(true);
  });

  it.each([
    ['image.png', 'binary file of 7 bytes'],
    ['gone.js', 'no file at gone.js'],
    ['src', 'no file at src'],
    ['', 'is a folder'],
    ['dangling', 'link to docs/gone.md, which is missing'],
    ['outside', 'leads outside'],
    ['circle', 'in a circle'],
    ['../outside.txt', 'is outside'],
    ['.git/config', 'is outside'],
    ['a\0b', 'is outside'],
  ])('refuses %j', async (path, reason) => {
    expect(await desk.use('read_file', { path })).toMatch(new RegExp(`^Error: .*${reason}`));
  });
});

describe('search', () => {
  it('groups matches by file, and leaves out binary and generated files', async () => {
    const text = await desk.use('search', { pattern: 'ne+dle' });
    expect(text).toContain('src/a.js:\n2|const needle = 1;');
    expect(text.match(/^\D.*/gm)?.sort()).toEqual(['src/a.js:', 'src/b.py:', 'src/c.ts:']);
  });

  it.each([
    ['*.py', ['src/b.py:']],
    ['src/**/*.ts', ['src/c.ts:']],
    ['*.{js,ts}', ['src/a.js:', 'src/c.ts:']],
    ["'; touch made; '", ['No matches.']],
  ])('keeps to files named %s', async (glob, files) => {
    expect((await desk.use('search', { pattern: 'needle', glob })).match(/^\D.*/gm)?.sort()).toEqual(files);
  });

  it('shows the lines around a match, even one that looks like a match itself', async () => {
    expect(await desk.use('search', { pattern: 'needle', path: 'src/a.js', context: 1 })).toBe(
      'src/a.js:\n1|const at = "12:30:00";\n2|const needle = 1;\n3|last();',
    );
  });

  it.each([
    ['-rf', '-rf/file:\n1|odd -rf'],
    ["it's", "it's/file:\n1|odd it's"],
    ['`touch made`', '`touch made`/file:\n1|odd `touch made`'],
    ['--help', 'No matches.'],
  ])('takes %s as a pattern and nothing else', async (pattern, expected) => {
    expect(await desk.use('search', { pattern })).toBe(expected);
  });

  it('passes on what is wrong with a pattern or a path', async () => {
    expect(await desk.use('search', { pattern: 'needle(' })).toMatch(/grep: /);
    expect(await desk.use('search', { pattern: 'needle', path: 'gone' })).toMatch(/find: .*gone/);
  });

  it('says when there are too many matches', async () => {
    expect(await desk.use('search', { pattern: 'length' })).toMatch(/\n150\|.*\n\[\.\.\. more matches.*\]$/);
  });

  it('does not pass off a search that ran out of time as one that found nothing', async () => {
    const slow = await deskWith({ a: '' });
    slow.sandbox.exec = async () => ({ exitCode: null, output: '', durationMs: 1 });
    expect(await slow.use('search', { pattern: 'a' })).toMatch(/^Error: .*too long/);
  });
});

it.each(ODD_NAMES)('lists, reads and searches a folder named %s, and changes nothing', async (name) => {
  expect(await desk.use('list_files', { path: name })).toBe(`${name}/file`);
  expect(await desk.use('read_file', { path: `${name}/file` })).toBe(`1|odd ${name}`);
  expect(await desk.use('search', { pattern: 'odd', path: name })).toBe(`${name}/file:\n1|odd ${name}`);
  expect(await desk.changed()).toEqual({});
});
