import { PatchPilotError } from '../core/errors.js';
import { openProcess } from '../runtime/service/process.js';
import { Teardown } from '../runtime/service/teardown.js';
import { readWorkerSettings, type WorkerSettings } from '../runtime/settings/app-settings.js';
import type { Environment } from '../runtime/settings/environment.js';
import { loadOperatorSettings } from './open-services.js';
import { openAppServices, runUntilSignal } from './service.js';
import type { Terminal } from './terminal.js';

export async function workerCommand(terminal: Terminal): Promise<number> {
  const settings = await loadOperatorSettings(terminal);
  const app = workerSettingsFrom(settings.env, terminal.cwd);
  const services = await openAppServices(settings, app, terminal);
  const running = await Teardown.around(async (teardown) => {
    await (await openProcess(services, app, teardown)).work();
    return {};
  });
  const { log, sandboxes } = services;
  log.info({ concurrency: app.concurrency, sandbox: sandboxes.name, home: settings.home }, 'PatchPilot is working.');
  return runUntilSignal(running, terminal);
}

function workerSettingsFrom(env: Environment, folder: string): WorkerSettings {
  if (env.DATABASE_URL === undefined) {
    throw new PatchPilotError(
      'config_invalid',
      'DATABASE_URL is not set, and a worker can share only a PostgreSQL database.',
      'Set it to the one that `patchpilot serve` uses. On the embedded database, `serve` does the work itself.',
    );
  }
  if (env.APP_ID === undefined) {
    throw new PatchPilotError(
      'config_invalid',
      'APP_ID is not set.',
      'Give the worker the APP_ID and PRIVATE_KEY of `patchpilot serve`.',
    );
  }
  const app = readWorkerSettings(env, folder);
  if (app.concurrency === 0) {
    throw new PatchPilotError(
      'config_invalid',
      'PATCHPILOT_CONCURRENCY is 0, so this worker would start no run.',
      'Set it to 0 only for `patchpilot serve`.',
    );
  }
  return app;
}
