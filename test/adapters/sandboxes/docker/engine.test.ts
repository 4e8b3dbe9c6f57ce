import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, describe, expect, it } from '@jest/globals';
import { dockerSandboxes } from '../../../../src/adapters/sandboxes/docker/index.js';
import { ownerLabels, thisHost } from '../../../../src/adapters/sandboxes/owner.js';
import { blueprintOf } from '../../../support/blueprint.js';
import { testSandboxOptions } from '../../../support/sandboxes.js';
import { folderOf, treeOf } from '../../../support/trees.js';

// What a real engine cannot be made to do without a registry or another kernel.

type Route = (response: ServerResponse) => void;
const json =
  (body: unknown, status = 200): Route =>
  (response) =>
    response.writeHead(status).end(JSON.stringify(body));

const OPTIONS = { ...testSandboxOptions(), relayImage: 'node', limits: { memoryMb: 256, cpus: 8, processes: 64 } };
const CAN_LIMIT = { MemoryLimit: true, SwapLimit: true, PidsLimit: true, CpuCfsQuota: true };
const INFO = { OSType: 'linux', NCPU: 2, SystemTime: '2026-01-01T00:00:00.123456789Z', ...CAN_LIMIT };

let server: Server | undefined;
afterEach(() => {
  server?.closeAllConnections();
  server?.close();
});

async function mockEngine(ownRoutes: Record<string, Route>) {
  const routes: Record<string, Route> = {
    'GET /info': json(INFO),
    'GET /_ping': json('OK'),
    'GET /containers/json': json([]),
    'GET /images/json': json([]),
    ...ownRoutes,
  };
  server = createServer(({ method, url }, response) => {
    (routes[`${method} ${url?.split('?')[0]}`] ?? json({ message: 'not found' }, 404))(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const pulls: string[] = [];
  const errors: string[] = [];
  const warnings: string[] = [];
  const provider = dockerSandboxes({
    ...OPTIONS,
    env: { DOCKER_HOST: `tcp://127.0.0.1:${(server.address() as AddressInfo).port}` },
    onPull: (image) => pulls.push(image),
    onWarning: (message) => warnings.push(message),
    onError: ({ message }) => errors.push(message),
  });
  const snapshot = async (image: string, signal = new AbortController().signal) =>
    provider.snapshot(blueprintOf(await treeOf({ a: '' }), image), signal);
  return { provider, snapshot, routes, pulls, errors, warnings };
}

const failure = (code: string, words: string) => ({ code, message: expect.stringContaining(words) });

describe('checking the engine', () => {
  it('says what to do when nothing answers', async () => {
    const env = { DOCKER_HOST: `unix://${await folderOf({})}/none.sock` };
    await expect(dockerSandboxes({ ...OPTIONS, env, onError: () => {} }).check()).rejects.toMatchObject({
      ...failure('sandbox_unavailable', 'none.sock'),
      remedy: expect.stringContaining('Start Docker'),
    });
  });

  it('refuses Windows containers', async () => {
    const { provider } = await mockEngine({ 'GET /info': json({ ...INFO, OSType: 'windows' }) });
    await expect(provider.check()).rejects.toMatchObject(failure('sandbox_unavailable', 'windows containers'));
  });

  it('warns of each limit that would not hold', async () => {
    const { provider } = await mockEngine({ 'GET /info': json({ ...INFO, MemoryLimit: false, PidsLimit: false }) });
    expect(await provider.check()).toEqual([expect.stringContaining('memory'), expect.stringContaining('processes')]);
  });

  it('reports an orphan that it cannot remove, and carries on', async () => {
    const { provider, errors } = await mockEngine({
      'GET /containers/json': json([{ Id: 'old', Labels: { ...ownerLabels(), 'patchpilot.pid': '99999999' } }]),
      'DELETE /containers/old': json({ message: 'device is busy' }, 500),
    });
    expect(await provider.check()).toEqual([]);
    expect(errors).toEqual(['Docker did not remove the container old: device is busy']);
  });

  it.each([
    ['whose entry has gone', {}, 200, true],
    ['whose entry has gone while a run uses it', {}, 409, true],
    ['whose entry is there', { 'patchpilot.kept.entry': '.' }, 200, false],
    ['whose entry cannot be looked at', { 'patchpilot.kept.entry': 'n'.repeat(300) }, 200, false],
    ['of another machine', { 'patchpilot.kept.host': 'elsewhere' }, 200, false],
  ])('judges a kept image %s', async (_title, labels, status, isRemoved) => {
    const entry = `${await folderOf({})}/gone`;
    const Labels = { 'patchpilot.kept.host': thisHost(), 'patchpilot.kept.entry': entry, ...labels };
    const removed: string[] = [];
    const removing =
      (name: string): Route =>
      (response) => {
        removed.push(name);
        json([], status)(response);
      };
    const { provider, errors } = await mockEngine({
      'GET /images/json': json([{ Labels, RepoTags: ['patchpilot-kept:1', 'theirs:1'] }]),
      'DELETE /images/patchpilot-kept:1': removing('kept'),
      'DELETE /images/theirs:1': removing('theirs'),
    });
    await provider.check();
    expect({ removed, errors }).toEqual({ removed: isRemoved ? ['kept'] : [], errors: [] });
  });
});

describe('an engine on arm64', () => {
  const ON_ARM = { 'GET /info': json({ ...INFO, Architecture: 'aarch64' }) };

  it.each([
    ['arm64', []],
    ['amd64', [expect.stringContaining('ci:3 is for amd64, and Docker runs on arm64')]],
  ])('warns of an image for another processor, given one for %s', async (Architecture, expected) => {
    const { snapshot, warnings } = await mockEngine({
      ...ON_ARM,
      'GET /images/ci:3/json': json({ Id: 'sha256:1', Architecture, Config: {} }),
      'POST /containers/create': json({ message: 'no space left' }, 500),
    });
    await expect(snapshot('ci:3')).rejects.toMatchObject({ code: 'sandbox_unavailable' });
    expect(warnings).toEqual(expected);
  });

  it('says how to get an image that is not made for it', async () => {
    const message = 'no matching manifest for linux/arm64/v8 in the manifest list entries';
    const { snapshot } = await mockEngine({ ...ON_ARM, 'POST /images/create': json({ message }, 500) });
    await expect(snapshot('ci:3')).rejects.toMatchObject({
      remedy: expect.stringContaining('docker pull --platform linux/amd64 ci:3'),
    });
  });
});

describe('a missing image', () => {
  it('is pulled, and then used', async () => {
    const { snapshot, routes, pulls } = await mockEngine({
      'POST /images/create': (response) => {
        routes['GET /images/ci:3/json'] = json({ Id: 'sha256:1', Config: {} });
        response.end('{"status":"Downloading"}\r\n{"status":"Done"}\r\n');
      },
      'POST /containers/create': json({ message: 'no space left' }, 500),
    });
    await expect(snapshot('ci:3')).rejects.toMatchObject(failure('sandbox_unavailable', 'no space left'));
    expect(pulls).toEqual(['ci:3']);
  });

  it.each<[string, Route, string]>([
    ['at once', json({ message: 'access denied' }, 404), 'access denied'],
    ['in a progress line', (response) => response.end('{"status":"ok"}\n{"error":"bad layer"}\n'), 'bad layer'],
    ['by hanging up', (response) => response.write('{"status":"ok"}\n', () => response.destroy()), 'aborted'],
  ])('is named when its pull fails %s', async (_how, route, words) => {
    const { snapshot } = await mockEngine({ 'POST /images/create': route });
    const expected = failure('image_unusable', `"ci:3" could not be pulled: ${words}`);
    await expect(snapshot('ci:3')).rejects.toMatchObject(expected);
  });

  it('stops being pulled when the signal fires', async () => {
    const controller = new AbortController();
    let hungUp: Promise<unknown> | undefined;
    const { snapshot } = await mockEngine({
      'POST /images/create': (response) => {
        hungUp = once(response, 'close');
        response.write('{"status":"Downloading"}\n', () => controller.abort('cancelled'));
      },
    });
    await expect(snapshot('ci:3', controller.signal)).rejects.toBe('cancelled');
    await expect(hungUp).resolves.toBeDefined();
  });

  it.each(['', 'a b', 'a/../../info?', 'a//b', 'a#b'])('is not asked for under the name "%s"', async (name) => {
    const { snapshot, pulls } = await mockEngine({});
    await expect(snapshot(name)).rejects.toMatchObject(failure('image_unusable', 'no valid name'));
    expect(pulls).toEqual([]);
  });
});
