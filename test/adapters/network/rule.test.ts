import { describe, expect, it } from '@jest/globals';
import { parseAuthority, type Target } from '../../../src/adapters/network/hosts.js';
import { installRule } from '../../../src/adapters/network/rule.js';
import type { Environment } from '../../../src/runtime/settings/environment.js';
import { readNetworkSettings } from '../../../src/runtime/settings/network-settings.js';

const ADDRESSES: Record<string, string[]> = {
  'inside.test': ['10.1.2.3'],
  'mixed.test': ['203.0.113.7', '10.1.2.3'],
  'unknown.test': [],
  intranet: [],
};

/** The rule alone: it has no sockets, and its resolver is a table. */
function ruleFor(env: Environment = {}, hosts: string[] | null = null, isDirect = true) {
  const asked: string[] = [];
  const resolve = async (name: string) => {
    asked.push(name);
    return ADDRESSES[name] ?? ['203.0.113.7'];
  };
  const rule = installRule({ ...readNetworkSettings(env), resolve }, hosts);
  const decide = (authority: string) =>
    rule(parseAuthority(authority) as Target, { isDirect }).then(
      () => 'allowed',
      ({ message }: Error) => message,
    );
  return { decide, asked };
}

describe('what an install may reach', () => {
  it.each([
    ...['127.0.0.1', '10.0.0.1', '172.31.255.255', '192.168.0.1', '169.254.1.1', '100.64.0.1', '0.0.0.0', '224.0.0.1'],
    ...['255.255.255.255', '[::1]', '[::]', '[fe80::1]', '[fd00::1]', '[ff02::1]', '[::ffff:10.0.0.1]', '[::10.0.0.1]'],
    ...['[64:ff9b::a00:1]', '[64:ff9b:1::1]', '[2002:a00:1::]', '2130706433', '0x7f.1', '0177.0.0.1', '127.1', '0'],
    ...['127.0.0.1.', 'inside.test', 'INSIDE.test.', 'mixed.test'],
  ])('is not the private %s', async (host) => {
    expect(await ruleFor().decide(`${host}:443`)).toMatch(/private address.*PATCHPILOT_PRIVATE_HOSTS/);
  });

  it.each(['a.test', '203.0.113.7', '198.18.0.1', '[2001:db8::1]', '[::ffff:203.0.113.7]', '[64:ff9b::cb00:7107]'])(
    'is the public %s',
    async (host) => {
      expect(await ruleFor().decide(`${host}:443`)).toBe('allowed');
    },
  );

  const only = (hosts: string) => ({ PATCHPILOT_INSTALL_HOSTS: hosts });
  const inside = (hosts: string) => ({ PATCHPILOT_PRIVATE_HOSTS: hosts });
  const mirror = { PIP_INDEX_URL: 'http://inside.test:3141/simple' };
  it.each<[Environment, string[] | null, string, string]>([
    [{}, null, 'a.test:22', 'a port other than 80 and 443'],
    [{}, null, 'unknown.test:443', 'could not be resolved'],
    [only('a.test'), null, 'A.test.:80', 'allowed'],
    [only('a.test'), null, 'b.a.test:443', 'not in PATCHPILOT_INSTALL_HOSTS'],
    [only('a.test'), null, 'a.test:8443', 'not in PATCHPILOT_INSTALL_HOSTS'],
    [only('a.test:8443'), null, 'a.test:8443', 'allowed'],
    [only('a.test:8443'), null, 'a.test:443', 'not in PATCHPILOT_INSTALL_HOSTS'],
    [only('*.a.test'), null, 'c.b.a.test:443', 'allowed'],
    [only('*.a.test'), null, 'nota.test:443', 'not in PATCHPILOT_INSTALL_HOSTS'],
    [only('inside.test'), null, 'inside.test:443', 'private address'],
    [inside('inside.test'), null, 'inside.test:443', 'allowed'],
    [inside('inside.test'), null, '10.1.2.3:443', 'private address'],
    [inside('10.0.0.0/8'), null, 'mixed.test:443', 'allowed'],
    [inside('10.0.0.0/8'), null, 'inside.test:5432', 'private address'],
    [inside('10.0.0.0/8:8081'), null, 'inside.test:8081', 'allowed'],
    [inside('10.0.0.0/8:8081'), null, 'mixed.test:8081', 'a port other than'],
    [inside('fd00::/8, [::1]:81'), [], '[::1]:81', 'allowed'],
    [{}, ['a.test'], 'a.test:443', 'allowed'],
    [{}, ['a.test'], 'b.test:443', "the base commit's install did not use it"],
    [{}, ['inside.test'], 'inside.test:443', 'private address'],
    [only('b.test'), ['a.test'], 'b.test:443', 'allowed'],
    [mirror, [], 'inside.test:3141', 'allowed'],
    [mirror, null, 'inside.test:80', 'private address'],
    [{ PATCHPILOT_REGISTRY_TOKENS: 'https://inside.test/npm=t' }, [], 'inside.test:443', 'allowed'],
  ])('with %j and the list %j, of %s: %s', async (env, hosts, authority, outcome) => {
    expect(await ruleFor(env, hosts).decide(authority)).toContain(outcome);
  });

  it('is decided without looking up a name that is not listed', async () => {
    const { decide, asked } = ruleFor({}, ['a.test']);
    for (const authority of ['secret.b.test:443', 'a.test:443', 'a.test:80']) await decide(authority);
    expect(asked).toEqual(['a.test']);
  });

  it('is a limited number of hosts', async () => {
    const { decide } = ruleFor();
    for (let index = 0; index < 500; index++) await decide(`h${index}.test:443`);
    expect([await decide('more.test:443'), await decide('h0.test:443')]).toEqual([
      expect.stringContaining('more than 500 hosts'),
      'allowed',
    ]);
  });

  it.each([
    ['unknown.test:443', 'allowed'],
    ['unknown.test:22', 'a port other than'],
    ['intranet:443', 'could not be resolved'],
    ['inside.test:443', 'private address'],
  ])('behind an upstream proxy, of %s: %s', async (authority, outcome) => {
    expect(await ruleFor({}, null, false).decide(authority)).toContain(outcome);
  });
});
