import { randomUUID } from 'node:crypto';
import { afterEach, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { type Container, startContainer } from '../../../../src/adapters/sandboxes/docker/container.js';
import type { Engine } from '../../../../src/adapters/sandboxes/docker/engine.js';
import { prepareServices } from '../../../../src/adapters/sandboxes/docker/services.js';
import { ownerLabels } from '../../../../src/adapters/sandboxes/owner.js';
import type { Service } from '../../../../src/core/ports/sandbox.js';
import { describeNeeding, SERVICES_IMAGE, TEST_IMAGE } from '../../../support/needs.js';
import { until } from '../../../support/until.js';
import { cleanups, failureOf, NEVER, realEngine } from './real-engine.js';

const POSTGRES: Service = { name: 'db', image: SERVICES_IMAGE, env: { POSTGRES_PASSWORD: 'pw' }, ready: 'pg_isready' };
const listen = (port: number) => `node -e 'net.createServer().listen(${port}, "127.0.0.1")'`;

describeNeeding('services', 'services', () => {
  let engine: Engine;
  let sandbox: Container;

  async function running() {
    const filters = { label: [`patchpilot.pid=${process.pid}`], name: ['patchpilot-service-'] };
    const containers = await engine.docker.listContainers({ all: true, filters });
    return containers.map(({ Id }) => engine.docker.getContainer(Id));
  }

  async function start(services: Service[], { signal = NEVER, limitMs = 120_000 } = {}) {
    const started = await (await prepareServices(engine, services, NEVER, limitMs))(sandbox, signal);
    cleanups.push(started.remove);
    return started;
  }

  /** Needs no output, so it needs no stream. */
  async function succeeds(api: Container['api'] | undefined, script: string): Promise<boolean> {
    const exec = await api?.exec({ Cmd: ['sh', '-ec', script] });
    (await exec?.start({ Detach: true }))?.resume();
    await until(async () => (await exec?.inspect())?.ExitCode !== null);
    return (await exec?.inspect())?.ExitCode === 0;
  }

  /** A service whose image runs a script. */
  async function serviceOf(script: string, config: object = {}, ready: string | null = null): Promise<Service> {
    const container = await engine.docker.createContainer({ Image: TEST_IMAGE, Cmd: ['sh', '-c', script], ...config });
    const image = `test-service:${randomUUID()}`;
    await container.commit({ _query: { container: container.id, repo: image }, _body: {} });
    await container.remove();
    cleanups.push(() => engine.docker.getImage(image).remove({ noprune: true }));
    return { name: 'toy', image, env: {}, ready };
  }

  beforeAll(async () => {
    engine = await realEngine();
  });
  beforeEach(async () => {
    sandbox = await startContainer(engine, SERVICES_IMAGE, NEVER);
  });
  afterEach(async () => {
    await sandbox.remove();
  });

  it('give a sandbox a confined PostgreSQL on localhost, past its restart, and take its data with them', async () => {
    const { remove } = await start([POSTGRES]);
    expect(await succeeds(sandbox.api, 'psql postgres://postgres:pw@localhost/test -c "select 1"')).toBe(true);

    const [service] = await running();
    expect(await succeeds(service, '[ "$(ls /sys/class/net)" = lo ]; grep -q "CapBnd:.0*cb$" /proc/1/status')).toBe(
      true,
    );
    const { Config, HostConfig, Mounts = [] } = (await service?.inspect()) ?? {};
    expect(Config?.Labels).toMatchObject(ownerLabels());
    expect(HostConfig).toMatchObject({
      SecurityOpt: ['no-new-privileges'],
      Memory: 2 ** 28,
      PidsLimit: 64,
      NanoCpus: 1e9,
    });
    const volume = engine.docker.getVolume(String(Mounts[0]?.Name));
    await volume.inspect();

    await remove();
    expect(await running()).toEqual([]);
    await expect(volume.inspect()).rejects.toMatchObject({ statusCode: 404 });
  });

  const ExposedPorts = { '7001/tcp': {}, '7002/tcp': {}, '7003/udp': {} };
  const LATE = 'sleep 1; touch /up';
  it.each([
    [
      '`ready`, rather than the health check',
      `${LATE}; sleep 600`,
      { Healthcheck: { Test: ['CMD', 'true'] } },
      'test -e /up',
    ],
    ['the health check', `${LATE}; sleep 600`, { Healthcheck: { Test: ['CMD-SHELL', 'test -e /up'] } }, null],
    ['every exposed port', `${listen(7001)} & ${LATE}; ${listen(7002)}`, { ExposedPorts }, null],
    ['some port, though `ready` passes sooner', `${LATE}; ${listen(7009)}`, { ExposedPorts }, 'true'],
  ])('wait for %s', async (_title, script, config, ready) => {
    await start([await serviceOf(script, config, ready)]);
    expect(await succeeds((await running())[0], 'test -e /up')).toBe(true);
  });

  it('fail with the log of one that exits, and remove those that had started', async () => {
    const { code, message } = await failureOf(start([await serviceOf('sleep 600'), { ...POSTGRES, env: {} }]));
    expect(code).toBe('service_failed');
    expect(message).toMatch(
      /^The service "db" exited with status 2 before it was ready.\nIts log ends:\n.*POSTGRES_PASSWORD/,
    );
    expect(await running()).toEqual([]);
  });

  it('fail with the last check and the log of one that is never ready', async () => {
    const service = await serviceOf('echo loading; sleep 600', {}, 'echo not yet; exit 4');
    expect((await failureOf(start([service], { limitMs: 4000 }))).message).toBe(
      'The service "toy" was not ready within 4 seconds: its `ready` command ended with status 4 (not yet).\nIts log ends:\nloading',
    );
    expect(await running()).toEqual([]);
  });

  it('fail by name where an image cannot be had or started', async () => {
    await expect(start([{ ...POSTGRES, image: '../x' }])).rejects.toMatchObject({
      code: 'service_failed',
      message: 'The service "db" has no image. The image "../x" has no valid name.',
    });
    const service = await serviceOf('', { Cmd: ['/missing'] });
    await expect(start([service])).rejects.toThrow(/^The service "toy" could not be started: /);
    expect(await running()).toEqual([]);
  });

  it('leave nothing when the run is cancelled during a check', async () => {
    const run = new AbortController();
    const service = await serviceOf('sleep 600', {}, 'touch /checking; sleep 600');
    const failure = failureOf(start([service], { signal: run.signal }));
    await until(async () => succeeds((await running())[0], 'test -e /checking').catch(() => false));
    run.abort(new Error('Cancelled'));
    expect(await failure).toBe(run.signal.reason);
    expect(await running()).toEqual([]);
  });
});
