import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { afterEach, expect, it } from '@jest/globals';
import type { Snapshot } from '../../../src/core/ports/sandbox.js';
import { blueprintOf } from '../../support/blueprint.js';
import { localProvider } from '../../support/sandboxes.js';
import { folderOf, treeOf } from '../../support/trees.js';
import { until } from '../../support/until.js';
import { startWorker } from './processes.js';

const LIMIT = { timeoutMs: 120_000 };
const { PATH } = process.env;
const snapshots: Snapshot[] = [];
afterEach(() => Promise.all(snapshots.splice(0).map((snapshot) => snapshot.dispose())));

async function open(options: Parameters<typeof localProvider>[0], signal = new AbortController().signal) {
  const snapshot = await localProvider(options).snapshot(blueprintOf(await treeOf({ 'a.txt': '' })), signal);
  snapshots.push(snapshot);
  return snapshot.open();
}

const SLEEPER = 'sleep 900 & echo $! >pid.part; mv pid.part pid; wait';
async function sleeperIn(workspace: string): Promise<string> {
  await until(() => existsSync(join(workspace, 'pid')));
  return readFileSync(join(workspace, 'pid'), 'utf8').trim();
}

/** A killed process that nothing has reaped yet shows as Z. */
function isRunning(pid: string): boolean {
  return spawnSync('sh', ['-c', `kill -0 ${pid} && ! grep -qs '^State:.Z' /proc/${pid}/status`]).status === 0;
}

it('warns that nothing is isolated', async () => {
  expect(await localProvider({ env: {} }).check()).toEqual([expect.stringContaining('unisolated')]);
});

it('passes on what finds tools, and nothing else', async () => {
  const HOME = await folderOf({ '.pyenv/version': '', '.local/lib/x': '', '.gem/ruby/3.3.0/x': '' });
  const kept = {
    LANG: 'C',
    VIRTUAL_ENV: '/venv',
    ASDF_NODEJS_VERSION: '20',
    VOLTA_HOME: '/volta',
    MAVEN_HOME: '/maven',
  };
  const names = [
    'GITHUB_TOKEN',
    'NODE_OPTIONS',
    'NODE_TEST_CONTEXT',
    'JEST_WORKER_ID',
    'MISE_GITHUB_TOKEN',
    'LC_KEY',
    'CARGO_HOME',
    'GOPATH',
  ];
  const dropped = Object.fromEntries(names.map((name) => [name, 'dropped']));
  const { exec, workspace } = await open({ env: { PATH, HOME, ...kept, ...dropped } });

  const { output } = await exec('env', LIMIT);
  expect(output).not.toMatch(/=dropped|RUSTUP_HOME/);
  expect(Object.fromEntries(output.split('\n').map((line) => line.split('=')))).toMatchObject({
    ...kept,
    HOME: join(dirname(workspace.path), 'home'),
    PYENV_ROOT: join(HOME, '.pyenv'),
    GEM_PATH: `${HOME}/.gem/ruby/3.3.0:`,
    PYTHONUSERBASE: join(HOME, '.local'),
  });
});

it("uses a checkout's dependencies where they are, and leaves them there", async () => {
  const dependenciesFrom = await folderOf({
    'node_modules/answer/index.js': 'module.exports = "from the checkout"',
    '.venv/bin/python3': { mode: '100755', content: '#!/bin/sh\necho from the venv' },
  });
  const { exec, close } = await open({ env: { PATH }, dependenciesFrom });

  const { output } = await exec(`'${process.execPath}' -p 'require("answer")'; python3; ls -A`, LIMIT);
  expect(output).toBe('from the checkout\nfrom the venv\na.txt\n');
  await close();
  expect(existsSync(join(dependenciesFrom, 'node_modules/answer/index.js'))).toBe(true);
});

it('is lost when its folder is removed', async () => {
  const { exec, workspace } = await open({ env: { PATH } });
  await rm(dirname(workspace.path), { recursive: true });
  await expect(exec('true', LIMIT)).rejects.toMatchObject({ code: 'sandbox_lost' });
  await expect(workspace.read('a.txt', 1)).rejects.toMatchObject({ code: 'sandbox_lost' });
});

it('does not follow a link that has taken the place of the workspace', async () => {
  const outside = await folderOf({ 'a.txt': 'mine' });
  const { exec, workspace, close } = await open({ env: { PATH } });
  await exec(`cd .. && mv workspace old && ln -s '${outside}' workspace`, LIMIT);

  await expect(workspace.write([{ path: 'a.txt', after: null }])).rejects.toMatchObject({ code: 'sandbox_lost' });
  await close();
  expect(readFileSync(join(outside, 'a.txt'), 'utf8')).toBe('mine');
});

it('removes folders that a command locked, without being root', async () => {
  const { workspace, exited } = await startWorker(
    'local',
    'mkdir -p out/in; touch out/in/x; chmod 0 out/in; chmod 500 out .',
  );
  expect(await exited).toBe(0);
  expect(existsSync(dirname(workspace))).toBe(false);
});

it('leaves no process and no folder when the signal fires', async () => {
  const controller = new AbortController();
  const { exec, workspace } = await open({ env: { PATH } }, controller.signal);
  const running = exec(SLEEPER, LIMIT).catch(() => {});
  const pid = await sleeperIn(workspace.path);
  expect(isRunning(pid)).toBe(true);

  controller.abort();
  await running;
  await until(() => !isRunning(pid) && !existsSync(dirname(workspace.path)));
});

it('ends the running command when its worker is killed', async () => {
  const { child, workspace } = await startWorker('local', SLEEPER);
  const pid = await sleeperIn(workspace);
  expect(isRunning(pid)).toBe(true);

  child.kill('SIGKILL');
  await until(() => !isRunning(pid));
  await rm(dirname(workspace), { recursive: true });
});
