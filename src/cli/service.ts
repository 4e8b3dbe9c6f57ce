import { once } from 'node:events';
import { join } from 'node:path';
import { createLogger, redactorFor } from '../runtime/logger.js';
import { hasEmbeddedDatabase } from '../runtime/service/operations.js';
import { openSandboxes, type Services, uncheckedSandboxes } from '../runtime/services.js';
import type { WorkerSettings } from '../runtime/settings/app-settings.js';
import type { Settings } from '../runtime/settings/settings.js';
import { EXIT, type Terminal } from './terminal.js';

/** For `serve` and `worker`, which log JSON to standard output. Only the App's runs make a sandbox a must at start. */
export async function openAppServices(
  settings: Settings,
  app: WorkerSettings | null,
  terminal: Terminal,
): Promise<Services> {
  const redact = redactorFor(settings.env, settings.network.secrets);
  const log = createLogger(settings.logLevel ?? 'info', redact, terminal.stdout);
  if (settings.env.DATABASE_URL && hasEmbeddedDatabase(settings.home)) {
    log.error(
      `DATABASE_URL is set, so the jobs and runs in ${join(settings.home, 'database')} are NOT used. To move them, ` +
        'stop PatchPilot, run `patchpilot backup FILE` without DATABASE_URL and `patchpilot restore FILE` with it. ' +
        'Then rename that folder. See docs/operating.md.',
    );
  }
  if (app && !app.databaseUrl && app.concurrency === 0)
    log.warn('No run will start: PATCHPILOT_CONCURRENCY is 0, and without DATABASE_URL there can be no worker.');
  const options = { log, tell: (message: string) => log.warn(message) };
  const sandboxes = await (app?.concurrency ? openSandboxes : uncheckedSandboxes)(settings, options);
  return { settings, log, redact, sandboxes };
}

/** A signal is the usual end of a service, and no failure. */
export async function runUntilSignal(running: { stop(): Promise<unknown> }, { signal }: Terminal): Promise<number> {
  if (!signal.aborted) await once(signal, 'abort');
  await running.stop();
  return EXIT.success;
}
