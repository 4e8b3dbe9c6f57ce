import { loadEnvironment } from '../runtime/environment.js';
import { createLogger, redactorFor } from '../runtime/logger.js';
import { openSandboxes, type Services } from '../runtime/services.js';
import { readSettings, type Settings } from '../runtime/settings.js';
import type { Terminal } from './terminal.js';

export interface SettingFlags {
  sandbox?: string;
  image?: string;
  provider?: string;
  model?: string;
}

export const tellOn = (terminal: Terminal) => (message: string) => void terminal.stderr.write(`${message}\n`);

/** Flags over the environment, over `.env`. */
export async function loadSettings(flags: SettingFlags, terminal: Terminal): Promise<Settings> {
  const { sandbox, image, provider, model } = flags;
  const fromFlags = {
    PATCHPILOT_SANDBOX: sandbox,
    PATCHPILOT_IMAGE: image,
    PATCHPILOT_PROVIDER: provider,
    PATCHPILOT_MODEL: model,
  };
  const given = Object.fromEntries(Object.entries(fromFlags).filter(([, value]) => value !== undefined));
  return readSettings(
    await loadEnvironment({ ...terminal.env, ...given }, terminal.cwd, tellOn(terminal)),
    terminal.cwd,
  );
}

export async function openServices(settings: Settings, folder: string, terminal: Terminal): Promise<Services> {
  const redact = redactorFor(settings.env);
  const log = createLogger(settings.logLevel ?? 'silent', redact, terminal.stderr);
  return { settings, log, redact, sandboxes: await openSandboxes(settings, { folder, log, tell: tellOn(terminal) }) };
}
