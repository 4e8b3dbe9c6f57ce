import type { Docs } from '../core/ports/docs.js';

/** Only where the vendor alone publishes: no forum, no customer's subdomain, and nothing of github.com. */
const BUILT_IN: Readonly<Record<string, readonly string[]>> = {
  stripe: ['docs.stripe.com', 'stripe.com/docs'],
  github: ['docs.github.com', 'developer.github.com', 'github.blog/changelog'],
  slack: ['docs.slack.dev', 'api.slack.com'],
  shopify: ['shopify.dev', 'changelog.shopify.com'],
};

export const BUILT_IN_VENDORS = Object.keys(BUILT_IN);

export function officialSites(vendor: string, added: Docs['sites']): URL[] {
  const builtIn = Object.entries(BUILT_IN).flatMap(([name, sites]) =>
    sites.map((site) => ({ vendor: name, site: `https://${site}` })),
  );
  return [...builtIn, ...added]
    .filter((entry) => entry.vendor.toLowerCase() === vendor.toLowerCase())
    .map(({ site }) => new URL(site));
}

/** The URL parser has already put a host in lower case and in ASCII, where a look-alike letter shows as `xn--`. */
const hostOf = ({ hostname }: URL) => hostname.replace(/\.$/, '');
const folderOf = ({ pathname }: URL) => pathname.replace(/\/?$/, '/');

function isOnSite(url: URL, site: URL): boolean {
  const host = hostOf(site);
  return (
    (url.protocol === 'https:' || url.protocol === site.protocol) &&
    url.port === site.port &&
    (host.startsWith('*.') ? hostOf(url).endsWith(host.slice(1)) : hostOf(url) === host) &&
    folderOf(url).startsWith(folderOf(site)) &&
    // A server may decode these and then climb out of the site's folder.
    (site.pathname === '/' || !/%2f|%5c|%25|\.\.;/i.test(url.pathname))
  );
}

export function isOfficial(url: URL, sites: readonly URL[]): boolean {
  return url.username === '' && url.password === '' && sites.some((site) => isOnSite(url, site));
}

/** The address at which to ask for a lead, or `null` if it is not the vendor's. Old links are moved to HTTPS. */
export function officialAddress(lead: string, sites: readonly URL[]): URL | null {
  const forms = [lead, lead.replace(/^http:/i, 'https:')].flatMap((form) => URL.parse(form) ?? []);
  const url = forms.find((form) => isOfficial(form, sites));
  return url ? Object.assign(url, { hash: '', hostname: hostOf(url) }) : null;
}

/** Narrows a search to the sites. */
export function siteFilter(sites: readonly URL[]): string {
  const names = sites.map((site) => `site:${hostOf(site).replace(/^\*\./, '')}${site.pathname.replace(/\/$/, '')}`);
  return `(${names.join(' OR ')})`;
}
