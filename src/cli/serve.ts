import { resolve } from 'node:path';
import { type RunningServer, startServer } from '../app/server.js';
import { webTokenFile } from '../runtime/access/web-token.js';
import { readAppSettings } from '../runtime/settings/app-settings.js';
import type { Settings } from '../runtime/settings/settings.js';
import { loadOperatorSettings } from './open-services.js';
import { lines } from './plain.js';
import { openAppServices, runUntilSignal } from './service.js';
import type { Terminal } from './terminal.js';

interface ServeFlags {
  publicDemo?: boolean;
  traces?: string[];
}

export async function serveCommand({ publicDemo, traces = [] }: ServeFlags, terminal: Terminal): Promise<number> {
  const { cwd: folder } = terminal;
  const settings = await loadOperatorSettings(terminal);
  const app = readAppSettings(settings.env, folder);
  const services = await openAppServices(settings, app, terminal);
  const { log, sandboxes } = services;
  const running = await startServer(services, {
    app,
    folder,
    traces: traces.map((path) => resolve(folder, path)),
    isPublicDemo: publicDemo,
  });
  const { url, webhookUrl } = running;
  const ofApp = app && { webhookUrl, sandbox: app.concurrency > 0 ? sandboxes.name : null };
  // Not in the log, which is collected and kept.
  terminal.stderr.write(welcome(running, settings, { hasApp: app !== null, publicDemo }));
  log.info({ url, ...ofApp, home: settings.home }, 'PatchPilot is listening.');
  return runUntilSignal(running, terminal);
}

function welcome(
  { url, signInUrl }: RunningServer,
  { env, home }: Settings,
  { hasApp, publicDemo }: ServeFlags & { hasApp: boolean },
): string {
  return lines(
    publicDemo && `The public demo is at ${url}`,
    env.PATCHPILOT_WEB_TOKEN
      ? `The workspace is at ${url}/sign-in. Sign in with PATCHPILOT_WEB_TOKEN.`
      : `Open the workspace: ${signInUrl}\nThat link holds the token, which is kept in ${webTokenFile(home)}.`,
    !hasApp &&
      !publicDemo &&
      `No GitHub App is registered (APP_ID is not set). To register one, sign in and open ${url}/setup`,
  );
}
