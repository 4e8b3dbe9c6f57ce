import { randomUUID } from 'node:crypto';
import { accessSync, constants, mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Tracer } from '@opentelemetry/api';
import type { Logger } from 'pino';
import { installProxy } from '../adapters/network/proxy.js';
import { bubblewrapSandboxes } from '../adapters/sandboxes/bubblewrap.js';
import { type SnapshotCache, snapshotCache } from '../adapters/sandboxes/cache.js';
import { dockerSandboxes } from '../adapters/sandboxes/docker/index.js';
import { localSandboxes } from '../adapters/sandboxes/local.js';
import type { Budget } from '../core/ports/budget.js';
import type { SandboxProvider } from '../core/ports/sandbox.js';
import type { Redact } from '../core/redact.js';
import { createLogger, redactorFor } from './logger.js';
import { asUser, type Settings } from './settings/settings.js';

/** What every front end needs, made once from the operator's settings. */
export interface Services {
  settings: Settings;
  log: Logger;
  redact: Redact;
  sandboxes: SandboxProvider;
  /** Only where the operator collects spans. */
  tracer?: Tracer;
  /** Only for a run that a server starts from its form. */
  budget?: Budget;
}

interface SandboxOptions {
  /** The user's folder, whose installed dependencies a sandbox on the host may use. */
  folder?: string;
  log: Logger;
  /** For what the person at the terminal, or the operator, should know. */
  tell(message: string): void;
}

/** For runs that a user starts on their own machine, from the command line or a program. */
export async function userServices(
  settings: Settings,
  { logTo, ...options }: Omit<SandboxOptions, 'log'> & { logTo: { write(line: string): unknown } },
): Promise<Services> {
  const redact = redactorFor(settings.env, settings.network.secrets);
  const log = createLogger(settings.logLevel ?? 'silent', redact, logTo);
  const sandboxes = await openSandboxes(settings, { ...options, log });
  return { settings: asUser(settings), log, redact, sandboxes };
}

/** Throws `sandbox_unavailable`: there is no falling back to a weaker sandbox. */
export async function openSandboxes(settings: Settings, options: SandboxOptions): Promise<SandboxProvider> {
  const sandboxes = uncheckedSandboxes(settings, options);
  for (const warning of await sandboxes.check()) options.tell(`Warning: ${warning}`);
  return sandboxes;
}

/** For a process that starts no sandbox, and so need not be able to. */
export function uncheckedSandboxes(settings: Settings, { folder, log, tell }: SandboxOptions): SandboxProvider {
  const { env, containerLimits: limits, relayImage } = settings;
  const proxy = installProxy(settings.network);
  const cache = cacheFor(settings, tell);
  switch (settings.sandbox) {
    case 'local':
      return localSandboxes({ env, proxy, cache, dependenciesFrom: folder });
    case 'bubblewrap':
      return bubblewrapSandboxes({ env, limits, proxy, cache, dependenciesFrom: folder });
    case 'docker':
      return dockerSandboxes({
        env,
        limits,
        proxy,
        cache,
        relayImage,
        onPull: (image) => tell(`Pulling the image ${image}.`),
        onWarning: (message) => tell(`Warning: ${message}`),
        onError: (err) => log.warn({ err }, 'A container or image could not be removed.'),
      });
  }
}

/** A home that cannot be written costs speed, and nothing else. */
function cacheFor({ home, cacheBytes }: Settings, tell: SandboxOptions['tell']): SnapshotCache {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    accessSync(home, constants.W_OK);
    return snapshotCache({ folder: join(home, 'snapshots'), maxBytes: cacheBytes });
  } catch {
    tell(`Warning: ${home} cannot be written, so no snapshot is kept. Set PATCHPILOT_HOME to a folder that you own.`);
    const folder = join(tmpdir(), `patchpilot-${randomUUID()}`);
    process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
    return snapshotCache({ folder, maxBytes: 0 });
  }
}
