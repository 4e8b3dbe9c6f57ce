import { type Logger, pino } from 'pino';
import { type Redact, redactLookalikes, redactSecrets } from '../core/redact.js';
import type { Environment } from './settings/environment.js';

const SECRET_NAME = /(PRIVATE_KEY|_TOKEN|_SECRET|PASSWORD)$/;
/** Each of these may hold several keys, with commas between them. */
const KEYS_NAME = /API_KEY(S|_\d+)?$/;

/** Hides the value of every variable whose name says that it is a secret, the database's password, and these others. */
export function redactorFor(env: Environment, others: readonly string[] = []): Redact {
  const named = Object.entries(env).flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : []));
  const keys = Object.entries(env).flatMap(([name, value = '']) =>
    KEYS_NAME.test(name) ? [value, ...value.split(',').map((key) => key.trim())] : [],
  );
  const password = /^\w+:\/\/[^:/]*:([^/]+)@/.exec(env.DATABASE_URL ?? '')?.slice(1) ?? [];
  return redactSecrets([...named, ...keys, ...password, ...others]);
}

/** Redacts the finished line, so that no field, message or nested error can slip past. */
export function createLogger(level: string, redact: Redact, destination: { write(line: string): unknown }): Logger {
  return pino(
    { level, serializers: { err: describeError }, hooks: { streamWrite: (line) => redactLookalikes(redact(line)) } },
    destination,
  );
}

/** Errors from HTTP clients carry whole requests, with file contents and prompts. Only these parts are logged. */
function describeError(error: unknown): unknown {
  if (typeof error !== 'object' || error === null) return error;
  const { name, message, code, status, remedy, stack, cause } = error as Record<string, unknown>;
  return { name, message, code, status, remedy, stack, cause: describeError(cause) };
}
