import { type HostPattern, parseHostPattern } from '../../adapters/network/hosts.js';
import { readCertificates } from '../../adapters/network/operator/certificates.js';
import { invalidSetting } from '../../adapters/network/operator/config.js';
import { readMirrors } from '../../adapters/network/operator/mirrors.js';
import { Registries } from '../../adapters/network/operator/registries.js';
import { readUpstream } from '../../adapters/network/operator/upstream.js';
import type { InstallProxyOptions } from '../../adapters/network/options.js';
import { hasCode } from '../../core/errors.js';
import type { Environment } from './environment.js';

const TOKENS = 'PATCHPILOT_REGISTRY_TOKENS';

export interface NetworkSettings extends InstallProxyOptions {
  /** Every token and password in the other fields, for redaction. */
  secrets: string[];
}

export const entriesOf = (text: string | undefined) => text?.split(/[\s,]+/).filter(Boolean);

export function hostsSetting(env: Environment, name: string): HostPattern[] | undefined {
  return entriesOf(env[name])?.map((entry, index) => {
    const pattern = parseHostPattern(entry);
    if (pattern) return pattern;
    throw invalidSetting(
      entry.includes('@') ? `Entry ${index + 1} of ${name}` : `"${entry}" in ${name}`,
      'is not a host',
      'List names, `*.suffix`, addresses or CIDR ranges, each with an optional `:port`, and commas between them.',
    );
  });
}

function addTokens(env: Environment, registries: Registries): void {
  for (const [index, entry] of (entriesOf(env[TOKENS]) ?? []).entries()) {
    const source = `Entry ${index + 1} of ${TOKENS}`;
    const [, url, token] = /^([^=]+)=(.+)$/.exec(entry) ?? [];
    if (!url || !token)
      throw invalidSetting(source, 'is not a pair', 'Write `URL=TOKEN` or `URL=user:password`, with commas between.');
    registries.authorize(url, token.includes(':') ? registries.basic(token) : `Bearer ${token}`, source);
  }
}

/** These were not written for PatchPilot, so a mistake in them stops only the runs that install something. */
function otherToolsSettings(env: Environment, registries: Registries) {
  const read = (from: Environment) => ({
    mirrors: readMirrors(from, registries),
    upstream: readUpstream(from, registries),
    certificates: readCertificates(from),
  });
  try {
    return read(env);
  } catch (fault) {
    if (!hasCode(fault, 'config_invalid')) throw fault;
    return { ...read({}), fault };
  }
}

/** What installs may reach, and how. Package managers' own files are looked for under the HOME of `env`. */
export function readNetworkSettings(env: Environment): NetworkSettings {
  const registries = new Registries();
  addTokens(env, registries);
  return {
    installHosts: hostsSetting(env, 'PATCHPILOT_INSTALL_HOSTS') ?? null,
    privateHosts: hostsSetting(env, 'PATCHPILOT_PRIVATE_HOSTS') ?? [],
    ...otherToolsSettings(env, registries),
    credentials: registries.credentials,
    secrets: [...new Set(registries.secrets)],
  };
}
