// A worker for tests to kill: `worker.ts local|docker COMMAND` prints its workspace, then runs the command there.
import { blueprintOf } from '../../support/blueprint.js';
import { dockerSandboxes } from '../../../src/adapters/sandboxes/docker/index.js';
import { localSandboxes } from '../../../src/adapters/sandboxes/local.js';
import type { BaseTree } from '../../../src/core/ports/source.js';

const NOBODY = 65534;
const [kind, command = ''] = process.argv.slice(2);
const { env } = process;

// Root ignores permissions, and would hide a clean-up that depends on that.
if (kind === 'local' && process.getuid?.() === 0) process.setuid?.(NOBODY);

const limits = { memoryMb: 256, cpus: 1, processes: 64 };
const provider = kind === 'local' ? localSandboxes({ env }) : dockerSandboxes({ env, limits, onError: () => {} });
const emptyTree = { async *files() {} } as unknown as BaseTree;
const snapshot = await provider.snapshot(blueprintOf(emptyTree, env.PATCHPILOT_TEST_IMAGE ?? ''), new AbortController().signal);
const sandbox = await snapshot.open();
process.stdout.write(sandbox.workspace.path);
process.exitCode = (await sandbox.exec(command, { timeoutMs: 120_000 })).exitCode ?? 1;
await snapshot.dispose();
