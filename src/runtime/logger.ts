import { type Logger, pino } from 'pino';
import { type Redact, redactLookalikes, redactSecrets } from '../core/redact.js';
import type { Environment } from './environment.js';

const SECRET_NAME = /(API_KEY|PRIVATE_KEY|_TOKEN|_SECRET|PASSWORD)$/;

/** Hides the value of every variable whose name says that it is a secret, the database's password, and these others. */
export function redactorFor(env: Environment, others: readonly string[] = []): Redact {
  const named = Object.entries(env).flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : []));
  const password = /^\w+:\/\/[^:/]*:([^/]+)@/.exec(env.DATABASE_URL ?? '')?.slice(1) ?? [];
  return redactSecrets([...named, ...password, ...others]);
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
