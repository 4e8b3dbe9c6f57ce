import { PatchPilotError, Suspension } from '../core/errors.js';
import type { Run } from './run.js';

/** For work that only helps. A fault of its own is logged and costs the help; a lost sandbox or the like still ends the run. */
export function unlessBroken<T>({ setup, signal }: Run, work: Promise<T>, fallback: T): Promise<T> {
  return work.catch((error) => {
    signal.throwIfAborted();
    if (error instanceof PatchPilotError || error instanceof Suspension) throw error;
    setup.onError(error);
    return fallback;
  });
}
