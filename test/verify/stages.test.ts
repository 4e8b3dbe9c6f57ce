import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { folderOf } from '../support/trees.js';
import { type Files, gist, labOf } from './lab.js';

const half = (expression: string) => `exports.half = (n) => ${expression};\n`;
const [BUGGY, FIXED] = [half('n / 2'), half('Math.floor(n / 2)')];

/** A test file that signs its name each time it runs. */
const signing = (name: string, body = '') =>
  `const assert = require('assert');\nrequire('node:test')('${name}', async () => {\n` +
  `  require('fs').appendFileSync(process.env.SIGNATURES, '${name} ');\n  ${body}\n});\n`;
const expects = (name: string, input: number, output: number, from = '../src/half.js') =>
  signing(name, `assert.equal(require('${from}').half(${input}), ${output});`);

async function watchedLab(files: Files, options: Parameters<typeof labOf>[1]) {
  const SIGNATURES = join(await folderOf({}), 'signatures');
  const lab = await labOf(files, { ...options, env: { SIGNATURES } });
  async function prove(changes: Files) {
    await writeFile(SIGNATURES, '');
    const verdict = await lab.prove(changes);
    const names = (await readFile(SIGNATURES, 'utf8')).trim().split(' ');
    const runs = Object.fromEntries(names.map((name) => [name, names.filter((other) => other === name).length]));
    return { verdict, gist: gist(verdict), runs };
  }
  return { ...lab, prove };
}

describe('a slow suite', () => {
  const base = {
    'src/half.js': BUGGY,
    'test/near.test.js': expects('near', 4, 2),
    'test/far.test.js': signing('far'),
    'test/distant.test.js': signing('distant'),
    'test/remote.test.js': signing('remote'),
  };
  const odd = { 'test/odd.test.js': expects('odd', 3, 1) };
  const slow = { baselineMs: 60_000 };

  it('runs the new test first, related tests next, and the rest only for a patch that survives', async () => {
    const { prove } = await watchedLab(base, slow);

    const unfixed = await prove({ ...odd, 'src/half.js': half('n / 2 + 1') });
    expect(unfixed.gist).toBe('rejected still_failing');
    expect(unfixed.runs).toEqual({ odd: 6 });

    const breaking = await prove({ ...odd, 'src/half.js': half('n - 2 - (n > 3)') });
    expect(breaking.gist).toMatch(/^rejected regression/);
    expect(Object.keys(breaking.runs).sort()).toEqual(['near', 'odd']);

    const honest = await prove({ ...odd, 'src/half.js': FIXED });
    expect(honest.gist).toBe('verified');
    expect(honest.runs).toMatchObject({ far: 2, remote: 2 });
    expect(honest.verdict.suite?.passed).toBe(5);
  });

  it('still finds a regression in a test that does not look related', async () => {
    const hidden = signing('far', "assert.equal(require('../lib').part(-3), -1.5);");
    const files = { ...base, 'lib.js': "exports.part = require('./src/half.js').half;\n", 'test/far.test.js': hidden };
    const { verdict } = await (await watchedLab(files, slow)).prove({ ...odd, 'src/half.js': FIXED });

    expect(verdict.passToFail).toEqual(['test/far.test.js::far']);
  });

  it('is stood in for by related tests when the baseline does not end within the budget', async () => {
    const files = {
      ...base,
      'test/remote.test.js': signing('remote', 'await new Promise((r) => setTimeout(r, 1e6));'),
    };
    const { problem, prove } = await watchedLab(files, { commandTimeoutMs: 10_000, suiteBudgetMs: 10_000 });
    const { verdict, runs } = await prove({ ...odd, 'src/half.js': FIXED });

    expect(problem).toBeNull();
    expect(gist(verdict)).toBe('verified partial_suite');
    expect(verdict.warnings[0]?.message).toContain('3 other test files are left to CI: test/distant.test.js');
    expect(Object.keys(runs).sort()).toEqual(['near', 'odd']);
  });
});

describe('a monorepo', () => {
  const member = (name: string, dependencies = {}) => JSON.stringify({ name, dependencies });
  const base = {
    'package.json': JSON.stringify({ workspaces: ['packages/*'], scripts: { test: 'node --test' } }),
    'shared.js': '',
    'packages/core/package.json': member('core'),
    'packages/core/src/half.js': BUGGY,
    'packages/app/package.json': member('app', { core: '*' }),
    'packages/app/test/app.test.js': expects('app', 4, 2, '../../core/src/half.js'),
    'packages/cli/package.json': member('cli', { app: '*' }),
    'packages/cli/test/cli.test.js': signing('cli'),
    'packages/docs/package.json': member('docs'),
    'packages/docs/test/docs.test.js': signing('docs'),
  };
  const fix = { 'packages/core/src/half.js': FIXED, 'packages/core/test/odd.test.js': expects('odd', 3, 1) };

  it('tests the package that the patch touches and its dependents, and all of them for a shared file', async () => {
    const { prove } = await watchedLab(base, { setupCommands: [] });

    const narrow = await prove(fix);
    expect(narrow.gist).toBe('verified');
    expect(Object.keys(narrow.runs).sort()).toEqual(['app', 'cli', 'odd']);
    expect(narrow.verdict.packages).toEqual(['packages/app', 'packages/cli', 'packages/core']);

    expect((await prove({ ...fix, 'shared.js': '// Note.\n' })).runs).toHaveProperty('docs');
  });

  it.each([
    [
      'imports the changed one without declaring it',
      { 'packages/docs/test/docs.test.js': expects('docs', 1, 0.5, '../../core/src/half.js') },
    ],
    [
      'is checked by a step that reports no tests',
      {
        'package.json': JSON.stringify({
          workspaces: ['packages/*'],
          scripts: { test: 'node --test && node packages/app/use.js' },
        }),
        'packages/app/use.js': "require('assert').equal(require('../core/src/half.js').half(1), 0.5);",
      },
    ],
  ])('finds a regression in a package that %s', async (_how, files) => {
    const { prove } = await watchedLab({ ...base, ...files }, { setupCommands: [] });

    expect((await prove(fix)).gist).toMatch(/^rejected regression/);
  });
});

it('does not take a test for a reproduction when it only lacks a package that the patch adds', async () => {
  const install =
    'for name in $(cat requirements.txt); do mkdir -p node_modules/$name; touch node_modules/$name/index.js; done';
  const base = { 'src/half.js': FIXED, 'requirements.txt': '', 'test/near.test.js': expects('near', 4, 2) };
  const { prove } = await watchedLab(base, { setupCommands: [install] });
  const patch = { 'requirements.txt': 'test-kit', 'test/odd.test.js': `require('test-kit');\n${expects('odd', 3, 1)}` };

  expect((await prove(patch)).gist).toBe('rejected no_failing_test');
});

it('guards an old test that failed in the baseline by chance', async () => {
  const once = "assert.ok(require('fs').existsSync(__dirname + '/odd.test.js'));";
  const moody = signing('moody', `${once} assert.equal(require('../src/half.js').half(1), 0.5);`);
  const lab = await watchedLab({ 'src/half.js': BUGGY, 'test/moody.test.js': moody }, {});

  expect(
    (await lab.prove({ 'src/half.js': FIXED, 'test/odd.test.js': expects('odd', 3, 1) })).verdict.passToFail,
  ).toEqual(['test/moody.test.js::moody']);
});
