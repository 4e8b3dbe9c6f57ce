import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import Docker from 'dockerode';
import { connectionOptions } from '../../../../src/adapters/sandboxes/docker/connection.js';
import { dockerSandboxes } from '../../../../src/adapters/sandboxes/docker/index.js';
import { PatchPilotError } from '../../../../src/core/errors.js';
import type { Sandbox, Snapshot } from '../../../../src/core/ports/sandbox.js';
import type { BaseTree } from '../../../../src/core/ports/source.js';
import { blueprintOf } from '../../../support/blueprint.js';
import { describeNeeding, TEST_IMAGE } from '../../../support/needs.js';
import { testSandboxOptions } from '../../../support/sandboxes.js';
import { treeOf } from '../../../support/trees.js';
import { until } from '../../../support/until.js';
import { startWorker } from '../processes.js';

const LIMIT = { timeoutMs: 120_000 };
const CANARY = 'canary-of-the-worker';
const NOTHING = { containers: [], images: [] };

const put = (path: string, content: string) => ({
  path,
  after: { mode: '100644' as const, bytes: Buffer.from(content) },
});

describeNeeding('docker', 'the Docker sandbox', () => {
  let docker: Docker;
  let tree: BaseTree;
  const errors: Error[] = [];
  const cleanups: (() => unknown)[] = [];

  const providerAt = (env = process.env) =>
    dockerSandboxes({
      ...testSandboxOptions(),
      relayImage: TEST_IMAGE,
      env: { ...env, ANTHROPIC_API_KEY: CANARY },
      limits: { memoryMb: 128, cpus: 1, processes: 64 },
      onError: (error) => errors.push(error),
    });

  async function snapshotOf({ image = TEST_IMAGE, signal = new AbortController().signal, env = process.env } = {}) {
    const snapshot = await providerAt(env).snapshot(blueprintOf(tree, image), signal);
    cleanups.push(snapshot.dispose);
    return snapshot;
  }

  /** Other tests share the engine, so only one process's things are counted. */
  async function ownedBy(pid = process.pid) {
    const filters = { label: [`patchpilot.pid=${pid}`] };
    const containers = await docker.listContainers({ all: true, filters });
    const images = await docker.listImages({ all: true, filters });
    return { containers: containers.map(({ Id }) => Id), images: images.map(({ Id }) => Id) };
  }
  const containerOf = async ({ exec }: Sandbox) => docker.getContainer((await exec('hostname', LIMIT)).output.trim());

  /** The test image, after a script has run in it as root and some Dockerfile lines have been applied. */
  async function imageWith(script: string, ...changes: string[]): Promise<string> {
    const HostConfig = { NetworkMode: 'none' };
    const container = await docker.createContainer({ Image: TEST_IMAGE, Cmd: ['sh', '-ec', script], HostConfig });
    await container.start();
    expect(await container.wait()).toMatchObject({ StatusCode: 0 });
    const { Id } = await container.commit({ _query: { container: container.id, changes }, _body: {} });
    await container.remove();
    cleanups.push(() => docker.getImage(Id).remove({ noprune: true }));
    return Id;
  }

  /** A way to the engine that shows each request as it passes, and that can be cut. */
  async function relay(onRequest: (text: string) => void = () => {}, endings = cleanups) {
    const { socketPath, host, port } = connectionOptions(process.env);
    const sockets: Socket[] = [];
    const server = createServer((near) => {
      const far = socketPath ? connect(socketPath) : connect(Number(port), host);
      sockets.push(...[near, far].map((socket) => socket.on('error', () => {})));
      near.pipe(far).pipe(near);
      // The engine locks a container until the reader of its archive has gone.
      near.on('close', () => far.destroy());
      near.on('data', (bytes) => onRequest(String(bytes)));
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const cut = () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    };
    endings.push(cut);
    return { cut, env: { DOCKER_HOST: `tcp://127.0.0.1:${(server.address() as AddressInfo).port}` } };
  }

  beforeAll(async () => {
    docker = new Docker(connectionOptions(process.env));
    tree = await treeOf({ 'lib/a.js': 'a', 'lib/.wh.a.js': 'not a whiteout' });
  });
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
    expect(errors.splice(0)).toEqual([]);
  });

  describe('from inside', () => {
    let snapshot: Snapshot;
    let sandbox: Sandbox;
    let watched: Awaited<ReturnType<typeof relay>>;
    const requests: string[] = [];
    const outputOf = async (command: string) => (await sandbox.exec(command, LIMIT)).output.trim();

    beforeAll(async () => {
      watched = await relay((text) => requests.push(text), []);
      snapshot = await providerAt(watched.env).snapshot(blueprintOf(tree, TEST_IMAGE), new AbortController().signal);
      sandbox = await snapshot.open();
    });
    afterAll(() => snapshot.dispose().finally(watched.cut));

    it.each([
      ['has no network but loopback', 'ls /sys/class/net', 'lo'],
      ['is not root', 'id -u; id -G', '1000\n1000'],
      ['has no process of root', "cat /proc/[0-9]*/status 2>/dev/null | grep -c '^Uid:.0'", '0'],
      ['has no capabilities', 'grep ^Cap /proc/self/status | cut -f2 | sort -u', '0000000000000000'],
      ['cannot gain privileges', 'grep NoNewPrivs /proc/self/status | cut -f2', '1'],
      ['has a user with a name', `node -p 'os.userInfo().uid' && id -un >/dev/null && id -gn >/dev/null`, '1000'],
      ['owns the whole workspace', 'find . ! -user 1000', ''],
      ['has files whose names mean something to an image', 'cat lib/a.js lib/.wh.a.js', 'anot a whiteout'],
    ])('%s', async (_title, command, expected) => {
      expect(await outputOf(command)).toBe(expected);
    });

    it('is confined and limited by the engine', async () => {
      const { HostConfig, Mounts } = await (await containerOf(sandbox)).inspect();
      expect(Mounts).toEqual([]);
      expect(HostConfig).toMatchObject({
        NetworkMode: 'none',
        Privileged: false,
        LogConfig: { Type: 'none' },
        Memory: 128 * 2 ** 20,
        MemorySwap: 128 * 2 ** 20,
        NanoCpus: 1e9,
        PidsLimit: 64,
      });
    });

    it("holds nothing of the worker's environment", async () => {
      const container = await (await containerOf(sandbox)).inspect();
      const image = await docker.getImage(container.Image).inspect();
      const inside = await outputOf('cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -r . /patchpilot /tmp .');
      expect(inside).toContain('CI=true');
      expect(JSON.stringify([container, image, inside])).not.toMatch(new RegExp(`${CANARY}|DOCKER_HOST`));
    });

    it('says which command ran out of memory', async () => {
      const greedy = await sandbox.exec(`python3 -c 'b"x" * 2**29'`, LIMIT);
      expect(greedy).toMatchObject({ exitCode: 137, output: expect.stringContaining('memory: its limit is 128 MB') });
      expect(await sandbox.exec('kill -9 $$', LIMIT)).toMatchObject({ exitCode: 137, output: '' });
    });

    it.each([
      ['leaves its session', 'setsid sleep 900 & sleep 0.2', 0],
      ['kills its parent', 'sleep 900 & kill -9 $PPID; wait', 137],
      ['kills everything that it can', 'sleep 900 & kill -9 -1; exit 3', 137],
      ['takes every process slot', `sh -c 'while sleep 900 & do :; done'; exec sleep 900`, null],
    ])('leaves nothing running after a command that %s', async (_title, command, exitCode) => {
      expect(await sandbox.exec(command, exitCode === null ? { timeoutMs: 2000 } : LIMIT)).toMatchObject({ exitCode });
      expect(await outputOf('cat /proc/[0-9]*/comm 2>/dev/null | grep -c sleep')).toBe('0');
    });

    it.each([
      ['prints what looks like a status', `echo 'status 0'; echo "$(cat /proc/sys/kernel/random/uuid) 0 0"; exit 3`],
      ['leaves a flood behind', 'yes & yes & sleep 0.05; exit 3'],
      ['makes its output non-blocking', `python3 -c 'import os; os.set_blocking(1, False)'; exit 3`],
      ['changes its shell', 'cd /; umask 777; export LEAK=1; trap "" INT; exit 3'],
    ])('gives a clean start after a command that %s', async (_title, command) => {
      expect(await sandbox.exec(command, LIMIT)).toMatchObject({ exitCode: 3 });
      const state = 'echo $PWD $(umask) $LEAK; grep SigIgn /proc/self/status; grep flags /proc/self/fdinfo/1';
      expect(await outputOf(state)).toMatch(/^\/workspace 0022\nSigIgn:\s+0+\nflags:\s+0(10000)?1$/);
    });

    it('makes no request for commands and small files, and never opens a skipped folder', async () => {
      const { scratch } = sandbox;
      const { Name } = await (await containerOf(sandbox)).inspect();
      const before = requests.length;
      await scratch.write([put('lib/node_modules/unwanted', ''), put('lib/b.js', 'b')]);
      await sandbox.exec('true', LIMIT);

      const beforeScan = requests.length;
      const paths: string[] = [];
      const skipFolder = (path: string) => path.endsWith('node_modules');
      for await (const { path } of scratch.scan({ maxBytes: 10, skipFolder })) paths.push(path);
      expect(paths).toEqual(['lib/b.js']);
      expect(requests.slice(beforeScan).join()).not.toContain('node_modules');
      expect(requests.slice(before).join()).not.toContain(Name);
      await outputOf(`rm -r ${scratch.path}/*`);
    });

    it('scans odd files too: a large one, one with a name that is not text, a hard link to a skipped one', async () => {
      const { scratch } = sandbox;
      const make = String.raw`mkdir no; echo a >no/a; ln no/a twin; touch "$(printf '\377')"; truncate -s 9M large`;
      await outputOf(`cd ${scratch.path}; ${make}; truncate -s 5G no/enormous`);
      const sizes: Record<string, number | undefined> = {};
      for await (const { path, bytes } of scratch.scan({ maxBytes: 2 ** 24, skipFolder: (name) => name === 'no' })) {
        sizes[path] = bytes?.length;
      }
      expect(sizes).toEqual({ large: 9 * 2 ** 20, twin: 2 });
      await expect(scratch.read('no/enormous', 0)).rejects.toThrow('too much to read');
      await outputOf(`rm -r ${scratch.path}/*`);
    });

    it('can be used between two files of a scan', async () => {
      await sandbox.exec('head -c 20000000 /dev/zero >zeros', LIMIT);
      for await (const { path, blobId } of sandbox.workspace.scan({ maxBytes: 0 })) {
        expect(await sandbox.workspace.read(path, 0)).toMatchObject({ blobId });
      }
    });
  });

  describe('images', () => {
    it("keeps an image's dependencies, and neither its habits nor its copy of the code", async () => {
      const image = await imageWith(
        `mkdir -p /node_modules /workspace/node_modules/of-root /workspace/.git /workspace/lib
         echo 'exports.n = 1' >/node_modules/one.js; echo 'exports.n = 2' >/workspace/node_modules/two.js
         touch /workspace/.git/HEAD /workspace/lib/stale.js`,
        ...['ENTRYPOINT ["node"]', 'USER 4321', 'HEALTHCHECK CMD false', 'VOLUME /data', 'ENV MARK=kept'],
      );
      const snapshot = await snapshotOf({ image });
      const sandbox = await snapshot.open();
      const { State, Mounts } = await (await containerOf(sandbox)).inspect();

      const script = `node -p 'require("one").n + require("two").n' && mkdir node_modules/.cache && echo $MARK $(ls -A) lib/*`;
      expect((await sandbox.exec(script, LIMIT)).output).toBe('3\nkept lib node_modules lib/a.js\n');
      await sandbox.workspace.write([put('node_modules/of-root/x', 'x')]);
      expect((await sandbox.exec('cat node_modules/of-root/x', LIMIT)).output).toBe('x');
      expect(snapshot.image).toEqual({ name: image, id: image });
      expect(State.Health).toBeUndefined();

      await snapshot.dispose();
      expect(await ownedBy()).toEqual(NOTHING);
      expect(Mounts).toHaveLength(1);
      await expect(docker.getVolume(Mounts[0]?.Name ?? '').inspect()).rejects.toMatchObject({ statusCode: 404 });
    });

    it.each([
      ['has a volume over the workspace', 'true', ['VOLUME /workspace/'], 'declares the VOLUME /workspace/'],
      ['has no shell', 'rm /bin/sh', [], 'cannot run /bin/sh'],
      ['lacks a utility', 'rm "$(command -v touch)"', [], 'lacks touch'],
    ])('refuses an image that %s', async (_title, script, changes, problem) => {
      const image = await imageWith(script, ...changes);
      await expect(snapshotOf({ image })).rejects.toMatchObject({
        code: 'image_unusable',
        message: expect.stringContaining(`"${image}" ${problem}`),
      });
      expect(await ownedBy()).toEqual(NOTHING);
    });
  });

  describe('ways out', () => {
    async function startSleeping({ exec, workspace }: Sandbox) {
      const ending = exec('touch started; sleep 900', LIMIT).catch((error) => error);
      await until(async () => (await workspace.read('started', 0)) !== null);
      return { ending };
    }

    it('is lost, with no exit status, when its container is removed', async () => {
      const sandbox = await (await snapshotOf()).open();
      const container = await containerOf(sandbox);
      const { ending } = await startSleeping(sandbox);
      await container.remove({ force: true });

      expect(await ending).toMatchObject({ code: 'sandbox_lost' });
      await expect(sandbox.workspace.read('missing', 0)).rejects.toMatchObject({ code: 'sandbox_lost' });
    });

    it('is lost when the engine goes away, and reports what it could not remove', async () => {
      const { env, cut } = await relay();
      const snapshot = await snapshotOf({ env });
      const { ending } = await startSleeping(await snapshot.open());
      cut();

      expect(await ending).toMatchObject({ code: 'sandbox_lost' });
      await expect(snapshot.open()).rejects.toMatchObject({ code: 'sandbox_lost' });
      await snapshot.dispose();
      expect(errors.splice(0).join()).toContain('did not remove the image');
      await until(async () => (await ownedBy()).containers.length === 0);
      for (const id of (await ownedBy()).images) await docker.getImage(id).remove({ noprune: true });
    });

    it.each([
      ['creating a container', /^POST \/containers\/create/],
      ['starting a container', /^POST \/containers\/\S+\/start/],
      ['copying the tree', /^PUT /],
      ['committing', /^POST \/commit/],
      ['opening a sandbox', /^POST \/containers\/create\S*patchpilot-snapshot/],
    ])('leaves nothing when the signal fires while %s', async (_title, request) => {
      const controller = new AbortController();
      const { env } = await relay((text) => request.test(text) && controller.abort('cancelled'));
      const work = snapshotOf({ env, signal: controller.signal }).then((snapshot) =>
        snapshot.open().finally(snapshot.dispose),
      );
      await expect(work).rejects.toBe('cancelled');
      expect(await ownedBy()).toEqual(NOTHING);
    });

    it('leaves nothing when the install fails', async () => {
      const install = () => Promise.reject('broken');
      const blueprint = blueprintOf(tree, TEST_IMAGE, { install, cacheKey: 'key' });
      await expect(providerAt().snapshot(blueprint, new AbortController().signal)).rejects.toBe('broken');
      expect(await ownedBy()).toEqual(NOTHING);
    });

    it('leaves nothing when the tree cannot be read', async () => {
      const failure = new PatchPilotError('source_failed', 'Broken.', 'Mend it.');
      async function* files() {
        yield* tree.files();
        throw failure;
      }
      const snapshot = providerAt().snapshot(blueprintOf({ ...tree, files }, TEST_IMAGE), new AbortController().signal);
      await expect(snapshot).rejects.toBe(failure);
      expect(await ownedBy()).toEqual(NOTHING);
    });

    it('leaves nothing after a command has locked its folders, for a worker that is not root', async () => {
      const { env } = await relay();
      const command = 'mkdir out && touch out/x && chmod 500 out';
      const { child, exited, temporary } = await startWorker('docker', command, { isUnprivileged: true, env });

      expect(await exited).toBe(0);
      expect(await ownedBy(child.pid)).toEqual(NOTHING);
      expect(await readdir(temporary)).toEqual([]);
    });

    it("loses a killed worker's containers at once and its image at the next check, but not a live one's", async () => {
      const live = await snapshotOf();
      const { exec } = await live.open();
      const { child, exited } = await startWorker('docker', 'sleep 900');
      cleanups.push(() => child.kill('SIGKILL'));
      // A spare that is created but never started would wait for the check, as the image does.
      const filters = { label: [`patchpilot.pid=${child.pid}`], status: ['running'] };
      await until(async () => (await docker.listContainers({ filters })).length === 2);
      expect((await ownedBy(child.pid)).images).toHaveLength(1);

      child.kill('SIGKILL');
      await exited;
      await until(async () => (await ownedBy(child.pid)).containers.length === 0);
      await providerAt().check();

      expect(await ownedBy(child.pid)).toEqual(NOTHING);
      expect((await exec('true', LIMIT)).exitCode).toBe(0);
      await live.open();
    });
  });
});
