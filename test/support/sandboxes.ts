import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';
import type { InstallProxy } from '../../src/adapters/network/passage.js';
import { snapshotCache } from '../../src/adapters/sandboxes/cache.js';
import { removeAll } from '../../src/adapters/sandboxes/disk.js';
import type { HostOptions } from '../../src/adapters/sandboxes/host/sandbox.js';
import { localSandboxes } from '../../src/adapters/sandboxes/local.js';
import type { SandboxProvider } from '../../src/core/ports/sandbox.js';
import { refusingProxy } from './proxies.js';

const CACHES = join(tmpdir(), `test-caches-${randomUUID()}`);
afterAll(() => removeAll(CACHES));

/** What every provider takes. The cache is new, and is removed when the test file ends. */
export function testSandboxOptions(proxy: InstallProxy = refusingProxy): HostOptions {
  const cache = snapshotCache({ folder: join(CACHES, randomUUID()), maxBytes: 8 * 1024 ** 3 });
  return { env: process.env, proxy, cache };
}

export function localProvider(overrides: Partial<HostOptions> = {}): SandboxProvider {
  return localSandboxes({ ...testSandboxOptions(), ...overrides });
}
