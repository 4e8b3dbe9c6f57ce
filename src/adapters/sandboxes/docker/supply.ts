import { hasCode } from '../../../core/errors.js';
import type { Sandbox } from '../../../core/ports/sandbox.js';
import { sandboxLost } from '../lifetime.js';

export interface Started {
  sandbox: Sandbox;
  /** Throws `sandbox_lost` if it has gone since it started. */
  assertPresent(): void;
}

export interface Supply {
  /** Once `lifetime` fires, this and the sandbox's methods throw the reason. Closing the sandbox does not wait. */
  take(lifetime: AbortSignal): Promise<Sandbox>;
  /** Waits until the spare and every closed sandbox have gone. */
  drain(): Promise<void>;
}

/**
 * Starting and removing a container each take longer than many a test suite, so one spare is started ahead, and used
 * ones are removed behind. `start` must leave nothing if it fails.
 */
export function supplyOf(start: (signal: AbortSignal) => Promise<Started>): Supply {
  const removals = new Set<Promise<void>>();
  let spare: ReturnType<typeof begin> | null = begin();

  function begin() {
    const controller = new AbortController();
    const starting = start(controller.signal);
    // Whoever takes it hears of a failure.
    starting.catch(() => {});
    return { controller, starting };
  }

  function removeBehind(starting: Promise<Started>): void {
    const removal = starting.then(
      ({ sandbox }) => sandbox.close(),
      () => {},
    );
    removals.add(removal);
    // One that fails stays, for `drain` to throw.
    removal.then(() => removals.delete(removal)).catch(() => {});
  }

  async function claim({ controller, starting }: ReturnType<typeof begin>, lifetime: AbortSignal): Promise<Sandbox> {
    lifetime.addEventListener('abort', () => controller.abort(lifetime.reason), { once: true });
    try {
      const { sandbox, assertPresent } = await starting;
      assertPresent();
      return { ...sandbox, close: async () => removeBehind(starting) };
    } catch (error) {
      removeBehind(starting);
      lifetime.throwIfAborted();
      throw error;
    }
  }

  return {
    async take(lifetime) {
      const waiting = spare;
      spare = null;
      const sandbox = await claim(waiting ?? begin(), lifetime).catch((error) => {
        // A spare may have waited for hours, and the engine may have restarted in that time.
        if (waiting && !lifetime.aborted && hasCode(error, 'sandbox_lost')) return claim(begin(), lifetime);
        throw error;
      });
      // Not before, or the two would compete while the caller waits.
      if (!lifetime.aborted) spare ??= begin();
      return sandbox;
    },

    async drain() {
      if (spare) {
        spare.controller.abort(sandboxLost());
        removeBehind(spare.starting);
        spare = null;
      }
      await Promise.all(removals);
    },
  };
}
