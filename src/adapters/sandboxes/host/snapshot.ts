import { PatchPilotError } from '../../../core/errors.js';
import type { Blueprint, Sandbox, Snapshot } from '../../../core/ports/sandbox.js';
import type { BaseTree } from '../../../core/ports/source.js';
import { listSome } from '../../../core/text.js';
import type { InstallProxy } from '../../network/passage.js';
import type { KeptSnapshot, Reservation } from '../cache.js';
import { sandboxLost, superviseSnapshot } from '../lifetime.js';
import { hostIdentity } from './identity.js';
import { type Copies, copiesOf, storePayload } from './payload.js';
import { makeRoot, noRoom, type Root, removeLargeRoot, removeRoot } from './root.js';
import { type Host, type HostOptions, type HostSandbox, makeFolders, sandboxIn } from './sandbox.js';

type Install = NonNullable<Blueprint['install']>;

interface Site {
  host: Host;
  proxy: InstallProxy;
  tree: BaseTree;
}

/** A snapshot whose sandboxes are folders on this machine. */
export async function hostSnapshot(
  host: Host,
  options: HostOptions,
  { tree, services, cacheKey, install }: Blueprint,
  signal: AbortSignal,
): Promise<Snapshot> {
  signal.throwIfAborted();
  if (services.length > 0) {
    throw new PatchPilotError(
      'service_failed',
      `The ${host.name} sandbox cannot start services (${listSome(services.map(({ name }) => name))}): they need Docker.`,
      'Use the docker sandbox, or take `services` out of .github/patchpilot.yml.',
    );
  }
  const site = { host, proxy: options.proxy, tree };
  if (!install) return superviseSnapshot({ image: null, start: (lifetime) => startFromTree(site, lifetime) }, signal);

  const shelf = options.cache.shelf({ provider: host.name });
  const key = cacheKey === null ? null : JSON.stringify([tree.origin, cacheKey, await hostIdentity(options)]);
  const found = await shelf.find(key);
  const reused = found && (await reuse(site, found, signal));
  if (reused) return reused;

  const reservation = await shelf.reserve(key);
  try {
    const kept = await installInto(reservation, site, install, signal);
    return await snapshotOf(site, kept, await copiesOf(kept.payloadFolder, signal), signal);
  } catch (error) {
    await reservation.release();
    signal.throwIfAborted();
    throw error;
  }
}

/** `null` if the payload is damaged. */
async function reuse(site: Site, kept: KeptSnapshot, signal: AbortSignal): Promise<Snapshot | null> {
  const copies = await copiesOf(kept.payloadFolder, signal).catch(() => null);
  if (copies) return snapshotOf(site, kept, copies, signal);
  await (signal.aborted ? kept.release() : kept.discard());
  signal.throwIfAborted();
  return null;
}

async function snapshotOf(site: Site, kept: KeptSnapshot, copies: Copies, signal: AbortSignal): Promise<Snapshot> {
  const remove = () => copies.stop().finally(kept.release);
  try {
    const changes = await kept.changesTo(site.tree);
    signal.throwIfAborted();
    const start = async (lifetime: AbortSignal) => {
      const root = await copies.take();
      return owning(root, removeLargeRoot, async () => {
        const sandbox = await sandboxIn(root, site.host, site.proxy, lifetime);
        await sandbox.workspace.write(changes);
        return sandbox;
      });
    };
    const { installRecord, notes, forget } = kept;
    return superviseSnapshot({ image: null, installRecord, notes, forget, start, remove }, signal);
  } catch (error) {
    await remove();
    throw error;
  }
}

async function installInto(reservation: Reservation, site: Site, install: Install, signal: AbortSignal) {
  const root = await makeRoot();
  const ended = new AbortController();
  try {
    const sandbox = await fillFromTree(root, site, AbortSignal.any([signal, ended.signal]));
    const installRecord = await install(sandbox).finally(() => {
      ended.abort(sandboxLost());
      return sandbox.close();
    });
    signal.throwIfAborted();
    const sizeBytes = await storePayload(root, reservation.payloadFolder, !site.host.fixedPaths, signal).catch(
      (error) => Promise.reject(error instanceof PatchPilotError ? error : noRoom(error)),
    );
    return await reservation.keep({ tree: site.tree, installRecord, sizeBytes });
  } finally {
    await removeLargeRoot(root);
  }
}

async function startFromTree(site: Site, signal: AbortSignal): Promise<Sandbox> {
  const root = await makeRoot();
  return owning(root, removeRoot, () => fillFromTree(root, site, signal));
}

async function fillFromTree(root: Root, { host, proxy, tree }: Site, signal: AbortSignal): Promise<HostSandbox> {
  await makeFolders(host, [root.workspace, root.home]);
  const sandbox = await sandboxIn(root, host, proxy, signal);
  await sandbox.workspace.fill(tree.files());
  return sandbox;
}

/** Removes the root when the sandbox closes, or fails to start. */
async function owning(root: Root, remove: (root: Root) => Promise<void>, start: () => Promise<Sandbox>) {
  try {
    const sandbox = await start();
    return { ...sandbox, close: () => sandbox.close().then(() => remove(root)) };
  } catch (error) {
    await remove(root);
    throw error;
  }
}
