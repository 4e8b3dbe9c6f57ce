import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** `host` has one spelling: a name in lower case with no final dot, or an address with no brackets. */
export interface Target {
  host: string;
  port: number;
}

/** Without a port, it is for the reader to say which ports are meant. */
export type HostPattern = { port: number | null } & (
  | { kind: 'name'; name: string }
  | { kind: 'suffix'; suffix: string }
  | { kind: 'range'; cidr: string }
);

const NAME = /^(?=.{1,253}$)[\w-]+(\.[\w-]+)*$/;

const PRIVATE_RANGES = [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12'],
  ...['192.0.0.0/24', '192.168.0.0/16', '224.0.0.0/3'],
  // Azure's agent channel, which is public in form only.
  '168.63.129.16/32',
  // Teredo, and whatever is outside IPv6's global unicast.
  ...['2001::/32', '::/3', '4000::/2', '8000::/1'],
];

/** IPv6 ranges that carry an IPv4 address, and the byte at which it starts: mapped, NAT64 and 6to4. */
const CARRIERS = { '::ffff:0:0/96': 12, '64:ff9b::/96': 12, '2002::/16': 2 };

type Address = ipaddr.IPv4 | ipaddr.IPv6;

function isInRange(address: Address, cidr: string): boolean {
  const [start, bits] = ipaddr.parseCIDR(cidr);
  return address.kind() === start.kind() && address.match(start, bits);
}

function destinationOf(text: string): Address {
  const address = ipaddr.parse(text);
  const start = Object.entries(CARRIERS).find(([cidr]) => isInRange(address, cidr))?.[1];
  return start === undefined ? address : ipaddr.fromByteArray(address.toByteArray().slice(start, start + 4));
}

/** Documentation and benchmark ranges are not private: caches and VPNs answer for public names from them. */
export function isPrivateAddress(text: string): boolean {
  const address = destinationOf(text);
  return PRIVATE_RANGES.some((cidr) => isInRange(address, cidr));
}

export const isUsualPort = (port: number) => port === 80 || port === 443;

const bracketed = (host: string) => (host.includes(':') ? `[${host}]` : host);

export const authorityOf = ({ host, port }: Target) => `${bracketed(host)}:${port}`;

/** As `Traffic` names a host. */
export const labelOf = (target: Target) => (isUsualPort(target.port) ? bracketed(target.host) : authorityOf(target));

/** The URL parser turns octal, hexadecimal and short forms of an address into the plain one. */
function canonicalHost(text: string): string | null {
  if (/[\s/\\?#@]/.test(text)) return null;
  const host = URL.parse(`http://${bracketed(text)}`)?.hostname.replace(/^\[|[\].]$/g, '') ?? '';
  return isIP(host) || NAME.test(host) ? host : null;
}

function splitPort(text: string): { rest: string; port: number | null } | null {
  const [, rest = text, digits] = /^\[(.+)\](?::(\d+))?$/.exec(text) ?? /^([^:]+|.+\/\d+):(\d+)$/.exec(text) ?? [];
  const port = digits === undefined ? null : Number(digits);
  return port === null || (port >= 1 && port <= 65_535) ? { rest, port } : null;
}

/** Reads `host:port`, as CONNECT gives it. */
export function parseAuthority(text: string): Target | null {
  const parts = splitPort(text);
  const host = parts && canonicalHost(parts.rest);
  return host && parts.port ? { host, port: parts.port } : null;
}

export function targetOf({ hostname, port, protocol }: URL): Target | null {
  return parseAuthority(`${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`);
}

/** Reads a name, `*.suffix`, an address or a CIDR range, each with an optional port. */
export function parseHostPattern(text: string): HostPattern | null {
  const parts = splitPort(text);
  if (!parts) return null;
  const { rest, port } = parts;
  if (rest.includes('/')) return ipaddr.isValidCIDR(rest) ? { kind: 'range', cidr: rest, port } : null;
  const host = canonicalHost(rest.replace(/^\*\./, ''));
  if (!host) return null;
  if (rest.startsWith('*.')) return isIP(host) ? null : { kind: 'suffix', suffix: `.${host}`, port };
  if (!isIP(host)) return { kind: 'name', name: host, port };
  return { kind: 'range', cidr: `${host}/${isIP(host) === 4 ? 32 : 128}`, port };
}

/** Leaves the port aside. */
export function matchesHost(pattern: HostPattern, host: string): boolean {
  if (pattern.kind === 'name') return host === pattern.name;
  if (pattern.kind === 'suffix') return host.endsWith(pattern.suffix);
  return isIP(host) !== 0 && [ipaddr.parse(host), destinationOf(host)].some((form) => isInRange(form, pattern.cidr));
}
