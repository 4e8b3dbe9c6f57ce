// A worker for tests to kill: `worker.ts KIND COMMAND FOLDER [UID]` prints its workspace, then runs the command there.
import { join } from 'node:path';
import { bubblewrapSandboxes } from '../../../src/adapters/sandboxes/bubblewrap.js';
import { snapshotCache } from '../../../src/adapters/sandboxes/cache.js';
import { dockerSandboxes } from '../../../src/adapters/sandboxes/docker/index.js';
import { localSandboxes } from '../../../src/adapters/sandboxes/local.js';
import type { BaseTree } from '../../../src/core/ports/source.js';
import { blueprintOf } from '../../support/blueprint.js';
import { refusingProxy } from '../../support/proxies.js';

const PROVIDERS = { local: localSandboxes, bubblewrap: bubblewrapSandboxes, docker: dockerSandboxes };
export type Kind = keyof typeof PROVIDERS;

const [kind, command = '', folder = '', uid] = process.argv.slice(2);
const { env } = process;
const image = env.PATCHPILOT_TEST_IMAGE ?? '';

env.TMPDIR = folder;
const becomeUser = () => uid && process.setuid?.(Number(uid));
if (kind !== 'docker') becomeUser();

const provider = PROVIDERS[kind as Kind]({
  env,
  limits: { memoryMb: 256, cpus: 1, processes: 64 },
  proxy: refusingProxy,
  cache: snapshotCache({ folder: join(folder, 'cache'), maxBytes: 0 }),
  relayImage: image,
  onError: () => {},
});
// This loads Docker's client, which another user may not be allowed to read.
if (kind === 'docker') await provider.check().then(becomeUser);

const emptyTree = { entries: new Map(), async *files() {} } as unknown as BaseTree;
const snapshot = await provider.snapshot(blueprintOf(emptyTree, image), new AbortController().signal);
const sandbox = await snapshot.open();
process.stdout.write(sandbox.workspace.path);
process.exitCode = (await sandbox.exec(command, { timeoutMs: 120_000 })).exitCode ?? 1;
await snapshot.dispose();
