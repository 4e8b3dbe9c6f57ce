import { describe, expect, it } from '@jest/globals';
import { diffStat, diffText, readableDiff, renderDiff } from '../../src/core/diff.js';
import { blobId, type FileChange } from '../../src/core/patch.js';
import { gitBytes, repositoryOf } from '../adapters/git/real-git.js';
import { treeOf } from '../support/trees.js';

type Content = string | Buffer | null;

function change(path: string, before: Content, after: Content): FileChange {
  const state = (content: Content) =>
    content === null ? null : { mode: '100644' as const, bytes: Buffer.from(content) };
  return { path, before: state(before), after: state(after) };
}

const latin1 = (text: string) => Buffer.from(text, 'latin1');

describe('renderDiff', () => {
  it('writes a changed line as git does, with a blank last line of context intact', async () => {
    const [before, after] = ['a\n\n', 'b\n\n'];
    const diff = renderDiff([change('x', before, after)]);

    const index = `index ${blobId(Buffer.from(before))}..${blobId(Buffer.from(after))} 100644`;
    expect(diff.toString()).toBe(`diff --git a/x b/x\n${index}\n--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n-a\n+b\n \n`);
    gitBytes(await repositoryOf({ x: before }), ['apply', '--check'], diff);
  });

  it('shows a moved file as a rename, once', () => {
    const diff = renderDiff([change('a', 'same\n', null), change('b', null, 'same\n'), change('c', null, 'same\n')]);

    expect(diff.toString()).toMatch(/^diff --git a\/a b\/b\nsimilarity index 100%\nrename from a\nrename to b\n/);
    expect(diff.toString()).toContain('diff --git a/c b/c\nnew file mode 100644\n');
  });

  it('gives up on the shortest diff of a huge rewrite, and stays exact', async () => {
    const lines = Array.from({ length: 50_000 }, (_, line) => `line ${line}\n`);
    const wrap = (middle: string[]) => `${'top\n'.repeat(5)}${middle.join('')}no end`;
    const patch = [change('x', wrap(lines), wrap(lines.toReversed()))];
    const diff = renderDiff(patch);

    expect(diff.toString().match(/^@@.*/gm)).toEqual(['@@ -3,50004 +3,50004 @@']);
    const [applied] = await (await treeOf({ x: wrap(lines) })).applyDiff(diff);
    expect(applied?.after?.bytes.toString()).toBe(wrap(lines.toReversed()));
  });

  it('is empty for an empty patch', () => {
    expect(renderDiff([])).toHaveLength(0);
  });
});

describe('text in another encoding', () => {
  const patch = [change('x', latin1('café\n'), latin1('thé\n'))];

  it('keeps its bytes in the exact diff', () => {
    expect(renderDiff(patch).includes(latin1('-café\n+thé\n'))).toBe(true);
  });

  it('is binary where the diff has to be UTF-8, unlike text that already is', () => {
    expect(diffText(patch)).toContain('GIT binary patch\nliteral 4\n');
    expect(diffText([change('x', 'café\n', 'thé\n')])).toContain('-café\n+thé\n');
  });

  it('is legible in the readable diff', () => {
    expect(readableDiff(patch)).toContain('-café\n+thé\n');
  });
});

describe('readableDiff', () => {
  it('has no hashes, data or escaped letters', () => {
    expect(readableDiff([change('logo.png', '\0a', '\0b'), change('ü.txt', null, 'ж')]).split('\n')).toEqual([
      'diff --git a/logo.png b/logo.png',
      'Binary file logo.png changed',
      'diff --git a/ü.txt b/ü.txt',
      'new file mode 100644',
      '--- /dev/null',
      '+++ b/ü.txt',
      '@@ -0,0 +1 @@',
      '+ж',
      '\\ No newline at end of file',
      '',
    ]);
  });
});

describe('diffStat', () => {
  it('counts lines for each path, and none for renames and binary files', () => {
    const patch = [
      change('edited', 'a\nb\nc', 'a\nB\nB\nc'),
      change('from', 'same\n', null),
      change('gone', '1\n2\n', null),
      change('image', null, '\0\n'),
      change('to', null, 'same\n'),
    ];
    expect(diffStat(patch)).toEqual([
      { path: 'edited', added: 2, removed: 1 },
      { path: 'from', added: 0, removed: 0 },
      { path: 'gone', added: 0, removed: 2 },
      { path: 'image', added: 0, removed: 0 },
      { path: 'to', added: 0, removed: 0 },
    ]);
  });
});
