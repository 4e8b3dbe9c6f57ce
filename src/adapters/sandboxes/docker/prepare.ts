import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type Docker from 'dockerode';
import type { Blueprint, Snapshot } from '../../../core/ports/sandbox.js';
import type { Overlay } from '../cache/manifest.js';
import type { KeptSnapshot, Shelf } from '../cache.js';
import { NO_NOTES, sandboxLost } from '../lifetime.js';
import { deriveImage, type NewImage } from './commit.js';
import { bounded, type Engine, statusOf } from './engine.js';
import { keptImage, keptName, NOT_KEPT, shelfOf } from './kept.js';
import { fitsInImage, LAYOUT_VERSION, WORKSPACE } from './layout.js';
import { removeImage, SNAPSHOT_REPOSITORY } from './removal.js';
import { type Staging, stage } from './staging.js';
import { writeFiles } from './writing.js';

/** Up to here, writing the difference in each sandbox as it starts costs less than one commit. */
const MAX_LOOSE = { changes: 300, bytes: 16 * 2 ** 20 };
/** An image keeps its files' times in whole seconds. */
const TIME_STEP_MS = 1000;

/** The image that sandboxes start from. */
export interface Prepared extends Pick<Snapshot, 'installRecord' | 'notes'>, Partial<Pick<Snapshot, 'forget'>> {
  name: string;
  /** What each sandbox must write to have the tree. */
  overlay: Overlay;
  /** Called when its last container has gone. */
  release(): Promise<void>;
}

/** Uses a kept image if there is one, and otherwise installs. Leaves nothing behind if it fails, unless to keep it. */
export async function prepareImage(staging: Staging, cacheKey: Blueprint['cacheKey']): Promise<Prepared> {
  const { engine, image, tree } = staging;
  if (cacheKey === null) return temporary(engine, (target) => install(staging, target));
  const shelf = shelfOf(engine);
  const key = JSON.stringify([LAYOUT_VERSION, tree.origin, image.id, cacheKey]);
  return (await reuse(staging, await shelf.find(key))) ?? installAndKeep(staging, shelf, key);
}

async function install(staging: Staging, target: NewImage): Promise<string | null> {
  const { engine, image, signal } = staging;
  return deriveImage(engine, image.id, target, (shell) => stage(staging, shell), signal);
}

/** An image that this process owns, so that the sweep finds it if the process dies. */
async function temporary(engine: Engine, make: (target: NewImage) => Promise<string | null>): Promise<Prepared> {
  const target = { repo: SNAPSHOT_REPOSITORY, tag: randomUUID(), labels: NOT_KEPT };
  const name = `${target.repo}:${target.tag}`;
  const release = () => removeImage(engine, name);
  const installRecord = await undoing(release, () => make(target));
  return { name, overlay: [], installRecord, notes: NO_NOTES, release };
}

async function installAndKeep(staging: Staging, shelf: Shelf, key: string): Promise<Prepared> {
  const { engine, image, tree } = staging;
  const reservation = await shelf.reserve(key);
  return undoing(reservation.release, async () => {
    const installRecord = await install(staging, keptImage(engine, reservation.id));
    const [made, base] = await Promise.all([inspect(staging, keptName(reservation.id)), inspect(staging, image.id)]);
    if (!made) throw sandboxLost();
    const sizeBytes = Math.max(0, made.Size - (base?.Size ?? 0));
    return preparedFrom(await reservation.keep({ tree, installRecord, sizeBytes }), []);
  });
}

async function reuse(staging: Staging, kept: KeptSnapshot | null): Promise<Prepared | null> {
  if (!kept) return null;
  return undoing(kept.release, async () => {
    const found = await inspect(staging, keptName(kept.id));
    if (!found) return kept.discard().then(() => null);

    const overlay = (await kept.changesTo(staging.tree)).filter(({ path }) => fitsInImage(path));
    const bytes = overlay.reduce((sum, { after }) => sum + (after?.bytes.length ?? 0), 0);
    if (overlay.length <= MAX_LOOSE.changes && bytes <= MAX_LOOSE.bytes) return preparedFrom(kept, overlay);

    const layered = await commitOverlay(staging, found, overlay);
    return { ...preparedFrom(kept, []), name: layered.name, release: () => layered.release().then(kept.release) };
  });
}

/** The result is never kept, so there is never more than this one layer over the install. */
function commitOverlay(
  { engine, signal }: Staging,
  kept: Docker.ImageInspectInfo,
  overlay: Overlay,
): Promise<Prepared> {
  const ageMs = engine.info.SystemTime.getTime() - Date.parse(kept.Created);
  return temporary(engine, async (target) => {
    // Files that were written in the same second as the last build product would not be newer.
    if (ageMs < TIME_STEP_MS) await setTimeout(TIME_STEP_MS);
    await deriveImage(engine, kept.Id, target, (shell) => writeFiles(shell, WORKSPACE, overlay), signal);
    return null;
  });
}

function preparedFrom({ id, installRecord, notes, forget, release }: KeptSnapshot, overlay: Overlay): Prepared {
  return { name: keptName(id), overlay, installRecord, notes, forget, release };
}

/** `null` if the engine has no such image. */
function inspect({ engine, signal }: Staging, name: string): Promise<Docker.ImageInspectInfo | null> {
  return bounded(() => engine.docker.getImage(name).inspect(), { signal }).catch((error) => {
    signal.throwIfAborted();
    if (statusOf(error) === 404) return null;
    throw sandboxLost(error);
  });
}

async function undoing<T>(undo: () => Promise<void>, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    await undo();
    throw error;
  }
}
