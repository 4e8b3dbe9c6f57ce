import { beforeAll, describe, expect, it } from '@jest/globals';
import type { BaseTree } from '../../src/core/ports/source.js';
import { findLeads } from '../../src/repair/leads.js';
import { contentsOf, fenced, newFileDiff, type TaskParts, taskOf } from '../support/engine.js';
import { patchOf, treeOf } from '../support/trees.js';

const FILES = {
  'a.js': 'function f() {\n\tconst x = 1;\n\n\treturn x;\n}\n',
  'crlf.js': 'one\r\ntwo\r\nthree\r\n',
  'crlf-twice.js': 'a\r\nb\r\nc\r\na\r\nb\r\nc\r\n',
  'marked.js': '\ufeffone\r\n\ttwo\r\n',
  'latin1.py': Buffer.from('# café\nx = 1\n', 'latin1'),
  'limits.py': 'max = 1\nif a:\n    y = 1\n',
  'twice.js': 'a\nb\na\n',
  'page.html': '<details>\n<summary>Old</summary>\n</details>\n',
};
const diffOf = (path: string, hunks: string) => `--- a/${path}\n+++ b/${path}\n${hunks}`;
const DIFF = diffOf(
  'a.js',
  '@@ -1,5 +1,5 @@\n function f() {\n \tconst x = 1;\n \n-\treturn x;\n+\treturn x + 1;\n }\n',
);
const FIXED = { 'a.js': FILES['a.js'].replace('return x', 'return x + 1') };
const NEW_TEST = newFileDiff('test/a.test.js', 'check();\n');
const prefixed = (prefix: string, text: string) => text.replace(/^(?=.)/gm, prefix);

let tree: BaseTree;
beforeAll(async () => {
  tree = await treeOf(FILES);
});
const leadsOf = (parts: TaskParts, hasModel = false) =>
  findLeads(taskOf({ base: tree.base, ...parts }), tree, hasModel);
const changesIn = async (body: string) => (await leadsOf({ body })).map(({ patch }) => contentsOf(patch));

describe('a quoted diff', () => {
  it.each([
    ['in a body with CRLF line ends', fenced(DIFF).replaceAll('\n', '\r\n')],
    ['between tildes', `~~~\n${DIFF}~~~`],
    ['in a patch fence', `\`\`\`patch\n${DIFF}\`\`\``],
    ['in a fence that is never closed', `\`\`\`\n${DIFF.trimEnd()}`],
    ['inside <details>', `<details>\n<summary>Fix</summary>\n\n${fenced(DIFF)}\n</details>`],
    ['inside <details>, with no blank lines', `<details open><summary>Fix</summary>\n${fenced(DIFF)}</details>`],
    ['in a list', `1. Apply this:\n\n${prefixed('   ', fenced(DIFF))}\n2. Done.`],
    ['in a block quote', prefixed('> ', fenced(DIFF))],
    ['as an indented block', `Try:\n\n${prefixed('    ', DIFF)}`],
    ['indented inside its fence', fenced(prefixed('  ', DIFF))],
    ['unfenced', `Try this:\r\n${DIFF.replaceAll('\n', '\r\n')}\r\nThanks!`],
    ['unfenced, under the comment of an issue template', `<!-- Describe the bug. -->\n\n${DIFF}`],
    ['unfenced, above a list', `${DIFF}\n- Node 20\n- Linux\n`],
    ['with a bare @@ line', fenced(DIFF.replace(/@@.*/, '@@'))],
    ['with dots for numbers', fenced(DIFF.replace(/@@.*/, '@@ ... @@'))],
    ['with no @@ line', fenced(DIFF.replace(/@@.*\n/, ''))],
    ['with counts that are too large', fenced(DIFF.replace(/@@.*/, '@@ -40,9 +40,12 @@'))],
    ['with counts that are too small', fenced(DIFF.replace(/@@.*/, '@@ -1,2 +1,2 @@'))],
    ['with tabs turned to spaces', fenced(DIFF.replaceAll('\t', '    '))],
    ['with trailing spaces trimmed', fenced(DIFF.replace(/ +$/gm, ''))],
    ['with context that lost its space', fenced(DIFF.replace(/^ /gm, ''))],
    ['with a hunk that is only context', fenced(DIFF.replace(/@@.*\n(.*\n)/, '@@\n$1@@\n'))],
    ['without a/ and b/', fenced(DIFF.replace(/ [ab]\//g, ' '))],
    [
      'from diff -u, with tabs turned to spaces',
      fenced(
        DIFF.replace('a/a.js', 'a.js.orig\t2030-01-01 10:00')
          .replace('b/a.js', 'a.js\t2030-01-01 10:01')
          .replaceAll('\t', '    '),
      ),
    ],
    [
      'from git format-patch, with tabs turned to spaces',
      fenced(`Subject: Fix\n---\ndiff --git a/a.js b/a.js\n${DIFF.replaceAll('\t', '  ')}-- \n2.39.5\n`),
    ],
  ])('is read %s', async (_, body) => {
    expect(await changesIn(body)).toEqual([FIXED]);
  });

  it.each([
    ['CRLF line ends', 'crlf.js', '@@ -1,3 +1,4 @@\n one\n-two\n+2\n+2.5\n three\n', 'one\r\n2\r\n2.5\r\nthree\r\n'],
    [
      'CRLF line ends and repeats',
      'crlf-twice.js',
      '@@ -4,3 +4,3 @@\n a\n-b\n+B\n c\n',
      'a\r\nb\r\nc\r\na\r\nB\r\nc\r\n',
    ],
    ['a byte order mark', 'marked.js', '@@ -1,2 +1,2 @@\n-one\n+1\n \ttwo\n', '\ufeff1\r\n\ttwo\r\n'],
    ['a byte order mark, quoted too', 'marked.js', '@@\n-\ufeffone\n+\ufeff1\n   two\n', '\ufeff1\r\n\ttwo\r\n'],
    [
      'a change below the counted lines',
      'limits.py',
      '@@ -1,2 +1,2 @@\n-max = 1\n+max = 2\n if a:\n     y = 1\n+z = 3\n',
      'max = 2\nif a:\n    y = 1\nz = 3\n',
    ],
    ['Latin-1', 'latin1.py', '@@ -1,2 +1,2 @@\n # café\n-x = 1\n+x = 2\n', Buffer.from('# café\nx = 2\n', 'latin1')],
    ['deeper indentation', 'limits.py', '@@\n-y = 1\n+y = 2\n+z = 3\n', 'max = 1\nif a:\n    y = 2\n    z = 3\n'],
    [
      '<details> of its own',
      'page.html',
      '@@ -1,3 +1,3 @@\n <details>\n-<summary>Old</summary>\n+<summary>New</summary>\n </details>\n',
      FILES['page.html'].replace('Old', 'New'),
    ],
  ])('applies to a file with %s', async (_, path, hunks, content) => {
    const [lead] = await leadsOf({ body: fenced(diffOf(path, hunks)) });
    expect(lead?.patch).toEqual(await patchOf(tree, { [path]: content }));
  });

  it('keeps every line of a new file whose count is too small', async () => {
    expect(await changesIn(fenced(newFileDiff('new.js', 'one\n+two\n')))).toEqual([{ 'new.js': 'one\ntwo\n' }]);
  });

  it('keeps a file without numbers beside one that has them', async () => {
    const body = fenced(DIFF + NEW_TEST.replace(/@@.*/, '@@'));
    expect(await changesIn(body)).toEqual([{ ...FIXED, 'test/a.test.js': 'check();\n' }]);
  });

  it('renames a file and changes its mode, as git wrote it', async () => {
    const diff = 'diff --git a/a.js b/b.js\nold mode 100644\nnew mode 100755\nrename from a.js\nrename to b.js\n';
    const [lead] = await leadsOf({ body: fenced(diff + DIFF.replace('b/a.js', 'b/b.js')) });
    expect(lead?.patch).toEqual(
      await patchOf(tree, { 'a.js': null, 'b.js': { mode: '100755', content: FIXED['a.js'] } }),
    );
  });

  it('adds, changes and deletes files without any numbers', async () => {
    const deletion = '--- a/twice.js\n+++ /dev/null\n@@\n-a\n-b\n-a\n';
    const diff = [DIFF, NEW_TEST, deletion].map((part) => `diff -u old new\n${part.replace(/@@.*/, '@@')}`).join('\n');
    const expected = [{ ...FIXED, 'test/a.test.js': 'check();\n', 'twice.js': null }];
    expect(await changesIn(fenced(diff))).toEqual(expected);
    expect(await changesIn(diff)).toEqual(expected);
  });

  it.each([
    ['an HTML comment', `<!--\n${fenced(DIFF)}-->`],
    ['an HTML comment with blank lines', `Hello\n\n<!--\n\n${fenced(DIFF)}\n-->`],
    ['an HTML comment, unfenced', `Hello <!--\n${DIFF}-->`],
    ['an HTML comment that is never closed', `<!-- a --> <!--\n\n${fenced(DIFF)}`],
    ['an HTML comment inside other HTML', `<div><!--\n\n${fenced(DIFF)}\n--></div>`],
    ['an HTML comment inside <details>', `<details><!--\n\n${fenced(DIFF)}\n--></details>`],
    ['part by an HTML comment', newFileDiff('new.js', 'shown <!--\n+hidden\n+-->\n')],
  ])('is ignored when hidden in %s', async (_, body) => {
    expect(await changesIn(body)).toEqual([]);
  });

  it('is not seen in the comparison that a test runner prints', async () => {
    expect(await changesIn(fenced('- Expected\n+ Received\n\n- 1\n+ 2\n'))).toEqual([]);
  });

  it.each([
    ['lines that are not there', diffOf('a.js', '@@ -1 +1 @@\n-nothing\n+something\n'), 'patch_invalid'],
    ['only the end of a line', diffOf('limits.py', '@@\n-x = 1\n+x = 2\n'), 'patch_invalid'],
    ['two places', diffOf('twice.js', '@@\n-a\n+c\n'), 'patch_invalid'],
    ['a missing file', diffOf('gone.js', '@@\n-a\n+c\n'), 'patch_invalid'],
    ['a new file that exists', newFileDiff('a.js', 'x\n'), 'patch_invalid'],
    ['one file of two', DIFF + diffOf('twice.js', '@@\n-z\n+c\n'), 'patch_invalid'],
    [
      'only if a change of mode is dropped',
      `diff --git a/a.js b/a.js\nold mode 100644\nnew mode 100755\n${DIFF.replace(/@@.*/, '@@')}`,
      'patch_invalid',
    ],
    ['a path outside the tree', newFileDiff('../outside.js', 'x\n'), 'protected_path'],
  ])('is refused whole when it fits %s', async (_, diff, code) => {
    expect(await leadsOf({ body: fenced(diff) })).toMatchObject([
      { patch: [], quoted: diff, refusal: { reasons: [{ code }] } },
    ]);
  });
});

describe('leads', () => {
  it('come from the hint, the issue and its comments, once each, with what they bring', async () => {
    const comments = [{ author: 'ann', body: `${fenced(DIFF)}\nOr with a test:\n${fenced(DIFF + NEW_TEST)}` }];
    expect(await leadsOf({ hint: fenced(NEW_TEST), body: fenced(DIFF), comments })).toMatchObject([
      { summary: 'The diff in the request', brought: 'test' },
      { summary: 'The diff in the issue', brought: 'fix' },
      { summary: 'Diff 2 in a comment: “Or with a test”', brought: 'both' },
    ]);
  });

  it('are ten at most', async () => {
    const diffs = Array.from({ length: 11 }, (_, index) => newFileDiff(`${index}.js`, 'x\n'));
    expect(await leadsOf({ body: fenced(...diffs) })).toHaveLength(10);
  });

  it('leave out a diff that failed before, until the base changes', async () => {
    const failedOn = (triedOn: string) => ({
      body: fenced(DIFF),
      earlierHypotheses: [
        { source: 'issue' as const, summary: '', quoted: DIFF, diff: '', reasons: [], output: '', tree: triedOn },
      ],
    });
    expect(await leadsOf(failedOn(tree.base.tree))).toHaveLength(0);
    expect(await leadsOf(failedOn('older'))).toHaveLength(1);
  });

  it.each([
    { wasPublished: false, hasMoved: false, hint: null, hasModel: true, leads: 1 },
    { wasPublished: true, hasMoved: true, hint: null, hasModel: true, leads: 1 },
    { wasPublished: true, hasMoved: false, hint: 'Again.', hasModel: false, leads: 1 },
    { wasPublished: true, hasMoved: false, hint: null, hasModel: true, leads: 0 },
    { wasPublished: true, hasMoved: true, hint: 'Again.', hasModel: true, leads: 0 },
  ])(
    'hold an earlier fix unless a model is asked for another: %j',
    async ({ wasPublished, hasMoved, hint, hasModel, leads }) => {
      const patch = await patchOf(tree, FIXED);
      const candidate = { source: 'model', summary: '', change: null, patch, brought: 'both', quoted: null } as const;
      const earlierFix = { candidate, wasPublished, tree: hasMoved ? 'older' : tree.base.tree };
      expect(await leadsOf({ earlierFix, hint }, hasModel)).toMatchObject(
        Array(leads).fill({ source: 'earlier_run', patch }),
      );
    },
  );
});
