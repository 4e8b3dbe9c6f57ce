import { dirname } from 'node:path';
import { findRepository } from '../../adapters/git/user-repository.js';
import type { EnvFile, Variables } from './env-file.js';

/** Each setting that names a server, and the secrets that may be sent there. */
const KEYS_SENT_TO = {
  PATCHPILOT_BASE_URL: /^(?!SERPAPI_)\w+_API_KEY(S|_\d+)?$/,
  AZURE_OPENAI_ENDPOINT: /^(PATCHPILOT|AZURE_OPENAI)_API_KEY/,
  OLLAMA_HOST: /^PATCHPILOT_API_KEY/,
  GITHUB_API_URL: /^(GITHUB|GH)_TOKEN$/,
  PATCHPILOT_SERPAPI_URL: /^SERPAPI_(API_)?KEY$/,
};

/**
 * Outside a git checkout nothing tells the user's own `.env` from one that came with the project, as in an archive. So
 * a server that only such a file names gets only the keys that the file holds itself.
 * @param own the settings without that file
 */
export async function withoutLentKeys(
  merged: Variables,
  own: Variables,
  { path, values }: EnvFile,
  warn: (message: string) => void,
): Promise<Variables> {
  const lent = Object.entries(KEYS_SENT_TO).flatMap(([server, pattern]) => {
    const address = merged[server];
    if (!address || address === own[server] || isOnThisMachine(address)) return [];
    // With this one set, no provider's usual key is read.
    const isShielded = server === 'PATCHPILOT_BASE_URL' && /[^,\s]/.test(values.PATCHPILOT_API_KEY ?? '');
    const isSent = (name: string) => (isShielded ? name.startsWith('PATCHPILOT_API_KEY') : pattern.test(name));
    const keys = Object.keys(merged).filter((name) => isSent(name) && merged[name] !== values[name]);
    return keys.length > 0 ? [{ server, keys }] : [];
  });
  if (lent.length === 0 || dirname(path) === own.HOME || (await findRepository(dirname(path)))) return merged;

  for (const { server, keys } of lent) {
    warn(
      `${path} is in no git checkout, so it may have come with the project, and the server in its ${server} does not get your ${keys.join(' or ')}. If that server is yours, set the address and the key in one place.`,
    );
  }
  const withheld = new Set(lent.flatMap(({ keys }) => keys));
  const entries = Object.entries(merged).map(([name, value]) => [name, withheld.has(name) ? values[name] : value]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function isOnThisMachine(address: string): boolean {
  const url = address.includes('://') ? address : `http://${address}`;
  return URL.canParse(url) && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}
