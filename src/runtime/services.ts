import type { Logger } from 'pino';
import { dockerSandboxes } from '../adapters/sandboxes/docker/index.js';
import { localSandboxes } from '../adapters/sandboxes/local.js';
import type { SandboxProvider } from '../core/ports/sandbox.js';
import type { Redact } from '../core/redact.js';
import type { Settings } from './settings.js';

/** What every front end needs, made once from the operator's settings. */
export interface Services {
  settings: Settings;
  log: Logger;
  redact: Redact;
  sandboxes: SandboxProvider;
}

interface SandboxOptions {
  /** The user's folder, whose installed dependencies the local sandbox may use. */
  folder?: string;
  log: Logger;
  /** For what the person at the terminal, or the operator, should know. */
  tell(message: string): void;
}

/** Throws `sandbox_unavailable`: there is no falling back to a weaker sandbox. */
export async function openSandboxes(
  { sandbox, env, containerLimits }: Settings,
  { folder, log, tell }: SandboxOptions,
): Promise<SandboxProvider> {
  const sandboxes =
    sandbox === 'local'
      ? localSandboxes({ env, dependenciesFrom: folder })
      : dockerSandboxes({
          env,
          limits: containerLimits,
          onPull: (image) => tell(`Pulling the image ${image}.`),
          onError: (err) => log.warn({ err }, 'A container or image could not be removed.'),
        });
  for (const warning of await sandboxes.check()) tell(`Warning: ${warning}`);
  return sandboxes;
}
