import { describe, expect, it } from '@jest/globals';
import { node } from '../../../src/toolchains/node/index.js';
import { LIMIT, sandboxOf } from '../project.js';
import { projectWith, type Sketch } from './project.js';

const engines = (range: string) => ({ 'package.json': { engines: { node: range } } });

it.each<[Sketch, string]>([
  [{ 'package.json': '{"engines": [' }, 'node:22-bookworm'],
  [{ '.nvmrc': 'v20.11.1 # ours\n', ...engines('18') }, 'node:20.11.1'],
  [{ '.nvmrc': 'lts/hydrogen' }, 'node:18'],
  [{ '.nvmrc': 'lts/*', '.node-version': '24' }, 'node:24'],
  [{ '.nvmrc': '20@sha256:0/evil' }, 'node:22-bookworm'],
  [{ '.tool-versions': 'ruby 3.3\nnodejs 18.20.4\n' }, 'node:18.20.4'],
  [{ 'package.json': { volta: { node: '20.9.0' } } }, 'node:20.9.0'],
  [engines('>=0.6'), 'node:22-bookworm'],
  [engines('>=23'), 'node:24'],
  [engines('^16 || ^18'), 'node:18'],
  [engines('~20.11.0'), 'node:20.11'],
  [engines('the newest'), 'node:22-bookworm'],
])('takes the image for %j', async (files, image) => {
  expect(await node.image(projectWith(files))).toBe(image);
});

describe('install', () => {
  const manifest = (fields: object = {}) => ({ 'package.json': { dependencies: { a: '1' }, ...fields } });

  it.each<[Sketch, RegExp]>([
    [manifest(), /^# npm install --no-package-lock\n/],
    [{ ...manifest(), 'package-lock.json': '' }, /^# npm ci\n/],
    [{ ...manifest(), 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }, /pnpm@8\n.* pnpm install --frozen-lockfile/],
    [{ ...manifest({ pnpm: { onlyBuiltDependencies: [] } }), 'pnpm-lock.yaml': '' }, /pnpm@10\n/],
    [{ ...manifest({ packageManager: 'pnpm@9.1.0+sha512.0a' }), 'yarn.lock': '' }, /pnpm@9\.1\.0 .*pnpm@9\n/],
    [manifest({ packageManager: 'pnpm@$(reboot)' }), /pnpm@9\n/],
    [{ ...manifest(), 'yarn.lock': '' }, /yarn@1\n.* yarn install --frozen-lockfile/],
    [{ ...manifest(), 'yarn.lock': '__metadata:\n  version: 6' }, /cli-dist@3\n.* yarn install --immutable/],
    [manifest({ scripts: { test: 'yarn unit' } }), /yarn@1\n.* npm install/],
    [{ 'package.json': { scripts: { test: 'nyc node_modules/.bin/_mocha' } } }, /for name in mocha nyc;/],
    [{ 'package.json': { scripts: { test: 'node --test' }, dependencies: [] } }, /^$/],
  ])('chooses the manager for %j', async (files, commands) => {
    expect((await node.install(projectWith(files))).commands.join('\n')).toMatch(commands);
  });

  it.each<[string, object, number]>([
    ["in the user's folder", { devDependencies: { jest: '*', far: 'someone/far' } }, 0],
    ['in the workspace', { dependencies: { brought: '*' } }, 0],
    ['there only in part', { dependencies: { jest: '*', absent: '*' } }, 1],
    [
      "in the user's folder, whose members are not the sandbox's",
      { workspaces: ['a'], dependencies: { jest: '*' } },
      1,
    ],
  ])('tells whether dependencies that are %s will do', async (_, fields, exitCode) => {
    const { isPresent = '' } = await node.install(projectWith({ 'package.json': fields, 'a/package.json': {} }));
    const sandbox = await sandboxOf({ 'node_modules/brought/index.js': '' });
    expect(await sandbox.exec(isPresent, LIMIT)).toMatchObject({ exitCode });
  });
});

it("finds a workspace's members, and which use which", async () => {
  const project = projectWith({
    'pnpm-workspace.yaml': "packages: ['./{apps,libs}/*/', 'tools/**', '!**/fixtures/**']",
    'apps/web/package.json': { devDependencies: { core: 'workspace:*', react: '*' } },
    'apps/web/example/package.json': {},
    'libs/core/package.json': { name: 'core' },
    'tools/a/b/package.json': '{',
    'tools/fixtures/a/package.json': {},
  });
  expect(await node.packages?.(project)).toEqual([
    { folder: '', dependsOn: ['libs/core', 'apps/web', 'tools/a/b'] },
    { folder: 'libs/core', dependsOn: [] },
    { folder: 'apps/web', dependsOn: ['libs/core'] },
    { folder: 'tools/a/b', dependsOn: [] },
  ]);
});

it('lints with a step that the test command leaves out', async () => {
  const project = projectWith({ 'package.json': { scripts: { pretest: 'standard --fix', test: 'xo && ava' } } });
  expect(await node.lint?.findCommands(project)).toEqual(['npm exec --offline --call xo']);
});
