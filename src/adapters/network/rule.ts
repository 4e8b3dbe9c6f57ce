import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import {
  authorityOf,
  type HostPattern,
  isPrivateAddress,
  isUsualPort,
  matchesHost,
  parseHostPattern,
  type Target,
  targetOf,
} from './hosts.js';
import type { InstallProxyOptions } from './options.js';

/** Each name costs a look-up and a line of the record, so a sandbox gets only so many. */
const MAX_NAMES = 500;

/** The message completes "It was not reached, because ...". Package managers retry a 502, and never a 403. */
export class Refusal extends Error {
  constructor(
    reason: string,
    readonly status: 403 | 502 = 403,
  ) {
    super(reason);
  }
}

/**
 * Gives the addresses at which a target may be reached, or throws a `Refusal`. Behind an upstream proxy the worker
 * may be unable to resolve public names; then there are none, and the name is left to that proxy.
 */
export type Rule = (target: Target, route: { isDirect: boolean }) => Promise<string[]>;

export async function resolveName(name: string): Promise<string[]> {
  return (await lookup(name, { all: true })).map(({ address }) => address);
}

function isListed(patterns: readonly HostPattern[], { host, port }: Target): boolean {
  return patterns.some((entry) => matchesHost(entry, host) && (entry.port ? entry.port === port : isUsualPort(port)));
}

const patternsOf = (hosts: readonly string[]) => hosts.flatMap((host) => parseHostPattern(host) ?? []);

function cachedResolver(resolve: typeof resolveName): typeof resolveName {
  const answers = new Map<string, Promise<string[]>>();
  return async (host) => {
    if (!answers.has(host) && answers.size >= MAX_NAMES)
      throw new Refusal(`the install asked for more than ${MAX_NAMES} hosts`);
    const answer = answers.get(host) ?? (isIP(host) ? Promise.resolve([host]) : resolve(host).catch(() => []));
    answers.set(host, answer);
    return answer;
  };
}

export function installRule(options: InstallProxyOptions, hosts: readonly string[] | null): Rule {
  const registries = [...options.mirrors.urls, ...options.credentials.map(({ url }) => url)];
  const ownRegistries = patternsOf(registries.flatMap((url) => targetOf(new URL(url)) ?? []).map(authorityOf));
  const mayBePrivate = [...options.privateHosts, ...ownRegistries];
  const listed = [...mayBePrivate, ...(options.installHosts ?? []), ...patternsOf(hosts ?? [])];
  const isOpen = hosts === null && options.installHosts === null;
  const resolve = cachedResolver(options.resolve ?? resolveName);

  const unlisted = () =>
    new Refusal(
      hosts === null
        ? 'it is not in PATCHPILOT_INSTALL_HOSTS'
        : "the base commit's install did not use it, and it is not in PATCHPILOT_INSTALL_HOSTS",
    );

  return async (target, { isDirect }) => {
    const { host, port } = target;
    // Before any look-up: a query for a name is itself a message to whoever serves that name.
    if (!isOpen && !isListed(listed, target)) throw unlisted();

    const addresses = await resolve(host);
    const isTrusted = (address: string) => [host, address].some((one) => isListed(mayBePrivate, { host: one, port }));
    if (addresses.length === 0 && (isDirect || !(host.includes('.') || isTrusted(host))))
      throw new Refusal('its name could not be resolved');
    if (addresses.some((address) => isPrivateAddress(address) && !isTrusted(address)))
      throw new Refusal('it has a private address, and is not in PATCHPILOT_PRIVATE_HOSTS');

    const isPortAllowed =
      isUsualPort(port) || isListed(listed, target) || (addresses.length > 0 && addresses.every(isTrusted));
    if (!isPortAllowed) throw new Refusal('a port other than 80 and 443 has to be listed in PATCHPILOT_INSTALL_HOSTS');
    return addresses;
  };
}
