import { randomUUID } from 'node:crypto';
import type { Readable } from 'node:stream';
import { expect, it } from '@jest/globals';
import { pack } from 'tar-stream';
import type { Engine } from '../../../../src/adapters/sandboxes/docker/engine.js';
import { obtainImage } from '../../../../src/adapters/sandboxes/docker/image.js';
import { followProgress } from '../../../../src/adapters/sandboxes/docker/progress.js';
import { describeNeeding, SERVICES_IMAGE } from '../../../support/needs.js';
import { treeOf } from '../../../support/trees.js';
import { until } from '../../../support/until.js';
import { cleanups, failureOf, NEVER, realEngine } from './real-engine.js';

const REGISTRY_SETTINGS = '{ version: 0.1, storage: { inmemory: {} }, http: { addr: "127.0.0.1:0" } }';

/** On the loopback of the engine, which may not be ours. Returns its address. */
async function startRegistry({ docker }: Engine): Promise<string> {
  const container = await docker.createContainer({
    Image: SERVICES_IMAGE,
    Entrypoint: ['sh', '-c', `echo '${REGISTRY_SETTINGS}' >/tmp/c.yml && exec docker-registry serve /tmp/c.yml`],
    HostConfig: { NetworkMode: 'host' },
  });
  cleanups.push(() => container.remove({ force: true, v: true }));
  await container.start();
  const address = async () => /listening on ([\d.:]+)/.exec(String(await container.logs({ stderr: true })))?.[1];
  await until(async () => Boolean(await address()));
  return String(await address());
}

/** Leaves a new image in the registry only. Returns its content hash. */
async function publish({ docker }: Engine, repo: string, tag: string): Promise<string> {
  const archive = pack();
  archive.entry({ name: 'marker' }, randomUUID());
  archive.finalize();
  await followProgress(await docker.importImage(archive as unknown as Readable, { repo, tag }));
  const image = docker.getImage(`${repo}:${tag}`);
  const { Id } = await image.inspect();
  await followProgress(await image.push({ authconfig: { username: '', password: '', serveraddress: '' } }));
  await image.remove();
  return Id;
}

describeNeeding('services', 'pulling an image', () => {
  it('happens once, takes only the latest of a name with no tag, and names a tag that is missing', async () => {
    const pulls: string[] = [];
    const engine = await realEngine({ onPull: (name) => pulls.push(name) });
    const tree = await treeOf({ a: '' });
    const obtain = (name: string) => obtainImage(engine, { name }, tree, NEVER);
    const name = `${await startRegistry(engine)}/acme/ci`;
    const id = await publish(engine, name, 'latest');
    await publish(engine, name, '3');

    expect(await obtain(name)).toEqual({ name, id });
    cleanups.push(() => engine.docker.getImage(name).remove());
    expect(await obtain(name)).toEqual({ name, id });
    expect(pulls).toEqual([name]);
    await expect(engine.docker.getImage(`${name}:3`).inspect()).rejects.toMatchObject({ statusCode: 404 });

    const { code, message, remedy } = await failureOf(obtain(`${name}:4`));
    expect(code).toBe('image_unusable');
    expect(message).toMatch(/^The image ".*\/acme\/ci:4" could not be pulled: .*not found/);
    expect(remedy).toContain('Check its name');
  });
});
