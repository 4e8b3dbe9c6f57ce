import type { Duplex, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, it } from '@jest/globals';
import { type Container, startContainer } from '../../../../src/adapters/sandboxes/docker/container.js';
import type { Engine } from '../../../../src/adapters/sandboxes/docker/engine.js';
import { openRelay } from '../../../../src/adapters/sandboxes/docker/relay.js';
import { ownerLabels } from '../../../../src/adapters/sandboxes/owner.js';
import { describeNeeding, TEST_IMAGE } from '../../../support/needs.js';
import { cleanups, failureOf, NEVER, realEngine } from './real-engine.js';

const DOWNLOAD = Buffer.alloc(2_000_000);
const send = (connection: Duplex) => connection.resume().end(DOWNLOAD);

describeNeeding('docker', 'the relay container', () => {
  async function sandboxWith(relayImage: string) {
    const engine = await realEngine({ relayImage });
    const sandbox = await startContainer(engine, TEST_IMAGE, NEVER);
    cleanups.push(sandbox.remove);
    return { engine, sandbox };
  }

  function relays({ docker }: Engine) {
    const filters = { label: [`patchpilot.pid=${process.pid}`], name: ['patchpilot-relay-'] };
    return docker.listContainers({ all: true, filters });
  }

  async function imageWithoutNode({ docker }: Engine): Promise<string> {
    const container = await docker.createContainer({ Image: TEST_IMAGE, Env: ['PATH=/nowhere'], Cmd: ['none'] });
    const { Id } = await container.commit();
    await container.remove();
    cleanups.push(() => docker.getImage(Id).remove({ noprune: true }));
    return Id;
  }

  async function bytesOver50Connections({ api }: Container, port: number): Promise<number> {
    const script = `let total = 0;
      for (let i = 0; i < 50; i++) net.connect(${port}, '127.0.0.1').on('data', (chunk) => { total += chunk.length; });
      process.on('exit', () => console.log(String(total)));`;
    const exec = await api.exec({ Cmd: ['node', '-e', script], AttachStdout: true, Tty: true });
    return Number(await text((await exec.start({ Tty: true })) as Readable));
  }

  it("runs confined on the job's own image, carries its downloads, and goes when closed", async () => {
    const { engine, sandbox } = await sandboxWith('not a name');
    const relay = await openRelay(engine, sandbox, TEST_IMAGE, send, NEVER);
    cleanups.push(relay.close);

    expect(await bytesOver50Connections(sandbox, relay.port)).toBe(50 * DOWNLOAD.length);
    const [running] = await relays(engine);
    expect(await engine.docker.getContainer(running?.Id ?? '').inspect()).toMatchObject({
      Config: { User: '65534:65534', Labels: ownerLabels() },
      HostConfig: { CapDrop: ['ALL'], ReadonlyRootfs: true, LogConfig: { Type: 'none' } },
    });
    await relay.close();
    expect(await relays(engine)).toEqual([]);
  });

  it("uses the relay image where the job's has no Node, and names the setting if that cannot be had", async () => {
    const { engine, sandbox } = await sandboxWith(TEST_IMAGE);
    const image = await imageWithoutNode(engine);
    const relay = await openRelay(engine, sandbox, image, send, NEVER);
    expect(await relays(engine)).toHaveLength(1);
    await relay.close();

    const failure = await failureOf(openRelay({ ...engine, relayImage: 'not a name' }, sandbox, image, send, NEVER));
    expect(failure).toMatchObject({ code: 'sandbox_unavailable', remedy: expect.stringContaining('RELAY_IMAGE') });
    expect(await relays(engine)).toEqual([]);
  });
});
