import { join } from 'node:path';
import { hasCode, PatchPilotError } from '../../core/errors.js';
import type { SandboxProvider } from '../../core/ports/sandbox.js';
import { openSandboxes, type Services } from '../services.js';
import { readNetworkSettings } from '../settings/network-settings.js';

/** Stands in the place of a sandbox, so that nothing can run by mistake either. */
export const NO_SANDBOXES: SandboxProvider = {
  name: 'none',
  check: async () => [],
  snapshot: () =>
    Promise.reject(new PatchPilotError('sandbox_unavailable', 'No code runs here.', 'Run PatchPilot yourself.')),
};

/** With no network even for installs, none of the operator's registries or tokens, and no snapshot kept. */
export async function visitorSandboxes({ settings, log }: Services): Promise<SandboxProvider> {
  const without = (why: string) => {
    log.warn(`The public demo runs no code, and only suggests diffs. ${why}`);
    return NO_SANDBOXES;
  };
  if (settings.sandbox === 'local') return without('It never uses the local sandbox.');
  const confined = {
    ...settings,
    home: join(settings.home, 'public-demo'),
    cacheBytes: 0,
    network: { ...readNetworkSettings({}), installHosts: [] },
  };
  return openSandboxes(confined, { log, tell: (message) => log.warn(message) }).catch((error) => {
    if (!hasCode(error, 'sandbox_unavailable')) throw error;
    return without(error.message);
  });
}
