import { startApp } from '../app/server.js';
import { startSetupPage } from '../app/setup-page.js';
import { readAppSettings } from '../runtime/app-settings.js';
import { loadSettings, tellOn } from './open-services.js';
import { openAppServices, runUntilSignal } from './service.js';
import type { Terminal } from './terminal.js';

export async function serveCommand(terminal: Terminal): Promise<number> {
  const settings = await loadSettings({}, terminal);
  const app = readAppSettings(settings.env, terminal.cwd);
  if (!app) return runUntilSignal(await startSetupPage(settings.env, terminal.cwd, tellOn(terminal)), terminal);

  const services = await openAppServices(settings, app, terminal);
  const running = await startApp(services, app);
  const sandbox = app.concurrency > 0 ? services.sandboxes.name : null;
  services.log.info({ webhookUrl: running.webhookUrl, sandbox, home: settings.home }, 'PatchPilot is listening.');
  return runUntilSignal(running, terminal);
}
