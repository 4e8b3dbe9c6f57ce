import { once } from 'node:events';
import { createRequire } from 'node:module';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { InstallProxy } from '../../src/adapters/network/passage.js';
import { installProxy } from '../../src/adapters/network/proxy.js';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { readNetworkSettings } from '../../src/runtime/settings/network-settings.js';
import { whenTestEnds } from './cleanup.js';

const guard: { dialUnguarded(host: string, port: number): Socket; machineEnvironment(): Environment } = createRequire(
  import.meta.url,
)('./loopback-only.cjs');

/**
 * A proxy to this machine's own package registries, and the one way past the loopback guard. It is for tests that
 * need `registries`. `settings` is for adding a registry on loopback.
 */
export function machineProxy(settings: Environment = {}): InstallProxy {
  const env = {
    ...guard.machineEnvironment(),
    ...settings,
    PATCHPILOT_INSTALL_HOSTS: process.env.PATCHPILOT_TEST_REGISTRIES ?? '',
  };
  const proxy = installProxy({ ...readNetworkSettings(env), dial: guard.dialUnguarded });
  // A test's own list would add to the registries. What an earlier install reached is among them already.
  return { open: (hosts) => proxy.open(hosts && []) };
}

/** That proxy on a loopback port until the test ends, for a worker to take for a company's. Returns its URL. */
export async function upstreamProxy(): Promise<string> {
  const passage = await machineProxy().open(null);
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (connection) => passage.accept(connection));
  whenTestEnds(() => {
    passage.close();
    server.close();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
