import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { type FileChange, type FileMode, toPatch } from '../../../src/core/patch.js';
import { hunksOf, withoutHunks } from '../../../src/verify/inspect/hunks.js';

function change(path: string, before: string | null, after: string | null, mode: FileMode = '100644'): FileChange {
  return {
    path,
    before: before === null ? null : { mode: '100644', bytes: Buffer.from(before, 'latin1') },
    after: after === null ? null : { mode, bytes: Buffer.from(after, 'latin1') },
  };
}

describe('hunksOf', () => {
  it.each([
    ['code', 'a.js', 'f(1);\n', 'f(2);\n'],
    ['code', 'a.js', 'f();\n', '// f();\n'],
    ['code', 'a.js', 'function f() { return x }\n', 'function f() { return\nx }\n'],
    ['code', 'a.js', 'x = `a\nb\n`;\n', 'x = `a\n b\n`;\n'],
    ['code', 'a.js', 'console.log(1);\n', 'console.log(2);\n'],
    ['code', 'a.py', 'if a:\n    b()\nc()\n', 'if a:\n    b()\n    c()\n'],
    ['code', 'a.py', 'x = (1,)\n', 'x = (1)\n'],
    ['code', 'a.py', 'a()\n', 'a()\nprint(1, file=out)\n'],
    ['code', 'a.py', 'a()\n', 'a()\nif b:\n    print(1)\n'],
    // The code map has a grammar for it, but inspection does not know that a Go comment can be a directive.
    ['code', 'a.go', 'package a\n', '//go:build linux\npackage a\n'],
    ['code', 'requirements.txt', 'a\n', 'b\n'],
    ['code', 'src/debug.js', null, 'f();\n'],
    ['prose', 'a.js', 'f(); // a\n', 'f(); // b\n'],
    ['prose', 'a.js', 'f();\n', '/**\n * a\n */\nf();\n'],
    ['prose', 'a.py', 'def f():\n    """a\n    b\n    """\n', 'def f():\n    """a\n    c\n    """\n'],
    ['prose', 'a.d.ts', 'type A = 1;\n', 'type A = 2;\n'],
    ['prose', 'README.md', null, 'a\n'],
    ['debug', 'a.js', 'f();\n', 'f();\nconsole.log(\n  x);\ndebugger;\n'],
    ['debug', 'a.py', 'def f():\n    a()\n', 'def f():\n    print("x")  # here\n    a()\n'],
    ['format', 'a.js', 'f("it\'s", [1])\n', "f(\n  'it\\'s',\n  [1,],\n);\n"],
    ['format', 'a.py', 'if a:\n  b("x")\n', "if a:\r\n    b('x',)\r\n"],
    ['format', 'a.py', 'a()\nb()\n', 'a()\n\nb()\n'],
    ['scratch', 'repro.py', null, 'f()\n'],
    ['scratch', 'src/a.js.orig', null, 'f()\n'],
    ['scratch', 'notes.txt', null, 'a\n'],
  ])('sees %s in %s, from %j to %j', async (kind, path, before, after) => {
    expect((await hunksOf([change(path, before, after)])).map((hunk) => hunk.kind)).toEqual([kind]);
  });

  it('sees code in lines that only comment other lines out', async () => {
    const hunks = await hunksOf([change('a.js', 'f();\n', '/*\nf();\n*/\n')]);
    expect(hunks.map(({ kind }) => kind)).toEqual(['code', 'code']);
  });

  it('keeps a file with a scratch name that another file imports', async () => {
    const hunks = await hunksOf([change('a.js', '', "require('./tmp');\n"), change('tmp.js', null, 'f();\n')]);
    expect(hunks.map(({ kind }) => kind)).toEqual(['code', 'code']);
  });

  it('splits debug lines off the change beside them', async () => {
    const patch = [change('a.py', 'a()\nb(1)\nc()\n', 'a()\nprint(0)\nb(2)\nprint(1)\nc()\n')];
    const hunks = await hunksOf(patch);

    expect(hunks).toMatchObject([
      { kind: 'debug', line: 2, addedLines: [2] },
      { kind: 'code', line: 3, addedLines: [3] },
      { kind: 'debug', line: 4, addedLines: [4] },
    ]);
    const debug = hunks.filter(({ kind }) => kind === 'debug');
    expect(withoutHunks(patch, debug)).toEqual([change('a.py', 'a()\nb(1)\nc()\n', 'a()\nb(2)\nc()\n')]);
  });

  it.each([
    ['a deletion', [change('a.js', 'a\nb\n', null)]],
    ['a binary file', [change('a.bin', '\0a\nb\nc', '\0x\nb\ny')]],
    ['a change of mode', [change('a.js', 'a\nb\nc\n', 'x\nb\ny\n', '100755')]],
    ['an exact rename', [change('a.js', 'a\n', null), change('b.js', null, 'a\n')]],
  ])('makes one hunk of %s', async (_, patch) => {
    const hunks = await hunksOf(patch);
    expect(hunks).toMatchObject([{ line: 1 }]);
    expect(withoutHunks(patch, hunks)).toEqual([]);
  });
});

describe('withoutHunks', () => {
  it('takes back exactly the lines of the hunks that it is given', async () => {
    const line = fc.constantFrom('a()\n', 'b()\r\n', 'print(1)\n', '# \xe9\n', '\n', 'c()\n');
    const text = fc.tuple(fc.array(line), fc.constantFrom('', 'z()')).map(([lines, last]) => lines.join('') + last);
    const property = fc.asyncProperty(text, text, async (before, after) => {
      const patch = toPatch([change('a.py', before, after)]);
      const hunks = await hunksOf(patch);

      expect(withoutHunks(patch, [])).toEqual(patch);
      expect(withoutHunks(patch, hunks.toReversed())).toEqual([]);
      for (const hunk of hunks) {
        const rest = withoutHunks(patch, [hunk])[0]?.after?.bytes.toString('latin1') ?? before;
        const lines = after.split(/(?<=\n)/);
        expect(rest).not.toBe(after);
        expect(rest.startsWith(lines.slice(0, hunk.line - 1).join(''))).toBe(true);
        expect(rest.endsWith(lines.slice(hunk.line - 1 + hunk.addedLines.length).join(''))).toBe(true);
      }
    });
    await fc.assert(property, { seed: 3, numRuns: 150 });
  });
});
