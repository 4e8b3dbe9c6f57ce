import { beforeAll, describe, expect, it } from '@jest/globals';
import { diffStat, renderDiff } from '../../src/core/diff.js';
import { pathsOf } from '../../src/core/patch.js';
import { patchOf } from '../support/trees.js';
import { type Desk, deskWith } from './desk.js';

const edit = (path: string, old_text: string, new_text: string) => ({ path, old_text, new_text });
const link = (content: string) => ({ mode: '120000' as const, content });
const latin1 = (text: string) => Buffer.from(text, 'latin1');

describe('edit_files', () => {
  it('gives a diff of one line for a CRLF file, which applies to the base', async () => {
    const { use, workspace, tree } = await deskWith({ a: 'x=1\r\ny=2\r\nz=3\r\n' });
    expect(await use('edit_files', { edits: [edit('a', 'x=1\ny=2', 'x=1\ny=5')] })).toBe(
      'Edited a:\n1|x=1\n2|y=5\n3|z=3',
    );
    const { patch } = await workspace.changes();
    expect(diffStat(patch)).toEqual([{ path: 'a', added: 1, removed: 1 }]);
    expect(await tree.applyDiff(renderDiff(patch))).toEqual(await patchOf(tree, { a: 'x=1\r\ny=5\r\nz=3\r\n' }));
  });

  it('shows each edited place as it reads after all the edits, with three lines around it', async () => {
    const { use } = await deskWith({ a: [...'abcdefghijklmnop', ''].join('\n'), b: 'x\ny\n' });
    const edits = [edit('a', 'l\n', ''), edit('b', 'y', 'z'), edit('a', 'a', 'A\nA')];
    expect((await use('edit_files', { edits })).split('\n').join(' ')).toBe(
      'Edited a: 1|A 2|A 3|b 4|c 5|d -- 10|i 11|j 12|k 13|m 14|n 15|o Edited b: 1|x 2|z',
    );
  });

  it('shows only the start of a long edit, and still shows the next file', async () => {
    const { use } = await deskWith({ a: 'x\n', b: 'x\n' });
    const text = await use('edit_files', { edits: [edit('a', 'x', 'long\n'.repeat(2000)), edit('b', 'x', 'y')] });
    expect(text).toMatch(/^Edited a:\n1\|long\n.*\|long\n\[\.\.\. 1,\d+ more lines]\nEdited b:\n1\|y$/s);
    expect(text.length).toBeLessThan(4000);
  });

  it('makes edits to one file in turn, through links too, and the link stays a link', async () => {
    const { use, changed } = await deskWith({ 'docs/rules.md': 'one two\n', 'AGENTS.md': link('docs/rules.md') });
    await use('edit_files', { edits: [edit('AGENTS.md', 'one', '1'), edit('./docs/rules.md', '1 two', '1 2')] });
    expect(await changed()).toEqual({ 'docs/rules.md': '1 2\n' });
  });
});

describe('write_file', () => {
  it('keeps the mode of a script, and gives a new file the ordinary one', async () => {
    const script = { mode: '100755' as const, content: 'old\n' };
    const { use, workspace } = await deskWith({ 'bin/edited': script, 'bin/replaced': script });
    await use('edit_files', { edits: [edit('bin/edited', 'old', 'new')] });
    for (const path of ['bin/replaced', 'lib/new.js']) await use('write_file', { path, content: 'new\n' });
    expect((await workspace.changes()).patch.map(({ after }) => after?.mode)).toEqual(['100755', '100755', '100644']);
  });

  it.each([
    ['line ends and mark', '\ufeffa\r\n', 'é\nb\n', '\ufeffé\r\nb\r\n'],
    ['encoding', latin1('café\n'), 'café\nthé\n', latin1('café\nthé\n')],
  ])('keeps the %s of a file that it replaces', async (_, old, content, expected) => {
    const { use, workspace, tree } = await deskWith({ a: old });
    await use('write_file', { path: 'a', content });
    expect((await workspace.changes()).patch).toEqual(await patchOf(tree, { a: expected }));
  });

  it('writes any content under any name', async () => {
    const { use, changed } = await deskWith({ '.gitignore': 'x\n' });
    const content = "'$(date)'\nEOF\n".repeat(30_000);
    const names = ['-n', "it's a/$(touch made)", '.../a', 'two\nlines', '[ü]*'];
    for (const path of names) await use('write_file', { path, content });
    expect(await changed()).toEqual(Object.fromEntries(names.map((path) => [path, content])));
  });
});

describe('a refused change', () => {
  let desk: Desk;
  beforeAll(async () => {
    const files = { 'a.py': 'a\n', 'src/b.py': 'b\nb\n', 'vendor/lib/x.c': 'x\n', '.github/workflows/ci.yml': 'x\n' };
    const links = { outside: link('../outside.txt'), ci: link('.github/workflows') };
    desk = await deskWith({ ...files, ...links }, { submodules: ['vendor/lib'] });
    await desk.use('run_command', { command: 'mkdir made && echo kept > made/file' });
  });

  it.each([
    [edit('src/b.py', 'z', 'y'), 'src/b.py: The old text is not in the file.'],
    [edit('src/b.py', 'b', 'y'), 'lines 1, 2'],
    [edit('src/b.py', '', 'y'), 'empty'],
    [edit('gone.py', 'z', 'y'), 'no file at gone.py'],
    [edit('vendor/lib/x.c', 'x', 'y'), 'submodule vendor/lib'],
    [edit('.github/workflows/ci.yml', 'x', 'y'), '.github/workflows/ci.yml is protected'],
    [edit('ci/ci.yml', 'x', 'y'), '.github/workflows/ci.yml is protected'],
  ])('takes the good edit down with %j', async (bad, reason) => {
    expect(await desk.use('edit_files', { edits: [edit('a.py', 'a', 'A'), bad] })).toContain(reason);
    expect(await desk.changed()).toEqual({ 'made/file': 'kept\n' });
  });

  it.each([
    ['outside the tree', '../x', 'outside'],
    ['through a link that leads outside', 'outside', 'outside'],
    ['into .git', '.git/hooks/x', 'outside'],
    ['to its own configuration', '.github/patchpilot.yml', 'protected'],
    ['over a folder', 'src', 'folder'],
    ['over a folder that a command made', 'made', 'folder'],
    ['under a file', 'a.py/x', 'a.py'],
    ['to a name that is too long', 'x'.repeat(300), 'cannot be written'],
  ])('writes nothing %s', async (_, path, reason) => {
    expect(await desk.use('write_file', { path, content: 'x' })).toMatch(new RegExp(`^Error: .*${reason}`));
    expect(await desk.changed()).toEqual({ 'made/file': 'kept\n' });
  });
});

describe('run_command', () => {
  it('shows both streams and the exit status, and cuts long output between characters', async () => {
    const { use } = await deskWith({ long: `a${'🧪'.repeat(6000)}z` });
    expect(await use('run_command', { command: 'echo out; echo err >&2; exit 3' })).toBe('out\nerr\n[exit status 3]');
    const text = await use('run_command', { command: 'cat long' });
    expect(text).toMatch(/^a🧪+\n\[\.\.\. \d+ characters cut \.\.\.\]\n🧪+z\n\[exit status 0\]$/u);
  });

  it.each([
    ['its own limit', 0.05, 60_000],
    ["the operator's limit, whatever it asks for", 9000, 50],
  ])('stops a command at %s', async (_, timeout_seconds, commandTimeoutMs) => {
    const { use } = await deskWith({ a: '' }, { commandTimeoutMs });
    expect(await use('run_command', { command: 'sleep 30', timeout_seconds })).toMatch(
      /^\[stopped after \d+ seconds\]$/,
    );
  });
});

describe('the changes in a workspace', () => {
  it('leave out what test runs generate, with no .gitignore', async () => {
    const { use, workspace } = await deskWith({ 'm.py': '' });
    const command = `mkdir __pycache__ coverage; echo x > __pycache__/m.pyc; echo x > coverage/lcov.info
      head -c 5000000 /dev/zero > a.out; echo x > test_m.py; echo x > m.py`;
    await use('run_command', { command });
    const { patch, leftOut } = await workspace.changes();
    expect([pathsOf(patch), leftOut]).toEqual([['m.py', 'test_m.py'], ['a.out']]);
    expect(pathsOf((await workspace.changes(['./a.out'])).patch)).toContain('a.out');
  });

  it('hold moves, deletions, modes, empty files and links, but not what was only touched', async () => {
    const { use, workspace, tree } = await deskWith({ 'logo.png': 'a\0', gone: 'x', run: 'x', same: 'x' });
    await use('run_command', {
      command: 'mv logo.png new.png; rm gone; chmod +x run; touch same empty; ln -s same link',
    });
    const run = { mode: '100755' as const, content: 'x' };
    const expected = { 'logo.png': null, 'new.png': 'a\0', gone: null, run, empty: '', link: link('same') };
    expect((await workspace.changes()).patch).toEqual(await patchOf(tree, expected));
  });

  it("follow the base's ignore rules for new files only, and say what was written in vain", async () => {
    const { use, workspace } = await deskWith({
      '.gitignore': '*.gen\nout/\n',
      'a/.gitignore': '!keep.gen\n',
      'old.gen': '',
    });
    for (const path of ['a/keep.gen', 'a/new.gen', 'old.gen', 'out/x', 'build/tool.js'])
      await use('write_file', { path, content: 'x' });
    const { patch, leftOut } = await workspace.changes();
    expect(pathsOf(patch)).toEqual(['a/keep.gen', 'build/tool.js', 'old.gen']);
    expect(leftOut).toEqual(['a/new.gen', 'out/x']);
  });
});

describe('the syntax of an edited file', () => {
  const FILES = { 'a.py': 'def f(x):\n    return x\n', 'odd.js': 'let a = ;\nlet b = 1;\n', 'a.json': '{ "a": 1 }\n' };

  it.each([
    ['a.py', 'return x', 'return (x', /^Warning: .*a\.py now has a syntax error: see line \d/],
    ['a.json', '1', '1,', /^Warning: .*a\.json now has a syntax error/],
    ['a.py', 'return x', 'return (x)', /^Edited/],
    ['odd.js', 'b = 1', 'b = 2', /^Edited/],
  ])('is checked at once, and only new errors count: %s, from `%s` to `%s`', async (path, from, to, answer) => {
    const { use, changed } = await deskWith(FILES);
    expect(await use('edit_files', { edits: [edit(path, from, to)] })).toMatch(answer);
    expect((await changed())[path]).toContain(to);
  });

  it('is checked in a new file too', async () => {
    const { use } = await deskWith(FILES);
    expect(await use('write_file', { path: 'b.js', content: 'let a;\nif (a {}\n' })).toMatch(/^Warning: .*line 2\|if/);
  });
});
