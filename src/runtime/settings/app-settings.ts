import { createPrivateKey } from 'node:crypto';
import { getPrivateKey } from '@probot/get-private-key';
import type { AppCredentials } from '../../adapters/github/client.js';
import { PatchPilotError } from '../../core/errors.js';
import type { Environment } from './environment.js';
import { numberSetting } from './settings.js';

/** What `serve` and `worker` both need. */
export interface WorkerSettings extends AppCredentials {
  databaseUrl: string | undefined;
  /** Runs at once in this process. With 0 it only receives. */
  concurrency: number;
  /** Runs at once over all workers. */
  totalConcurrency: number;
  /** Runs at once for one installation, over all workers. */
  installationConcurrency: number;
  /** A worker that is silent for this long loses its jobs. */
  workerTimeoutSeconds: number;
}

export interface AppSettings extends WorkerSettings {
  webhookSecret: string;
}

/** `undefined` for the embedded database. */
export function readDatabaseUrl({ DATABASE_URL: url }: Environment): string | undefined {
  if (url === undefined) return undefined;
  // The host may be left out, for a socket that a parameter names.
  const withHost = url.replace('@/', '@localhost/');
  // An unescaped sign ends the password early. Its parts would pass for a host and a path, which errors quote.
  if (/^postgres(ql)?:\/\/[^/?#]*(\/[^@?#]*)?(\?[\w-]+=[^#]*)?$/i.test(url) && URL.canParse(withHost)) return url;
  throw new PatchPilotError(
    'config_invalid',
    'DATABASE_URL is not the address of a PostgreSQL database.',
    'Set it like postgres://USER:PASSWORD@HOST:5432/DATABASE, with signs such as / ? # in the password percent-encoded.',
  );
}

export const readConcurrency = (env: Environment) =>
  numberSetting(env, 'PATCHPILOT_CONCURRENCY', 2, { least: 0, most: 100 });

function readQueueSettings(env: Environment) {
  const concurrency = readConcurrency(env);
  // No default holds a single process below its own limit.
  const limit = (name: string, usual: number) =>
    numberSetting(env, name, Math.max(usual, concurrency), { least: 1, most: 10_000 });
  return {
    databaseUrl: readDatabaseUrl(env),
    concurrency,
    totalConcurrency: limit('PATCHPILOT_TOTAL_CONCURRENCY', 32),
    installationConcurrency: limit('PATCHPILOT_INSTALLATION_CONCURRENCY', 8),
    workerTimeoutSeconds: numberSetting(env, 'PATCHPILOT_WORKER_TIMEOUT', 45, { least: 10, most: 3600 }),
  };
}

export function readAddress(env: Environment): { host: string; port: number } {
  return { host: env.HOST ?? 'localhost', port: numberSetting(env, 'PORT', 3000, { least: 0, most: 65_535 }) };
}

export function readApiUrl(env: Environment): string {
  const apiUrl = (env.GITHUB_API_URL ?? 'https://api.github.com').replace(/\/+$/, '');
  if (!/^https?:\/\//.test(apiUrl) || !URL.canParse(apiUrl)) {
    throw new PatchPilotError(
      'config_invalid',
      'GITHUB_API_URL is not an HTTP address.',
      'Set it like https://HOST/api/v3.',
    );
  }
  return apiUrl;
}

/** `null` until an App is registered. */
export function readAppSettings(env: Environment, folder: string): AppSettings | null {
  if (env.APP_ID === undefined) return null;
  const webhookSecret = env.WEBHOOK_SECRET;
  // Probot would silently fall back to the secret "development", with which anyone can forge a webhook.
  if (webhookSecret === undefined || webhookSecret === 'development') {
    throw new PatchPilotError(
      'config_invalid',
      `WEBHOOK_SECRET is ${webhookSecret ? 'the well-known "development"' : 'not set'}, so anyone could forge a webhook.`,
      "Make one with `openssl rand -hex 32`, and set it both here and in the App's settings on GitHub.",
    );
  }
  return { ...readWorkerSettings(env, folder), webhookSecret };
}

export function readWorkerSettings(env: Environment, folder: string): WorkerSettings {
  return {
    appId: numberSetting(env, 'APP_ID', 0, { least: 1 }),
    privateKey: readPrivateKey(env, folder),
    apiUrl: readApiUrl(env),
    ...readQueueSettings(env),
  };
}

function readPrivateKey(env: Environment, cwd: string): string {
  const remedy =
    "Generate a key in the App's settings on GitHub. Put its text in PRIVATE_KEY, or its path in PRIVATE_KEY_PATH.";
  try {
    const pem = getPrivateKey({ env: { ...env }, cwd });
    const key = pem ? createPrivateKey(pem) : null;
    if (key && key.asymmetricKeyType !== 'rsa') throw new Error('GitHub takes only RSA signatures.');
    if (key) return key.export({ type: 'pkcs8', format: 'pem' }).toString();
  } catch {
    // The library's error can quote the key.
    const source = env.PRIVATE_KEY ? 'PRIVATE_KEY' : 'The file at PRIVATE_KEY_PATH';
    throw new PatchPilotError('config_invalid', `${source} cannot be read as an RSA private key in PEM form.`, remedy);
  }
  throw new PatchPilotError('config_invalid', 'APP_ID is set, but PRIVATE_KEY is not.', remedy);
}
