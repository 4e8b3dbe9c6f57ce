import { afterAll, beforeAll, expect, it } from '@jest/globals';
import Docker from 'dockerode';
import { snapshotCache } from '../../../../src/adapters/sandboxes/cache.js';
import { removeAll } from '../../../../src/adapters/sandboxes/disk.js';
import { connectionOptions } from '../../../../src/adapters/sandboxes/docker/connection.js';
import { dockerSandboxes } from '../../../../src/adapters/sandboxes/docker/index.js';
import type { Sandbox, SandboxProvider } from '../../../../src/core/ports/sandbox.js';
import { blueprintOf } from '../../../support/blueprint.js';
import { describeNeeding, TEST_IMAGE } from '../../../support/needs.js';
import { testSandboxOptions } from '../../../support/sandboxes.js';
import { type TestFile, treeOf } from '../../../support/trees.js';

const LIMIT = { timeoutMs: 120_000 };
const FIRST = { changed: 'old', 'gone/file': '', 'to-file/x': '', 'to-folder': '', '.wh.changed': 'odd' };
const LATER = { changed: 'new', 'to-file': '', 'to-folder/x': '', '.wh.changed': 'odd' };
const SHOW = 'find . -type f ! -path "./many/*" | sort; find changed -newer built; cat changed built ~/tool';
const SHOWN = './.wh.changed\n./built\n./changed\n./to-file\n./to-folder/x\nchanged\nnewoldodd';

// One install serves every test, so each takes the kept image as the one before left it.
describeNeeding('docker', 'a kept Docker image', () => {
  const options = testSandboxOptions();
  let docker: Docker;
  let installs = 0;

  const providerWith = (cache = options.cache): SandboxProvider =>
    dockerSandboxes({
      ...options,
      cache,
      relayImage: TEST_IMAGE,
      limits: { memoryMb: 256, cpus: 1, processes: 64 },
      onError: (error) => {
        throw error;
      },
    });

  async function snapshotOf(
    files: Record<string, TestFile>,
    install: (sandbox: Sandbox) => unknown,
    cache = options.cache,
  ) {
    const blueprint = blueprintOf(await treeOf(files, 'one-repository'), TEST_IMAGE, {
      cacheKey: 'key',
      async install(sandbox) {
        await install(sandbox);
        return `install ${++installs}`;
      },
    });
    return providerWith(cache).snapshot(blueprint, new AbortController().signal);
  }

  async function keptImages() {
    const images = await docker.listImages({ filters: { label: ['patchpilot.kept.entry'] } });
    return images.filter(({ Labels }) => Labels['patchpilot.kept.entry']?.startsWith(options.cache.folder));
  }

  /** What a sandbox of this tree holds, and the image that it runs on. */
  async function visit(files: Record<string, TestFile>) {
    const snapshot = await snapshotOf(files, () => {});
    try {
      const { exec, scratch } = await snapshot.open();
      const outputOf = async (command: string) => (await exec(command, LIMIT)).output.trim();
      const { Image, Config } = await docker.getContainer(await outputOf('hostname')).inspect();
      await providerWith().check();
      return {
        record: snapshot.installRecord,
        note: await snapshot.notes.get('note'),
        shown: await outputOf(SHOW),
        leftovers: await outputOf(`ls -A ${scratch.path}; env | grep -i proxy`),
        owner: Config.Labels['patchpilot.pid'],
        image: await docker.getImage(Image).inspect(),
      };
    } finally {
      await snapshot.dispose();
    }
  }

  beforeAll(async () => {
    docker = new Docker(connectionOptions(process.env));
    const snapshot = await snapshotOf(FIRST, async ({ execOnline, scratch }) => {
      const command = `test -n "$https_proxy" && cp changed built && cp .wh.changed ~/tool && touch ${scratch.path}/x`;
      expect(await execOnline(command, { ...LIMIT, hosts: null })).toMatchObject({ exitCode: 0 });
    });
    await snapshot.notes.set('note', 'noted');
    await snapshot.dispose();
  });
  afterAll(async () => {
    for (const { Id } of await keptImages()) await docker.getImage(Id).remove({ noprune: true });
  });

  it('takes a small difference with no commit, and holds neither an owner nor the proxy', async () => {
    const { image, ...found } = await visit(LATER);
    expect(found).toEqual({ record: 'install 1', note: 'noted', shown: SHOWN, leftovers: '', owner: `${process.pid}` });
    expect(await keptImages()).toMatchObject([{ Id: image.Id, Labels: { 'patchpilot.pid': '' } }]);
    expect(JSON.stringify(image)).not.toMatch(/proxy/i);
  });

  it('takes a large difference as one layer, which goes with its run', async () => {
    const many = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`many/${index}`, '']));
    const { image, ...found } = await visit({ ...LATER, ...many });
    expect(found).toMatchObject({ record: 'install 1', shown: SHOWN });
    expect(await keptImages()).toMatchObject([{ Id: image.Parent }]);
    await expect(docker.getImage(image.Id).inspect()).rejects.toMatchObject({ statusCode: 404 });
  });

  it('is made again when it has been pruned, and swept when its home has been deleted', async () => {
    for (const { Id } of await keptImages()) await docker.getImage(Id).remove({ noprune: true });
    const snapshot = await snapshotOf(LATER, () => {});
    await snapshot.dispose();
    expect([snapshot.installRecord, await snapshot.notes.get('note')]).toEqual(['install 2', null]);

    const anotherHome = providerWith(testSandboxOptions().cache);
    await anotherHome.check();
    expect(await keptImages()).toHaveLength(1);
    await removeAll(options.cache.folder);
    await anotherHome.check();
    expect(await keptImages()).toEqual([]);
  });

  it('goes with its run when it is larger than the cache', async () => {
    const cache = snapshotCache({ folder: options.cache.folder, maxBytes: 100_000 });
    const snapshot = await snapshotOf({}, ({ exec }) => exec('head -c 200000 /dev/zero >built', LIMIT), cache);
    expect(await keptImages()).toHaveLength(1);
    await snapshot.dispose();
    expect(await keptImages()).toEqual([]);
  });
});
