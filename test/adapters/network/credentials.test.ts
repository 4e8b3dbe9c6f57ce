import { connect } from 'node:tls';
import { describe, expect, it } from '@jest/globals';
import { createAuthority } from '../../../src/adapters/network/authority.js';
import { authorizationFor } from '../../../src/adapters/network/credentials.js';
import { readNetworkSettings } from '../../../src/runtime/settings/network-settings.js';
import { ask, bundleOf, passageFor, website } from './bench.js';

const authority = await createAuthority();

describe("a registry's token", () => {
  const { credentials } = readNetworkSettings({
    PATCHPILOT_REGISTRY_TOKENS: 'https://r.test/npm=outer==, https://r.test/npm/team/=me:pw',
  });

  it.each([
    ['GET', 'https://r.test/npm', 'Bearer outer=='],
    ['HEAD', 'https://r.test:443/npm/@scope%2fname', 'Bearer outer=='],
    ['GET', 'https://r.test/npm/team/a', 'Basic bWU6cHc='],
    ['PUT', 'https://r.test/npm/a', undefined],
    ['POST', 'https://r.test/npm/a', undefined],
    ['GET', 'http://r.test/npm/a', undefined],
    ['GET', 'https://r.test:8443/npm/a', undefined],
    ['GET', 'https://r.test.other.test/npm/a', undefined],
    ['GET', 'https://r.test/npm-admin', undefined],
    ['GET', 'https://r.test/npm/%2e%2e/admin', undefined],
    ['GET', 'https://r.test/npm/..%2fadmin', undefined],
    ['GET', 'https://r.test/npm/%252e%252e%255cadmin', undefined],
    ['GET', 'https://r.test/npm/..;/admin', undefined],
  ])('for %s %s is %s', (method, url, header) => {
    expect(authorizationFor(credentials, method, new URL(url))).toBe(header);
  });

  async function registryBehindProxy(isTrusted: boolean, certified = 'r.test') {
    const headers = { location: 'https://cdn.test/file', 'set-cookie': 'session=1' };
    const site = await website(
      (_, response) => response.writeHead(302, headers).end(),
      authority.contextFor(certified),
    );
    const bundle = isTrusted ? await bundleOf(authority.certificate) : undefined;
    const env = { PATCHPILOT_REGISTRY_TOKENS: 'https://r.test/npm=the-token', SSL_CERT_FILE: bundle };
    const proxy = await passageFor({ to: site.port, env });
    const { files } = proxy.clientSettings({ port: proxy.port, folder: '/p' });
    const ca = files.find(({ path }) => path.endsWith('.pem'))?.bytes;
    const secureTunnel = async (servername: string) =>
      connect({ socket: (await proxy.tunnel(`${servername}:443`)).socket, servername, ca });
    const get = async (path: string, more = {}) => {
      const socket = await secureTunnel('r.test');
      return ask({ path, createConnection: () => socket, ...more });
    };
    return { site, proxy, get, secureTunnel };
  }

  it('is added inside TLS, to reading alone, and wins the sandbox no session', async () => {
    const { site, proxy, get } = await registryBehindProxy(true);
    const headers = { host: 'other.test', authorization: 'Bearer unset', 'x-http-method-override': 'PUT' };
    const answer = await get('/npm/a', { headers });
    await get('/npm/a', { method: 'PUT' });
    expect((await get('https://other.test/npm/a')).status).toBe(400);

    expect(answer).toMatchObject({ status: 302, headers: { location: 'https://cdn.test/file' } });
    expect(answer.headers).not.toHaveProperty('set-cookie');
    expect(site.requests.map((request) => request.headers)).toEqual([
      { host: 'r.test', authorization: 'Bearer the-token', connection: 'keep-alive' },
      expect.not.objectContaining({ authorization: expect.anything() }),
    ]);
    expect(proxy.close()).toEqual({ reached: ['r.test'], refused: [] });
  });

  it("leaves other hosts' TLS alone", async () => {
    const { site, secureTunnel } = await registryBehindProxy(true, 'cdn.test');
    const socket = await secureTunnel('cdn.test');
    const answer = await ask({ path: '/npm/a', createConnection: () => socket, headers: { 'proxy-mark': 'kept' } });
    expect(answer.status).toBe(302);
    expect(site.requests[0]?.headers).toEqual({ host: expect.any(String), connection: 'close', 'proxy-mark': 'kept' });
  });

  it.each([
    ['an unknown authority', false, 'r.test', 'UNABLE_TO_VERIFY_LEAF_SIGNATURE'],
    ['another name', true, 'other.test', 'ERR_TLS_CERT_ALTNAME_INVALID'],
  ])('is not sent to a server whose certificate has %s', async (_, isTrusted, certified, code) => {
    const { site, proxy, get } = await registryBehindProxy(isTrusted, certified);
    expect((await get('/npm/a')).status).toBe(502);
    expect(site.requests).toEqual([]);
    expect(proxy.close().refused).toEqual([{ host: 'r.test', reason: expect.stringContaining(code) }]);
  });

  it('is added for a client that tunnels plain HTTP', async () => {
    const site = await website();
    const proxy = await passageFor({ to: site.port, env: { PATCHPILOT_REGISTRY_TOKENS: 'http://r.test:4873=t' } });
    const { socket } = await proxy.tunnel('r.test:4873');
    await ask({ path: '/a', createConnection: () => socket });
    expect(site.requests[0]?.headers.authorization).toBe('Bearer t');
  });
});
