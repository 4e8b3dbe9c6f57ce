import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { folderOf } from '../../support/trees.js';
import type { Kind } from './worker.js';

const NOBODY = '65534';

/** Starts `worker.ts`, and returns once it has a sandbox. */
export async function startWorker(kind: Kind, command: string, { isUnprivileged = kind !== 'docker', env = {} } = {}) {
  const temporary = await folderOf({});
  await chmod(temporary, 0o777);
  // Root ignores permissions, and would hide a clean-up that depends on that.
  const user = isUnprivileged && process.getuid?.() === 0 ? [NOBODY] : [];
  const script = fileURLToPath(new URL('worker.ts', import.meta.url));
  const child = spawn(process.execPath, ['--import', 'tsx', script, kind, command, temporary, ...user], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit').then(([exitCode]) => exitCode as number | null);
  const failed = exited.then(() => Promise.reject(new Error('The worker ended without a sandbox.')));
  const [workspace] = await Promise.race([once(child.stdout, 'data'), failed]);
  return { child, exited, temporary, workspace: String(workspace) };
}
