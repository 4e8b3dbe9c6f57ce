// A worker for tests to kill: `worker.ts KIND COMMAND CACHE` prints its workspace, then runs the command there.
import { snapshotCache } from '../../../src/adapters/sandboxes/cache.js';
import { dockerSandboxes } from '../../../src/adapters/sandboxes/docker/index.js';
import { localSandboxes } from '../../../src/adapters/sandboxes/local.js';
import type { BaseTree } from '../../../src/core/ports/source.js';
import { blueprintOf } from '../../support/blueprint.js';
import { refusingProxy } from '../../support/proxies.js';

const PROVIDERS = { local: localSandboxes, docker: dockerSandboxes };
export type Kind = keyof typeof PROVIDERS;

const NOBODY = 65534;
const [kind, command = '', folder = ''] = process.argv.slice(2);
const { env } = process;
const image = env.PATCHPILOT_TEST_IMAGE ?? '';

// Root ignores permissions, and would hide a clean-up that depends on that.
if (kind !== 'docker' && process.getuid?.() === 0) process.setuid?.(NOBODY);

const provider = PROVIDERS[kind as Kind]({
  env,
  limits: { memoryMb: 256, cpus: 1, processes: 64 },
  proxy: refusingProxy,
  cache: snapshotCache({ folder, maxBytes: 0 }),
  relayImage: image,
  onError: () => {},
});
const emptyTree = { entries: new Map(), async *files() {} } as unknown as BaseTree;
const snapshot = await provider.snapshot(blueprintOf(emptyTree, image), new AbortController().signal);
const sandbox = await snapshot.open();
process.stdout.write(sandbox.workspace.path);
process.exitCode = (await sandbox.exec(command, { timeoutMs: 120_000 })).exitCode ?? 1;
await snapshot.dispose();
