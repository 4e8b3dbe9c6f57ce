import { fetchPage } from '../../adapters/docs/page.js';
import { searchSerpApi } from '../../adapters/docs/serpapi.js';
import { parseHostPattern } from '../../adapters/network/hosts.js';
import { invalidSetting } from '../../adapters/network/operator/config.js';
import type { Docs } from '../../core/ports/docs.js';
import type { Environment } from '../settings/environment.js';
import { entriesOf, hostsSetting } from '../settings/network-settings.js';
import { numberSetting, type Settings } from '../settings/settings.js';

function webAddress(text: string): URL | null {
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  const isPlain = url && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.search);
  return isPlain && parseHostPattern(url.hostname) ? url : null;
}

/** Only the operator names these: they decide both where the worker connects and what counts as evidence. */
function vendorSites(env: Environment): Docs['sites'] {
  return (entriesOf(env.PATCHPILOT_VENDOR_DOMAINS) ?? []).map((entry, index) => {
    const [, vendor, address = ''] = /^([^=]+)=(.+)$/.exec(entry) ?? [];
    const site = webAddress(address);
    if (vendor && site) return { vendor, site: site.href };
    throw invalidSetting(
      `Entry ${index + 1} of PATCHPILOT_VENDOR_DOMAINS`,
      'is not a vendor and its site',
      'Write pairs such as `acme=docs.acme.com` or `acme=acme.com/docs`, with commas between them.',
    );
  });
}

function searchEndpoint(env: Environment): URL {
  const url = webAddress(env.PATCHPILOT_SERPAPI_URL ?? 'https://serpapi.com');
  if (url) return new URL(`${url.origin}${url.pathname.replace(/\/(search(\.json)?)?$/, '')}/search.json`);
  throw invalidSetting('PATCHPILOT_SERPAPI_URL', 'is not a plain web address', 'Write it like `https://serpapi.com`.');
}

/** Connects to nothing until it is used. Throws `config_invalid`. */
export function docsFor({ env, network }: Pick<Settings, 'env' | 'network'>): Docs {
  const timeoutMs =
    1000 * numberSetting(env, 'PATCHPILOT_FETCH_TIMEOUT', 20, { least: 0.1, most: 600, allowsFraction: true });
  const toPages = { network, timeoutMs, privateHosts: hostsSetting(env, 'PATCHPILOT_PRIVATE_DOCS_HOSTS') ?? [] };
  const key = env.SERPAPI_API_KEY ?? env.SERPAPI_KEY;
  const endpoint = searchEndpoint(env);
  // The operator chose this address, so it may be a private one.
  const toSearch = { ...toPages, privateHosts: [parseHostPattern(endpoint.hostname) ?? []].flat() };
  return {
    sites: vendorSites(env),
    search: key ? (query, signal) => searchSerpApi(toSearch, { endpoint, key }, query, signal) : null,
    fetch: (url, mayFollow, signal) => fetchPage(toPages, url, mayFollow, signal),
  };
}
