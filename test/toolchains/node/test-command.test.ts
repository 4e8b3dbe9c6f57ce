import { describe, expect, it } from '@jest/globals';
import { testCommandOf } from '../../../src/toolchains/node/test-command.js';
import { projectWith, type Sketch } from './project.js';

const commandFor = (files: Sketch) => testCommandOf(projectWith(files));
const line = (text: string) => `npm exec --offline --call ${/^\w+$/.test(text) ? text : `'${text}'`}`;
const each = (...steps: string[]) => `(failed=0; ${steps.map((step) => `${step} || failed=1; `).join('')}exit $failed)`;

describe('a test script', () => {
  it.each<Record<string, string>>([
    { test: 'jest -w 2' },
    { test: 'tsc && mocha dist/test', pretest: 'rimraf dist' },
    { test: 'tape test/*.js | tap-spec' },
    { test: 'TZ=UTC npm run unit && jest -t "lint && audit"', unit: 'jest' },
    { test: 'for f in test/*.js; do eslint $f && node $f; done' },
    { test: 'npm run test:lint-rules', 'test:lint-rules': 'mocha' },
    { test: 'npm run again', again: 'npm test && jest' },
  ])('stays as it is: %j', async (scripts) => {
    expect(await commandFor({ 'package.json': { scripts } })).toBe('npm test');
  });

  it.each<[Record<string, string>, string]>([
    [{ test: 'xo && ava && tsd' }, line('ava')],
    [{ test: 'npm run lint && npm run unit', lint: 'node check.js', unit: 'mocha' }, 'npm run unit'],
    [
      { pretest: 'eslint .', test: 'npm run -s unit', unit: 'tape', posttest: "npx npm@'>=10' audit" },
      'npm run -s unit',
    ],
    [{ pretest: 'node make.js && tsc --noEmit', test: 'jest' }, line('node make.js && jest')],
    [{ test: 'run-s test:*', 'test:a': 'jest', 'test:b': 'prettier -c .', 'test:a:watch': 'x' }, 'npm run test:a'],
    [{ test: 'yarn all', all: './node_modules/.bin/eslint . ; c8 mocha' }, line('c8 mocha')],
    [{ test: 'nyc mocha && nyc report -r text-lcov | coveralls' }, line('nyc mocha')],
    [{ test: 'jest --coverage && cat lcov.info | npx codecov' }, line('jest --coverage')],
    [{ test: 'mocha -R lcov | coveralls' }, line('mocha -R lcov')],
    [{ test: 'cross-env A=1 npm run b -- -i', b: 'standard && jest' }, line('(export A=1; jest -i)')],
    [{ pretest: 'cd a && make', test: 'xo && ava' }, line('(cd a && make) && ava')],
    [{ test: 'xo && npx ava' }, line('unset npm_config_call; npx ava')],
    [{ test: 'jest --watchAll -i' }, line('jest -i')],
    [{ test: 'npm run unit -- -w', unit: 'mocha' }, line('npm run unit --')],
    [{ test: 'vitest watch' }, line('vitest run')],
    [{ test: 'eslint .' }, 'node --test'],
    [{ test: 'xo && tsd' }, 'npm test'],
    [{ 'test:unit': 'jest' }, 'npm run test:unit'],
  ])('runs the tests alone: %j', async (scripts, command) => {
    expect(await commandFor({ 'package.json': { scripts } })).toBe(command);
  });

  it('leaves out a compiler that its settings keep from writing', async () => {
    const files = { 'package.json': { scripts: { test: 'tsc && jest' } } };
    expect(await commandFor({ ...files, 'tsconfig.json': '{\n"noEmit": true }' })).toBe(line('jest'));
    expect(await commandFor({ ...files, 'tsconfig.json': '{\n// "noEmit": true\n}' })).toBe('npm test');
  });

  it('is started even where the manifest tells npm that another manager is wanted', async () => {
    const manifest = { packageManager: 'pnpm@10.1.0', devEngines: {}, scripts: { test: 'jest' } };
    expect(await commandFor({ 'package.json': manifest })).toBe('npm --force test');
  });
});

describe('with no script', () => {
  it.each<[Sketch, string]>([
    [{ 'a.test.ts': "import { it } from 'vitest';" }, line('vitest run')],
    [{ 'a.test.js': "test('a', () => expect(1).toBe(1));" }, line('jest')],
    [{ 'test/a.js': "describe('a', () => {});" }, line(String.raw`mocha '\''./test/*.js'\''`)],
    [{ 'test/a.js': "describe('a', () => {});", '.mocharc.json': '{}' }, line('mocha')],
    [{ 'test.js': "require('tape');" }, line('tape ./test.js')],
    [{ 'test.js': "require('node:test');", 'jest.config.js': '' }, 'node --test'],
    [{ 'test.js': "function test() {}\ntest('a');" }, 'node --test'],
  ])('the runner is the one that the tests use: %j', async (files, command) => {
    expect(await commandFor(files)).toBe(command);
  });
});

describe('a build', () => {
  const manifest = { name: 'sum', main: 'lib/index.js', exports: './lib/index.js' };
  const withTest = (text: string, scripts: object = { build: 'tsc', test: 'mocha' }) => ({
    'package.json': { ...manifest, scripts },
    'src/index.ts': '',
    'test/a.js': text,
  });

  it.each<[string, Sketch, string]>([
    ['its output', withTest("require('../lib/sum');"), 'npm run build && npm test'],
    ['the package', withTest("require('..');"), 'npm run build && npm test'],
    ['its name', withTest("import 'sum';"), 'npm run build && npm test'],
    [
      'a file that does',
      { ...withTest("require('../cli');"), 'cli.js': "require('./lib');" },
      'npm run build && npm test',
    ],
    [
      'output that is checked in',
      { ...withTest("require('../dist/a');"), 'dist/a.js': '' },
      'npm run build && npm test',
    ],
    [
      'what `prepare` makes',
      withTest("require('..');", { prepare: 'husky && tsc', test: 'ava' }),
      `${line('tsc')} && npm test`,
    ],
    ['compiled tests', withTest('', { build: 'tsc', test: 'mocha lib/test' }), 'npm run build && npm test'],
  ])('comes first for tests that use %s', async (_, files, command) => {
    expect(await commandFor(files)).toBe(command);
  });

  it.each<[string, Sketch]>([
    ['use the source', withTest("import '../src/index.js';")],
    ['take only types from it', withTest("import type { A } from '../lib';")],
    ['have an alias for the package', { ...withTest("import 'sum';"), 'vitest.config.js': "alias: { sum: 'src' }" }],
    ['build already', withTest("require('..');", { build: 'tsc', pretest: 'npm run build', test: 'mocha' })],
  ])('is left out for tests that %s', async (_, files) => {
    expect(await commandFor(files)).toBe('npm test');
  });
});

describe('in a workspace', () => {
  const workspace = (scripts: object): Sketch => ({
    'package.json': { workspaces: ['p/*'], scripts },
    'p/a b/package.json': { name: 'a', dependencies: { core: '*' }, scripts: { test: 'xo && ava' } },
    'p/core/package.json': { name: 'core', main: 'dist/index.js', scripts: { build: 'tsc', test: 'jest' } },
    'p/docs/package.json': { scripts: { test: 'echo none' } },
  });
  const members = each('(cd ./p/core && npm test)', `(cd './p/a b' && ${line('ava')})`);

  it.each(['', 'pnpm -r test', 'turbo run test', 'eslint . && lerna run test --stream', 'npm test --workspaces'])(
    "each member's tests run, whatever becomes of the others, for the root script %j",
    async (test) => expect(await commandFor(workspace({ test }))).toBe(members),
  );

  it.each(['jest', 'pnpm --filter a test'])("the root's own script %j stands", async (test) => {
    expect(await commandFor(workspace({ test }))).toBe('npm test');
  });

  it("builds a member whose output another's tests use, unless the install links it to its source", async () => {
    const tests = { 'p/a b/test.js': "require('core');" };
    expect(await commandFor({ ...workspace({}), ...tests })).toBe(`(cd ./p/core && npm run build) && ${members}`);
    expect(await commandFor({ ...workspace({ postinstall: 'preconstruct dev' }), ...tests })).toBe(members);
  });
});
