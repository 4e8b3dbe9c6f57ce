import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cp, readdir, readFile, writeFile } from 'node:fs/promises';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from '@jest/globals';
import Docker from 'dockerode';
import { connectionOptions } from '../../src/adapters/sandboxes/docker/connection.js';
import { patchpilotJson } from '../cli/command-line.js';
import { whenTestEnds } from '../support/cleanup.js';
import { upstreamProxy } from '../support/machine-proxy.js';
import { describeNeeding, SERVICES_IMAGE, TEST_IMAGE } from '../support/needs.js';
import { type NpmRegistry, startNpmRegistry } from '../support/npm-registry.js';
import { folderOf } from '../support/trees.js';

const FIXTURE = fileURLToPath(new URL('../../fixtures/toolchains/pnpm-postgres', import.meta.url));
const TOKEN = `npm_${randomUUID()}`;
const MONEY = {
  name: '@acme/money',
  version: '1.0.0',
  files: { 'index.js': "exports.format = (cents) => '$' + (cents / 100).toFixed(2);" },
};

/** Returns the address. */
async function serve(accept: (connection: Socket) => void): Promise<string> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (connection) => {
    whenTestEnds(() => connection.destroy());
    accept(connection.on('error', () => {}));
  });
  whenTestEnds(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Nothing gets into a container or an image but through the engine's API, so all that is sent there is recorded. */
async function recordedEngine() {
  const { socketPath, host, port } = connectionOptions(process.env);
  const connections: Buffer[][] = [];
  const address = await serve((near) => {
    const far = socketPath ? connect(socketPath) : connect(Number(port), host);
    const chunks: Buffer[] = [];
    connections.push(chunks);
    near.on('data', (chunk) => chunks.push(chunk)).on('close', () => far.destroy());
    near.pipe(far.on('error', () => near.destroy())).pipe(near);
  });
  const takeSent = () => Buffer.concat(connections.flatMap((chunks) => chunks.splice(0)));
  return { url: `tcp://${address}`, takeSent };
}

/** The fixture, with what is only known now: the registry's port, its tarball's hash and the database's image. */
async function checkOut(registry: NpmRegistry): Promise<string> {
  const folder = await folderOf({ '.npmrc': `@acme:registry=${registry.url}\n` });
  await cp(`${FIXTURE}/repository`, folder, { recursive: true });
  const replace = async (path: string, old: string, text: string) =>
    writeFile(join(folder, path), (await readFile(join(folder, path), 'utf8')).replace(old, text));
  const listing = await fetch(`${registry.url}${MONEY.name}`, { headers: { authorization: `Bearer ${TOKEN}` } });
  await replace('pnpm-lock.yaml', 'GIVEN-BY-THE-TEST', String(/sha512-[^"]+/.exec(await listing.text())));
  await replace('.github/patchpilot.yml', 'postgres:15', SERVICES_IMAGE);
  return folder;
}

async function textUnder(folder: string): Promise<string> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile());
  return (await Promise.all(files.map(({ parentPath, name }) => readFile(join(parentPath, name))))).join('\n');
}

async function removeImagesKeptIn(home: string): Promise<void> {
  const docker = new Docker(connectionOptions(process.env));
  const images = await docker.listImages({ filters: { label: ['patchpilot.kept.entry'] } });
  const ours = images.filter(({ Labels }) => Labels['patchpilot.kept.entry']?.startsWith(home));
  for (const { Id } of ours) await docker.getImage(Id).remove({ noprune: true });
}

describeNeeding(['docker', 'services', 'registries'], 'a pnpm workspace with PostgreSQL and a private package', () => {
  it('goes from issue to verified fix in Docker, installs once, and keeps the token in the worker', async () => {
    const registry = await startNpmRegistry({ token: TOKEN, packages: [MONEY] });
    const [folder, home, engine] = await Promise.all([checkOut(registry), folderOf({}), recordedEngine()]);
    whenTestEnds(registry.close);
    whenTestEnds(() => removeImagesKeptIn(home));
    const { host } = new URL(registry.url);
    const env = {
      ...process.env,
      DOCKER_HOST: engine.url,
      https_proxy: await upstreamProxy(),
      PATCHPILOT_HOME: home,
      PATCHPILOT_SANDBOX: 'docker',
      PATCHPILOT_IMAGE: TEST_IMAGE,
      PATCHPILOT_INSTALL_HOSTS: `${process.env.PATCHPILOT_TEST_REGISTRIES},${host}`,
      PATCHPILOT_PRIVATE_HOSTS: host,
      PATCHPILOT_REGISTRY_TOKENS: `${registry.url}=${TOKEN}`,
    };

    async function run() {
      registry.requests.length = 0;
      const { json, stderr } = await patchpilotJson(folder, ['run', `${FIXTURE}/issue.md`, '--no-llm-repair'], { env });
      expect({ ...json, stderr }).toMatchObject({ outcome: 'verified', warnings: [], stderr });
      const sent = engine.takeSent();
      const written = `${await textUnder(home)}${await textUnder(folder)}`;
      expect(written).toContain('is zero for an account with no entries');
      expect([JSON.stringify(json), stderr, written, sent].map((text) => text.includes(TOKEN))).not.toContain(true);
      return { requests: [...registry.requests], hasRelay: sent.includes('patchpilot-relay') };
    }

    const first = await run();
    expect(first.requests).toContainEqual({ path: '/@acme/money/-/money-1.0.0.tgz', isAuthorized: true });
    expect(first.hasRelay).toBe(true);
    expect(await run()).toEqual({ requests: [], hasRelay: false });
  }, 900_000);
});
