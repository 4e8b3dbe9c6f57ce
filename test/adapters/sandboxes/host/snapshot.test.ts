import { existsSync } from 'node:fs';
import { readdir, rm, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { afterEach, expect, it } from '@jest/globals';
import type { HostOptions } from '../../../../src/adapters/sandboxes/host/sandbox.js';
import type { Blueprint, Sandbox, Snapshot } from '../../../../src/core/ports/sandbox.js';
import { blueprintOf } from '../../../support/blueprint.js';
import { describeNeeding } from '../../../support/needs.js';
import { localProvider, testSandboxOptions } from '../../../support/sandboxes.js';
import { folderOf, treeOf } from '../../../support/trees.js';

const LIMIT = { timeoutMs: 120_000 };
const { PATH } = process.env;
const snapshots: Snapshot[] = [];
afterEach(() => Promise.all(snapshots.splice(0).map((snapshot) => snapshot.dispose())));

async function snapshotOf(
  parts: Partial<Blueprint>,
  options: Partial<HostOptions> = {},
  signal = new AbortController().signal,
) {
  const tree = await treeOf({ 'src/answer.py': 'print("old")' }, 'the repository');
  const snapshot = await localProvider(options).snapshot(blueprintOf(tree, '', { cacheKey: 'key', ...parts }), signal);
  snapshots.push(snapshot);
  return snapshot;
}

async function run(sandbox: Sandbox, command: string): Promise<string> {
  const { exitCode, output } = await sandbox.exec(`set -e; ${command}`, LIMIT);
  if (exitCode !== 0) throw new Error(output);
  return output;
}

const installing = (command: string) => ({ install: (sandbox: Sandbox) => run(sandbox, command) });
const pathOfInstall = installing('pwd');

it('moves its path wherever an install recorded it, and keeps the order of times', async () => {
  const snapshot = await snapshotOf(
    installing(String.raw`
      token=$(basename "$(dirname "$PWD")")
      { head -c 1048561 /dev/zero; printf %s "$token"; printf '\0%s' "$PWD"; } >binary
      chmod 444 binary
      echo "$PWD" | sed 's,/,%2F,g' >encoded
      mkdir -p "~$token/$token"; echo "$HOME" >"~$token/$token/inside"
      printf 'PK\3\4%s' "$PWD" >sealed.zip
      mkfifo pipe
      sleep 0.02; touch built; echo "$PWD" >twin; touch -r built twin
      pwd`),
  );
  const sandbox = await snapshot.open();
  const { path } = sandbox.workspace;
  const token = dirname(path).split('/').at(-1);

  expect(await run(sandbox, "tr -d '\\0' <binary; ls -l binary | cut -c-10")).toBe(`${token}${path}-r--r--r--\n`);
  expect(await run(sandbox, `cat encoded '~${token}/${token}/inside'`)).toBe(
    `${path.replaceAll('/', '%2F')}\n${dirname(path)}/home\n`,
  );
  expect(await run(sandbox, 'find binary encoded twin -newer built; find built -newer twin')).toBe('');
  const original = await run(sandbox, 'tail -c +5 sealed.zip');
  expect([`${original}\n`, existsSync(original)]).toEqual([snapshot.installRecord, false]);
});

describeNeeding('pytest', 'a virtualenv with an editable install', () => {
  it("imports the sandbox's own source", async () => {
    const venv =
      'python3 -m venv --without-pip ~/venv; for site in ~/venv/lib/*/site-packages; do echo "$PWD/src" >"$site/own.pth"; done';
    const sandbox = await (await snapshotOf(installing(venv))).open();
    const patch = `echo 'print("patched")' >src/answer.py`;
    expect(await run(sandbox, `${patch}; . ~/venv/bin/activate; python -c 'import answer'`)).toBe('patched\n');
  });
});

it('installs again for other tools, another checkout or another repository', async () => {
  const tools = await folderOf({ node: '' });
  const options = { ...testSandboxOptions(), env: { PATH: `${PATH}:${tools}` } };
  const recordWith = async (more: Partial<HostOptions>, parts: Partial<Blueprint> = {}) =>
    (await snapshotOf({ ...pathOfInstall, ...parts }, { ...options, ...more })).installRecord;

  const first = await recordWith({});
  expect(await recordWith({ env: { ...options.env, GITHUB_TOKEN: 'another' } })).toBe(first);
  expect(await recordWith({ env: { PATH } })).not.toBe(first);
  expect(await recordWith({ env: { ...options.env, PYENV_VERSION: '3.9' } })).not.toBe(first);
  expect(await recordWith({ dependenciesFrom: tools })).not.toBe(first);
  expect(await recordWith({}, { tree: await treeOf({}) })).not.toBe(first);
  await utimes(join(tools, 'node'), 0, 0);
  expect(await recordWith({})).not.toBe(first);
});

it('installs again when the kept files have gone', async () => {
  const options = testSandboxOptions();
  const first = await snapshotOf(pathOfInstall, options);
  await first.dispose();
  const [entry = ''] = (await readdir(options.cache.folder)).filter((name) => name !== 'leases');
  await rm(join(options.cache.folder, entry, 'payload/workspace'), { recursive: true });

  expect((await snapshotOf(pathOfInstall, options)).installRecord).not.toBe(first.installRecord);
  expect(await readdir(options.cache.folder)).not.toContain(entry);
});

it('leaves nothing when the signal fires during an install', async () => {
  const options = testSandboxOptions();
  const controller = new AbortController();
  let workspace = '';
  const install = (sandbox: Sandbox) => {
    workspace = sandbox.workspace.path;
    const running = run(sandbox, 'sleep 900');
    controller.abort('cancelled');
    return running;
  };
  await expect(snapshotOf({ install }, options, controller.signal)).rejects.toBe('cancelled');
  expect([existsSync(dirname(workspace)), await readdir(options.cache.folder)]).toEqual([false, ['leases']]);
});

it('keeps nothing that a link in place of HOME leads to', async () => {
  const outside = await folderOf({ 'a.txt': 'mine' });
  const swap = installing(`rmdir ~; ln -s '${outside}' ~`);
  await expect(snapshotOf(swap)).rejects.toMatchObject({ code: 'sandbox_lost' });
  expect(await readdir(outside)).toEqual(['a.txt']);
});

it('does not touch the cache without an install', async () => {
  const options = testSandboxOptions();
  await (await snapshotOf({}, options)).open();
  expect(existsSync(options.cache.folder)).toBe(false);
});

it('says that services need Docker', async () => {
  const services = [{ name: 'db', image: 'postgres', env: {}, ready: null }];
  await expect(snapshotOf({ services })).rejects.toMatchObject({
    code: 'service_failed',
    message: expect.stringMatching(/\(db\).*Docker/),
  });
});
