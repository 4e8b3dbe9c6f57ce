import { once } from 'node:events';
import { startApp } from '../app/server.js';
import { startSetupPage } from '../app/setup-page.js';
import { readAppSettings } from '../runtime/app-settings.js';
import { createLogger, redactorFor } from '../runtime/logger.js';
import { openSandboxes } from '../runtime/services.js';
import { loadSettings, tellOn } from './open-services.js';
import { EXIT, type Terminal } from './terminal.js';

export async function serveCommand(terminal: Terminal): Promise<number> {
  const server = await start(terminal);
  if (!terminal.signal.aborted) await once(terminal.signal, 'abort');
  await server.stop();
  return EXIT.success;
}

async function start(terminal: Terminal): Promise<{ stop(): Promise<unknown> }> {
  const settings = await loadSettings({}, terminal);
  const app = readAppSettings(settings.env, terminal.cwd);
  if (!app) return startSetupPage(settings.env, terminal.cwd, tellOn(terminal));

  const redact = redactorFor(settings.env, settings.network.secrets);
  const log = createLogger(settings.logLevel ?? 'info', redact, terminal.stdout);
  const sandboxes = await openSandboxes(settings, { log, tell: (message) => log.warn(message) });
  const running = await startApp({ settings, log, redact, sandboxes }, app);
  log.info(
    { webhookUrl: running.webhookUrl, sandbox: sandboxes.name, home: settings.home },
    'PatchPilot is listening.',
  );
  return running;
}
