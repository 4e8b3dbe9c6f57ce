import { PatchPilotError } from '../../core/errors.js';
import type { Sandbox, Snapshot } from '../../core/ports/sandbox.js';

export function sandboxLost(cause?: unknown): PatchPilotError {
  return new PatchPilotError(
    'sandbox_lost',
    'The sandbox disappeared while it was in use.',
    'Run again. If it happens again, look for what stops Docker or removes containers and temporary folders.',
    { cause },
  );
}

function once(action: () => Promise<void>): () => Promise<void> {
  let result: Promise<void> | undefined;
  return () => {
    result ??= action();
    return result;
  };
}

export const NO_NOTES: Snapshot['notes'] = { get: async () => null, set: async () => {} };

interface SnapshotParts extends Pick<Snapshot, 'image'>, Partial<Pick<Snapshot, 'installRecord' | 'notes' | 'forget'>> {
  /** Leaves nothing behind if it fails. Once `lifetime` fires, it and the sandbox's methods throw the reason. */
  start(lifetime: AbortSignal): Promise<Sandbox>;
  /** Called when the last sandbox has gone. */
  remove?(): Promise<void>;
}

/** A snapshot that takes its sandboxes with it, even one still starting, and goes when the signal fires. */
export function superviseSnapshot(parts: SnapshotParts, signal: AbortSignal): Snapshot {
  const { image, installRecord = null, notes = NO_NOTES, forget = async () => {}, start, remove } = parts;
  const closers = new Set<() => Promise<void>>();
  let isDisposed = false;

  async function open(): Promise<Sandbox> {
    signal.throwIfAborted();
    if (isDisposed) throw sandboxLost();
    const lifetime = new AbortController();
    const starting = start(lifetime.signal);
    const close = once(async () => {
      lifetime.abort(signal.aborted ? signal.reason : sandboxLost());
      const sandbox = await starting.catch(() => null);
      await sandbox?.close();
      closers.delete(close);
    });
    closers.add(close);
    const sandbox = await starting;
    if (!lifetime.signal.aborted) return { ...sandbox, close };
    await close();
    throw lifetime.signal.reason;
  }

  const dispose = once(async () => {
    isDisposed = true;
    signal.removeEventListener('abort', disposeUnasked);
    await Promise.all([...closers].map((close) => close()));
    await remove?.();
  });
  // A failure is not lost: the owner's own call to `dispose` gets the same promise.
  const disposeUnasked = () => void dispose().catch(() => {});
  signal.addEventListener('abort', disposeUnasked);

  return { image, installRecord, notes, forget, open, dispose };
}
