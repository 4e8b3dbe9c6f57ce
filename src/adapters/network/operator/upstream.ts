import { type HostPattern, parseHostPattern } from '../hosts.js';
import type { InstallProxyOptions } from '../options.js';
import type { Variables } from './config.js';
import type { Registries } from './registries.js';

/** Another machine's proxy cannot reach the worker's loopback. */
const ALWAYS_DIRECT = ['localhost', '127.0.0.0/8', '::1'];

/** In NO_PROXY a name stands for its subdomains too. Other programs read it as well, so odd entries are passed over. */
function bypassPatterns(entry: string): HostPattern[] {
  const bare = entry.replace(/^\*?\./, '');
  return [bare, `*.${bare}`].flatMap((form) => parseHostPattern(form) ?? []);
}

export function readUpstream(env: Variables, registries: Registries): InstallProxyOptions['upstream'] {
  const inEitherCase = (name: string) => env[name.toLowerCase()] || env[name];
  const proxy = (name: string) => {
    const text = inEitherCase(name);
    return text ? registries.split(text.includes('://') ? text : `http://${text}`, name) : null;
  };
  const entries = [...ALWAYS_DIRECT, ...(inEitherCase('NO_PROXY')?.split(/[\s,]+/) ?? [])];
  return {
    http: proxy('HTTP_PROXY'),
    https: proxy('HTTPS_PROXY'),
    bypass: entries.includes('*') ? 'all' : entries.flatMap(bypassPatterns),
  };
}
