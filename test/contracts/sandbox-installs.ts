import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import type { InstallProxy } from '../../src/adapters/network/passage.js';
import { snapshotCache } from '../../src/adapters/sandboxes/cache.js';
import type { HostOptions } from '../../src/adapters/sandboxes/host/sandbox.js';
import type { Blueprint, Sandbox, SandboxProvider, Snapshot } from '../../src/core/ports/sandbox.js';
import { blueprintOf } from '../support/blueprint.js';
import { TEST_IMAGE } from '../support/needs.js';
import { testSandboxOptions } from '../support/sandboxes.js';
import { type TestFile, treeOf } from '../support/trees.js';
import { LIMIT, put, scan } from './sandbox-files.js';

type Create = (options: HostOptions) => SandboxProvider;

const FIRST: Record<string, TestFile> = {
  same: 'same',
  edited: 'old',
  'gone/deep/file': '',
  script: 'echo ran',
  'becomes-folder': '',
  'becomes-file/inside': '',
  'becomes-link': '',
};
const SECOND: Record<string, TestFile> = {
  same: 'same',
  edited: 'new',
  added: 'added',
  script: { mode: '100755', content: 'echo ran' },
  'becomes-folder/inside': 'folder',
  'becomes-file': 'file',
  'becomes-link': { mode: '120000', content: 'same' },
};

const INSTALL = `set -e
mkdir deps ~/modules
echo installed >deps/lib
echo cached >~/modules/lib
chmod 444 ~/modules/lib
chmod 555 ~/modules
printf '#!/bin/sh\\ncat %s/edited\\n' "$PWD" >~/entry-point
chmod +x ~/entry-point
ln -s "$PWD/edited" ~/link
sleep 0.05
cat same edited >deps/built`;

async function outputOf(sandbox: Sandbox, command: string): Promise<string> {
  return (await sandbox.exec(command, LIMIT)).output;
}

export function installContract(create: Create): void {
  const options = testSandboxOptions();
  const repository = randomUUID();
  const snapshots: Snapshot[] = [];
  let installs = 0;

  async function install(sandbox: Sandbox): Promise<string> {
    installs += 1;
    const leftOver = `touch '${sandbox.scratch.path}/left-over'`;
    expect(await sandbox.exec(`${INSTALL}; ${leftOver}`, LIMIT)).toMatchObject({ exitCode: 0, output: '' });
    return `install ${installs}`;
  }

  /** Each has a provider of its own, as each run has. */
  async function snapshotOf(files: typeof FIRST, parts: Partial<Blueprint> = {}, cache = options.cache) {
    const blueprint = blueprintOf(await treeOf(files, repository), TEST_IMAGE, { cacheKey: 'key', install, ...parts });
    const snapshot = await create({ ...options, cache }).snapshot(blueprint, new AbortController().signal);
    snapshots.push(snapshot);
    return snapshot;
  }
  const disposeAll = () => Promise.all(snapshots.splice(0).map((snapshot) => snapshot.dispose()));
  const noRoom = () => snapshotCache({ folder: options.cache.folder, maxBytes: 0 });

  beforeAll(async () => {
    await (await snapshotOf(FIRST)).notes.set('baseline', 'all pass');
    await disposeAll();
  });
  afterEach(disposeAll);
  // A payload may live outside the cache's folder, and only eviction removes that.
  afterAll(() => snapshotOf({}, { cacheKey: 'last', install: async () => '' }, noRoom()).then(disposeAll));

  it('installs nothing for the same key, and has the record and the notes', async () => {
    const snapshot = await snapshotOf(FIRST);
    expect([installs, snapshot.installRecord]).toEqual([1, 'install 1']);
    expect([await snapshot.notes.get('baseline'), await snapshot.notes.get('other')]).toEqual(['all pass', null]);

    const sandbox = await snapshot.open();
    expect(await outputOf(sandbox, 'cat deps/lib ~/modules/lib; find same edited -newer deps/built')).toBe(
      'installed\ncached\n',
    );
    expect(await scan(sandbox.scratch)).toEqual({});
  });

  it("keeps one sandbox's edits from every other, and its installed paths lead to its own files", async () => {
    const snapshot = await snapshotOf(FIRST);
    const [first, second] = [await snapshot.open(), await snapshot.open()];
    const read = 'cat deps/lib ~/modules/lib ~/link; ~/entry-point';
    await first.workspace.write([put('edited', 'patched')]);
    const edit = 'echo more >>deps/lib; chmod u+w ~/modules/lib; echo more >>~/modules/lib';
    expect(await outputOf(first, `${edit}; ${read}`)).toBe('installed\nmore\ncached\nmore\npatchedpatched');

    for (const other of [second, await (await snapshotOf(FIRST)).open()]) {
      expect(await outputOf(other, read)).toBe('installed\ncached\noldold');
    }
  });

  it('lays another tree over the kept one, and makes only what changed newer than the build', async () => {
    const snapshot = await snapshotOf(SECOND);
    const sandbox = await snapshot.open();
    const found = Object.values(await scan(sandbox.workspace, { skipFolder: (path) => path === 'deps' }));
    const files = found.map(({ path, mode, bytes }) => [
      path,
      mode === '100644' ? `${bytes}` : { mode, content: `${bytes}` },
    ]);
    expect(Object.fromEntries(files)).toEqual(SECOND);
    expect(snapshot.installRecord).toBe('install 1');
    const command = 'test -e gone; echo $?; find same edited -newer deps/built; cat deps/lib; ~/entry-point';
    expect(await outputOf(sandbox, command)).toBe('1\nedited\ninstalled\nnew');

    const again = await (await snapshotOf(FIRST)).open();
    expect(await outputOf(again, 'cat edited gone/deep/file; test -e added; echo $?')).toBe('old1\n');
  });

  it('shares nothing with another key', async () => {
    const snapshot = await snapshotOf(FIRST, { cacheKey: 'another', install: async () => 'nothing' });
    expect([snapshot.installRecord, await snapshot.notes.get('baseline')]).toEqual(['nothing', null]);
    expect(await outputOf(await snapshot.open(), 'test -e deps || test -e ~/modules; echo $?')).toBe('1\n');
  });

  it('keeps nothing of an install that throws', async () => {
    const failure = new Error('no such package');
    const failing = async (sandbox: Sandbox) => {
      await sandbox.exec('touch half-done', LIMIT);
      throw failure;
    };
    await expect(snapshotOf(FIRST, { cacheKey: 'failing', install: failing })).rejects.toBe(failure);
    const snapshot = await snapshotOf(FIRST, { cacheKey: 'failing', install: (sandbox) => outputOf(sandbox, 'ls') });
    expect(snapshot.installRecord).toContain('edited');
    expect(snapshot.installRecord).not.toContain('half-done');
  });

  it('installs every time, and finds no notes, without a key', async () => {
    const first = await snapshotOf(FIRST, { cacheKey: null });
    await first.notes.set('baseline', 'all pass');
    expect(await first.notes.get('baseline')).toBeNull();
    expect(await outputOf(await first.open(), 'cat deps/lib')).toBe('installed\n');
    const second = await snapshotOf(FIRST, { cacheKey: null, install: async () => 'again' });
    expect(second.installRecord).toBe('again');
  });
}

/** Prints the length of what a port of the loopback answers, or why it did not. */
const fetchFrom = (port: string | number) =>
  `node -e 'http.get({ host: "127.0.0.1", port: ${port} }, async (response) => {
    let length = 0;
    for await (const chunk of response) length += chunk.length;
    console.log(length);
  }).on("error", (error) => console.log(error.code))'`;

export function onlineContract(create: Create, isIsolated: boolean): void {
  const PACKAGE_BYTES = 3_000_000;
  const registry = createServer((_request, response) => response.end(Buffer.alloc(PACKAGE_BYTES)));
  const registryPort = () => (registry.address() as AddressInfo).port;
  const proxy: InstallProxy = {
    async open(hosts) {
      const reached: string[] = [];
      return {
        accept(connection) {
          reached.push(...(hosts ?? []));
          const upstream = connect(registryPort(), '127.0.0.1').on('error', () => connection.destroy());
          connection.on('error', () => {}).on('close', () => upstream.destroy());
          connection.pipe(upstream).pipe(connection);
        },
        clientSettings: ({ port, folder }) => ({
          env: { PROXY_PORT: `${port}`, PROXY_CA: `${folder}/ca.pem` },
          files: [{ path: 'ca.pem', bytes: Buffer.from('certificate\n') }],
        }),
        close: () => ({ reached, refused: [] }),
      };
    },
  };
  let snapshot: Snapshot;
  let sandbox: Sandbox;

  beforeAll(async () => {
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    const blueprint = blueprintOf(await treeOf({ 'a.txt': '' }), TEST_IMAGE);
    snapshot = await create(testSandboxOptions(proxy)).snapshot(blueprint, new AbortController().signal);
    sandbox = await snapshot.open();
  });
  afterAll(async () => {
    registry.close().closeAllConnections();
    await snapshot.dispose();
  });

  it('leads to the proxy for one command, and is then gone with its settings', async () => {
    const command = `echo $PROXY_PORT >port; cat "$PROXY_CA"; ${fetchFrom('process.env.PROXY_PORT')}; exit 3`;
    expect(await sandbox.execOnline(command, { ...LIMIT, hosts: ['registry.test'] })).toMatchObject({
      exitCode: 3,
      output: `certificate\n${PACKAGE_BYTES}\n`,
      traffic: { reached: ['registry.test'], refused: [] },
    });
    const later = `echo "[$PROXY_PORT]"; export OLD_PORT=$(cat port); ${fetchFrom('process.env.OLD_PORT')}`;
    expect(await outputOf(sandbox, later)).toBe('[]\nECONNREFUSED\n');
    expect(await scan(sandbox.scratch)).toEqual({});
  });

  it('opens again, and stops a command at its limit', async () => {
    const result = await sandbox.execOnline('sleep 900', { timeoutMs: 500, hosts: null });
    expect(result).toMatchObject({ exitCode: null, traffic: { reached: [] } });
  });

  if (!isIsolated) return;
  it("is the only one: the worker's own loopback is out of reach, and there is no other interface", async () => {
    const command = `${fetchFrom(registryPort())}; node -p 'Object.keys(os.networkInterfaces()).join()'`;
    expect(await outputOf(sandbox, command)).toBe('ECONNREFUSED\nlo\n');
    expect((await sandbox.execOnline(command, { ...LIMIT, hosts: null })).output).toBe('ECONNREFUSED\nlo\n');
  });
}
