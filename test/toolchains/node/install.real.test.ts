import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { machineProxy } from '../../support/machine-proxy.js';
import { describeNeeding } from '../../support/needs.js';
import { type NpmRegistry, startNpmRegistry } from '../../support/npm-registry.js';
import { localProvider } from '../../support/sandboxes.js';
import { verifiesFixture } from '../../support/toolchain-story.js';
import { baselineOf } from '../baseline.js';
import { nodeTests, statuses } from '../project.js';
import { type Sketch, textsOf } from './project.js';

it('takes an issue to a verified fix in a workspace that builds and audits', async () => {
  await verifiesFixture('node');
});

describeNeeding('registries', 'installing', () => {
  let empty: NpmRegistry;
  beforeAll(async () => {
    empty = await startNpmRegistry({ token: '', packages: [] });
  });
  afterAll(() => empty.close());

  const install = (files: Sketch) => baselineOf(textsOf(files), {}, localProvider({ proxy: machineProxy() }));

  it.each<[string, Sketch]>([
    ['npm', { 'package-lock.json': { lockfileVersion: 3, packages: {} }, '.npmrc': 'engine-strict=true' }],
    ['pnpm', { 'pnpm-lock.yaml': "lockfileVersion: '9.0'\nimporters:\n  .: {}\n" }],
    ['Yarn 1', { 'yarn.lock': '# yarn lockfile v1\n' }],
    ['Yarn 4', { 'yarn.lock': '__metadata:\n  version: 8\n' }],
  ])('gets %s past a stale lock file, a failing script and a package that is out of reach', async (_, files) => {
    const { run } = await install({
      ...files,
      'package.json': {
        scripts: { postinstall: 'git config core.hooksPath hooks', test: 'node --test' },
        engines: { node: '4' },
        dependencies: { ms: '2.1.3' },
        devDependencies: { far: `${empty.url}far.tgz` },
      },
      'a.test.js': nodeTests(`test('imports', () => assert.equal(require('ms')('1s'), 1000));`),
    });
    expect(statuses(run) ?? run.output).toEqual({ 'a.test.js::imports': 'passed' });
  });

  it('supplies a runner that the tests import and nothing declares', async () => {
    const { run } = await install({ 'test/a.mjs': "import test from 'tape';\ntest('adds', (t) => t.end());" });
    expect(statuses(run)).toEqual({ 'test/a.mjs::adds': 'passed' });
  });
});
