import { setTimeout as sleep } from 'node:timers/promises';
import type { ServerOptions } from '../../src/app/backend.js';
import { type RunningServer, startServer } from '../../src/app/server.js';
import { createLogger, redactorFor } from '../../src/runtime/logger.js';
import { openSandboxes } from '../../src/runtime/services.js';
import { readAppSettings } from '../../src/runtime/settings/app-settings.js';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { readSettings } from '../../src/runtime/settings/settings.js';
import type { GitHub } from './github/index.js';

/** The settings that point the App at a stand-in, on a free port. */
export function appEnvironment(github: GitHub, home: string): Environment {
  return {
    APP_ID: String(github.app.id),
    PRIVATE_KEY: github.app.privateKey,
    WEBHOOK_SECRET: github.app.webhookSecret,
    GITHUB_API_URL: github.url,
    HOST: '127.0.0.1',
    PORT: '0',
    PATCHPILOT_HOME: home,
  };
}

/** Starts the real App in this process, and has the stand-in deliver to it. */
export async function startAppFor(
  github: GitHub,
  env: Environment,
  onLog: (line: string) => void,
  options: Partial<ServerOptions> = {},
): Promise<RunningServer> {
  const settings = readSettings(env, process.cwd());
  const credentials = readAppSettings(env, process.cwd());
  if (!credentials) throw new Error('The environment holds no APP_ID.');
  const redact = redactorFor(env);
  const log = createLogger(settings.logLevel ?? 'info', redact, { write: onLog });
  const sandboxes = await openSandboxes(settings, { log, tell: (message) => log.info(message) });
  const app = await startServer(
    { settings, log, redact, sandboxes },
    { app: credentials, folder: settings.home, ...options },
  );
  github.deliverTo(app.webhookUrl);
  return app;
}

/** Waits until every job is finished, and every webhook about it is delivered. */
export async function untilIdle(github: GitHub, app: RunningServer, signal?: AbortSignal): Promise<void> {
  do {
    await sleep(50, undefined, { signal });
    await github.deliveriesSettled();
  } while ((await app.backlog()) > 0);
}
