import { definedOnly, inConfigHome, parseIni, textOf, type Variables } from './config.js';
import type { Registries } from './registries.js';

const PASSED_ON = ['GOPRIVATE', 'GONOPROXY', 'GONOSUMDB', 'GOINSECURE'];

/** Go never uses a proxy for loopback, but does not know it with a final dot. */
const throughProxy = (url: string) => url.replace(/^http:\/\/(localhost|127[\d.]+)(?=[:/])/, '$&.');

export function goMirrors(env: Variables, registries: Registries): Record<string, string> {
  const settings = { ...parseIni(textOf(env.GOENV ?? inConfigHome(env, 'go/env'))), ...env };
  const mirror = (entry: string, source: string) => {
    const url = registries.mirror(entry.includes('://') ? entry : `https://${entry}`, source);
    return url ? throughProxy(url.replace(/\/$/, '')) : '';
  };
  const proxies = settings.GOPROXY?.replace(/([^,|\s]+)([,|\s]*)/g, (whole, entry, separator) => {
    if (entry === 'direct' || entry === 'off') return whole;
    const url = mirror(entry, 'GOPROXY');
    return url && `${url}${separator}`;
  });
  return definedOnly({
    ...Object.fromEntries(PASSED_ON.map((name) => [name, settings[name]])),
    GOPROXY: proxies,
    GOSUMDB: settings.GOSUMDB?.replace(/(?<= )\S+$/, (url) => mirror(url, 'GOSUMDB')),
  });
}
