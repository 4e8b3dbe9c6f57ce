import { createHash, randomUUID } from 'node:crypto';
import { beforeAll, beforeEach, expect, it } from '@jest/globals';
import { buildImage } from '../../../../src/adapters/sandboxes/docker/build.js';
import { startContainer } from '../../../../src/adapters/sandboxes/docker/container.js';
import { parseDockerfile } from '../../../../src/adapters/sandboxes/docker/dockerfile.js';
import type { Engine } from '../../../../src/adapters/sandboxes/docker/engine.js';
import { obtainImage } from '../../../../src/adapters/sandboxes/docker/image.js';
import { describeNeeding, TEST_IMAGE } from '../../../support/needs.js';
import { type TestFile, treeOf } from '../../../support/trees.js';
import { until } from '../../../support/until.js';
import { cleanups, failureOf, NEVER, realEngine } from './real-engine.js';

const FROM = `FROM ${TEST_IMAGE}\n`;

describeNeeding('docker', 'building an image', () => {
  let engine: Engine;
  let origin: string;

  const labelOf = (name: string) => ({
    label: [`patchpilot.built-for=${createHash('sha256').update(name).digest('hex')}`],
  });
  const imagesOf = async (name: string) =>
    (await engine.docker.listImages({ filters: labelOf(name) })).map(({ Id }) => Id);
  const containers = () => engine.docker.listContainers({ all: true, filters: labelOf(origin) });

  function newOrigin(): string {
    const name = randomUUID();
    cleanups.push(async () => {
      for (const id of await imagesOf(name)) await engine.docker.getImage(id).remove();
    });
    return name;
  }

  async function build(files: Record<string, TestFile>, { from = origin, using = engine, signal = NEVER } = {}) {
    return obtainImage(using, { dockerfile: 'Dockerfile' }, await treeOf(files, from), signal);
  }

  beforeAll(async () => {
    engine = await realEngine();
  });
  beforeEach(() => {
    origin = newOrigin();
  });

  it('gives it the tree, without what .dockerignore names', async () => {
    const tree = await treeOf(
      {
        'ci/Dockerfile': `${FROM}COPY . /tree\nRUN cd /tree && find . ! -type d -printf '%p %m %l\\n' | sort; exit 3`,
        '.dockerignore': 'private\n!private/shown\nci',
        'private/hidden': '',
        'private/shown': '',
        run: { mode: '100755', content: '' },
        link: { mode: '120000', content: 'run' },
      },
      origin,
    );
    const { code, message } = await failureOf(obtainImage(engine, { dockerfile: 'ci/Dockerfile' }, tree, NEVER));
    expect(code).toBe('image_unusable');
    expect(message).toMatch(/^The Dockerfile "ci\/Dockerfile" could not be built: .* non-zero code: 3\n/);
    expect(message.match(/^\.\/.*\S/gm)).toEqual(['./link 777 run', './private/shown 644', './run 755']);
    expect(await containers()).toEqual([]);
  });

  it("reuses a repository's own layers, and gives another repository none of them", async () => {
    const files = { Dockerfile: `${FROM}RUN cat /proc/sys/kernel/random/uuid >/stamp` };
    const first = await build(files);
    expect(first).toEqual({ name: 'Dockerfile:Dockerfile', id: expect.stringMatching(/^sha256:/) });
    expect(await build({ ...files, 'new.js': '' })).toEqual(first);

    const from = newOrigin();
    const inspect = ({ id }: { id: string }) => engine.docker.getImage(id).inspect();
    const [ours, theirs] = [await inspect(first), await inspect(await build(files, { from }))];
    expect(theirs.RootFS.Layers?.at(-1)).not.toBe(ours.RootFS.Layers?.at(-1));
    expect(theirs.RepoTags).not.toEqual(ours.RepoTags);

    for (const name of [String(ours.RepoTags), first.id.slice(0, 19)]) {
      for (const attempt of [
        () => build({ Dockerfile: `ARG BASE=${name}\nFROM $BASE` }, { from }),
        () => build({ Dockerfile: `${FROM}COPY --from=${name} /stamp /` }, { from }),
        async () => obtainImage(engine, { name }, await treeOf(files, from), NEVER),
      ]) {
        await expect(attempt()).rejects.toThrow("may hold another repository's files");
      }
    }
  });

  it('removes earlier builds once no other run can be waiting for them, unless they are in use', async () => {
    const version = (n: number) => ({ Dockerfile: `${FROM}ENV STAGE=1\n${FROM}ENV VERSION=${n}` });
    const [first, second] = [await build(version(1)), await build(version(2))];
    const [stage] = (await imagesOf(origin)).filter((id) => id !== first.id && id !== second.id);
    expect(await imagesOf(origin)).toHaveLength(3);

    cleanups.push((await startContainer(engine, second.id, NEVER)).remove);
    const later = { ...engine, info: { ...engine.info, SystemTime: new Date(Date.now() + 3_600_000) } };
    const third = await build(version(3), { using: later });
    expect((await imagesOf(origin)).sort()).toEqual([stage, second.id, third.id].sort());
  });

  it("holds a step to the operator's limits, and stops it when the run is cancelled", async () => {
    const run = new AbortController();
    const failure = failureOf(build({ Dockerfile: `${FROM}RUN sleep 600` }, { signal: run.signal }));
    await until(async () => (await containers()).some(({ State }) => State === 'running'));
    const [step] = await containers();
    const { HostConfig } = await engine.docker.getContainer(String(step?.Id)).inspect();
    run.abort(new Error('Cancelled'));
    expect(await failure).toBe(run.signal.reason);
    await until(async () => (await containers()).length === 0);
    expect(HostConfig).toMatchObject({ Memory: 2 ** 28, MemorySwap: 2 ** 28, CpuQuota: 100_000, CpuPeriod: 100_000 });
  });

  it('gives up at the time limit', async () => {
    const dockerfile = parseDockerfile('Dockerfile', `${FROM}RUN sleep 600`);
    const tree = await treeOf({ a: '' }, origin);
    const { message } = await failureOf(buildImage(engine, { dockerfile, tree, timeoutMs: 1500 }, NEVER));
    expect(message).toContain('was not built within');
    await until(async () => (await containers()).length === 0);
  });

  it("passes on the engine's objection to an instruction", async () => {
    const { message } = await failureOf(build({ Dockerfile: `${FROM}RNU make` }));
    expect(message).toMatch(/could not be built: .*parse error: unknown instruction: RNU/);
  });
});
