import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { decodeText } from '../../../core/text.js';
import { inHome } from '../../network/operator/config.js';

const configSchema = z.object({ currentContext: z.string().optional() });
const metaSchema = z.object({
  Endpoints: z.object({
    docker: z.object({ Host: z.string().default(''), SkipTLSVerify: z.boolean().default(false) }),
  }),
});

/** An engine as the `docker` command knows it. */
export interface Endpoint {
  /** Empty for this machine's usual socket. */
  address: string;
  /** `folder` holds any of ca.pem, cert.pem and key.pem. */
  tls: { folder: string; isVerified: boolean } | null;
}

/** As the `docker` command chooses: DOCKER_HOST, then DOCKER_CONTEXT, then `docker context use`. */
export function endpointOf(env: NodeJS.ProcessEnv): Endpoint {
  const folder = env.DOCKER_CONFIG || inHome(env, '.docker');
  const name = env.DOCKER_HOST ? undefined : env.DOCKER_CONTEXT || (folder && currentContext(folder));
  if (name && name !== 'default') return contextNamed(name, folder);

  const address = env.DOCKER_HOST ?? '';
  const isSecure = Boolean(env.DOCKER_TLS_VERIFY) || /^https:|:2376\/?$/.test(address);
  return { address, tls: isSecure ? { folder: env.DOCKER_CERT_PATH || folder || '/.docker', isVerified: true } : null };
}

function currentContext(folder: string): string | undefined {
  const path = join(folder, 'config.json');
  return existsSync(path) ? readJson(path, configSchema).currentContext : undefined;
}

function contextNamed(name: string, folder: string | undefined): Endpoint {
  const id = createHash('sha256').update(name).digest('hex');
  const path = folder && join(folder, 'contexts', 'meta', id, 'meta.json');
  if (!folder || !path || !existsSync(path)) throw new Error(`there is no Docker context named "${name}"`);
  const { Host, SkipTLSVerify } = readJson(path, metaSchema).Endpoints.docker;
  const certificates = join(folder, 'contexts', 'tls', id, 'docker');
  const isSecure = SkipTLSVerify || existsSync(certificates);
  return { address: Host, tls: isSecure ? { folder: certificates, isVerified: !SkipTLSVerify } : null };
}

function readJson<T>(path: string, schema: z.ZodType<T>): T {
  const text = decodeText(readFileSync(path));
  try {
    return schema.parse(JSON.parse(text.trim() || '{}'));
  } catch {
    // A parser's own message quotes the file, which holds the passwords of registries.
    throw new Error(`${path} could not be understood`);
  }
}
