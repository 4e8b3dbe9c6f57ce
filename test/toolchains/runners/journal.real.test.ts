import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { folderSource } from '../../../src/adapters/git/folder.js';
import type { Sandbox } from '../../../src/core/ports/sandbox.js';
import { Installation } from '../../../src/setup/installation.js';
import { equip, recipeFor } from '../../../src/setup/recipe.js';
import { NO_SETTINGS } from '../../../src/setup/settings.js';
import { runTests } from '../../../src/toolchains/run-tests.js';
import { machineProxy } from '../../support/machine-proxy.js';
import { describeNeeding } from '../../support/needs.js';
import { localProvider } from '../../support/sandboxes.js';
import { treeFrom } from '../../support/trees.js';
import { LIMIT, messageFor, statuses } from '../project.js';

const FIXTURE = fileURLToPath(new URL('../../../fixtures/toolchains/node-runners/repository', import.meta.url));

describeNeeding('registries', 'vitest, mocha, ava and tape', () => {
  let installation: Installation;
  let sandbox: Sandbox;
  beforeAll(async () => {
    const recipe = await recipeFor(await treeFrom(folderSource(FIXTURE)), NO_SETTINGS);
    const sandboxes = localProvider({ proxy: machineProxy() });
    const { signal } = new AbortController();
    installation = await Installation.of(recipe, { sandboxes, signal, commandTimeoutMs: 0, onCommand: async () => {} });
    if (installation.failure) throw new Error(installation.failure.output);
    sandbox = equip(await installation.snapshot.open(), recipe);
  }, 600_000);
  afterAll(() => installation.snapshot.dispose());

  const run = (command: string, only?: string[]) =>
    runTests(sandbox, `PATH=$PWD/node_modules/.bin:$PATH; ${command}`, { ...LIMIT, ...(only && { only }) });

  it.each([
    ['mocha', 'c8 mocha --bail --timeout 0 mocha', '.js', { 'mocha/sum.js::sum > starts a runner': 'passed' }],
    ['tape', "tape 'tape/*'", '.js', { 'tape/sum.js::sum': 'passed', 'tape/hook.js::reads': 'passed' }],
    ['ava', 'ava', '.mjs', {}],
    ['vitest', 'vitest --bail 1', '.test.mjs', {}],
  ])('reads every test of %s, past failures and files that do not load', async (folder, command, ending, others) => {
    const result = await run(command);
    const sum = `${folder}/sum${ending}::sum`;
    const moduleEnding = ending.replace(/\.js$/, '.mjs');
    expect(statuses(result)).toEqual({
      [`${folder}/a-throws${ending}`]: 'failed',
      [`${folder}/hook${ending}`]: 'failed',
      [`${folder}/source${moduleEnding}`]: 'failed',
      [`${folder}/syntax${moduleEnding}`]: 'own mistake',
      [`${sum} > adds`]: 'passed',
      [`${sum} > subtracts`]: 'failed',
      [`${sum} > later`]: 'skipped',
      [`${sum} > own`]: 'own mistake',
      ...others,
    });
    expect(messageFor(result, `${sum} > subtracts`)).toMatch(/sum"?: 2/);
    expect(messageFor(result, `${folder}/hook${ending}`)).toContain('no database');
    expect(result.exitCode).toBeGreaterThan(0);
  });

  it('runs only the chosen files, and goes on where a runner has none', async () => {
    const result = await run("vitest && ava && mocha mocha/sum.js && tape 'tape/*.js'", ['tape/hook.js']);
    expect(statuses(result)).toEqual({ 'tape/hook.js::reads': 'passed', 'tape/hook.js': 'failed' });
    expect(result.output).not.toContain('subtracts');
  });

  it.each([
    ['mocha', ''],
    ['node', "const it = (name, body) => require('tape')(name, async () => body());"],
  ])('keeps what had finished when a test under %s ends the process', async (program, start) => {
    const bytes = Buffer.from(`${start}\nit('adds', () => {}); it('leaves', () => process.kill(process.pid, 9));`);
    await sandbox.workspace.write([{ path: 'crash.js', after: { mode: '100644', bytes } }]);
    const result = await run(`${program} crash.js`);
    expect(statuses(result)).toEqual({ 'crash.js::adds': 'passed', 'crash.js': 'failed' });
    expect(messageFor(result, 'crash.js')).toContain('"leaves" was running');
  });
});
