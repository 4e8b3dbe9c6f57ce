import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { describe, expect, it } from '@jest/globals';
import { installProxy } from '../../../src/adapters/network/proxy.js';
import type { Environment } from '../../../src/runtime/settings/environment.js';
import { readNetworkSettings } from '../../../src/runtime/settings/network-settings.js';
import { folderOf } from '../../support/trees.js';

const SECRET = 'hunter2-hunter2';
const BASIC = `Basic ${btoa(`me:${SECRET}`)}`;

/** What the worker keeps, and what it gives to a sandbox. */
async function settingsOf(variables: Environment, home: Record<string, string> = {}) {
  const settings = readNetworkSettings({ HOME: await folderOf(home), ...variables });
  const passage = await installProxy(settings).open(null);
  const { env, files } = passage.clientSettings({ port: 3000, folder: '/p' });
  passage.close();
  const contents = Object.fromEntries(files.map(({ path, bytes }) => [path, bytes.toString()]));
  const credentials = Object.fromEntries(settings.credentials.map(({ url, authorization }) => [url, authorization]));
  return { given: { ...env, ...contents }, credentials, secrets: settings.secrets };
}

describe('the network settings', () => {
  it.each<[string, Environment, Record<string, string>, Record<string, unknown>, Record<string, string>]>([
    [
      "npm's file",
      { TOKEN: SECRET },
      {
        '.npmrc': [
          'registry = "http://m.test/npm/"',
          '@acme:registry=https://s.test/',
          `//m.test/npm/:_auth=${btoa(`me:${SECRET}`)}`,
          `//s.test/:_authToken=$\{TOKEN}`,
          `//unset.test/:_authToken=$\{UNSET}`,
          '; //old.test/:_authToken=old',
        ].join('\r\n'),
      },
      {
        npmrc: 'registry=http://m.test/npm/\n@acme:registry=https://s.test/\n',
        COREPACK_NPM_REGISTRY: 'http://m.test/npm',
        YARN_NPM_REGISTRY_SERVER: 'http://m.test/npm',
        YARN_UNSAFE_HTTP_WHITELIST: 'm.test',
      },
      { 'http://m.test/npm/': BASIC, 'https://s.test/': `Bearer ${SECRET}` },
    ],
    [
      "npm's variable, over its file",
      { NPM_CONFIG_REGISTRY: `http://me:${SECRET}@m.test` },
      { '.npmrc': 'registry=http://file.test/' },
      { npmrc: 'registry=http://m.test/\n' },
      { 'http://m.test/': BASIC },
    ],
    [
      "pip's file",
      {},
      {
        '.config/pip/pip.conf': `[global]\nindex_url = http://me:${SECRET}@m.test/py/simple/\nextra-index-url =\n  https://a.test/\n  /a/folder\n`,
      },
      {
        PIP_INDEX_URL: 'http://m.test/py/simple/',
        UV_INDEX_URL: 'http://m.test/py/simple/',
        PIP_EXTRA_INDEX_URL: 'https://a.test/',
        PIP_TRUSTED_HOST: 'm.test',
      },
      { 'http://m.test/py/': BASIC },
    ],
    [
      "uv's file and variables",
      { UV_INDEX: 'ours=https://a.test/simple' },
      { '.config/uv/uv.toml': `[[index]]\nurl = "http://me:${SECRET}@m.test/simple"\ndefault = true` },
      { PIP_INDEX_URL: 'http://m.test/simple', UV_EXTRA_INDEX_URL: 'https://a.test/simple' },
      { 'http://m.test/': BASIC },
    ],
    [
      "Go's file and variables",
      { GOPROXY: `http://me:${SECRET}@localhost:3001|file:///modules,b.test,direct` },
      { '.config/go/env': 'GONOSUMDB=corp.test/*\nGOSUMDB=sums.test+key https://b.test/sums\n' },
      {
        GOPROXY: 'http://localhost.:3001|https://b.test,direct',
        GONOSUMDB: 'corp.test/*',
        GOSUMDB: 'sums.test+key https://b.test/sums',
      },
      { 'http://localhost:3001/': BASIC },
    ],
    [
      "Cargo's files",
      {},
      {
        '.cargo/config.toml':
          'source.crates-io.replace-with = "ours"\nregistries.ours.index = "sparse+http://m.test/c/index/"',
        '.cargo/credentials.toml': `registries.ours.token = "Bearer ${SECRET}"`,
      },
      {
        PATCHPILOT_CARGO_CONFIG: '/p/cargo.toml',
        'cargo.toml': expect.stringContaining('sparse+http://m.test/c/index/'),
      },
      { 'http://m.test/c/': `Bearer ${SECRET}` },
    ],
    [
      "Maven's file",
      { PASSWORD: SECRET },
      {
        '.m2/settings.xml': `<?xml version="1.0"?><settings>
          <mirrors><mirror><id>ours</id><mirrorOf>*,!x</mirrorOf><url>http://m.test/all</url></mirror></mirrors>
          <servers><server><id>ours</id><username>me</username><password>$\{env.PASSWORD}</password></server></servers>
        </settings>`,
      },
      { 'maven.xml': expect.stringContaining('<id>central</id><mirrorOf>*,!x</mirrorOf><url>http://m.test/all</url>') },
      { 'http://m.test/all': BASIC },
    ],
    [
      "Bundler's file",
      {},
      {
        '.bundle/config': `---\nBUNDLE_MIRROR__HTTPS://GEMS__TEST/: "http://m.test/"\nBUNDLE_M__TEST: "me:${SECRET}"\n`,
      },
      { BUNDLE_MIRROR__GEMS__TEST: 'http://m.test/' },
      { 'http://m.test/': BASIC },
    ],
  ])('take mirrors from %s, and keep the secrets back', async (_, variables, home, expected, expectedCredentials) => {
    const { given, credentials, secrets } = await settingsOf(variables, home);
    expect(given).toMatchObject(expected);
    expect(credentials).toEqual(expectedCredentials);
    expect(secrets).toContain(SECRET);
    expect(secrets.filter((secret) => JSON.stringify(given).includes(secret))).toEqual([]);
  });

  it("leave an image's own certificates alone, unless the operator has some", async () => {
    expect((await settingsOf({})).given).not.toHaveProperty('SSL_CERT_FILE');

    const folder = await folderOf({ pem: `${rootCertificates[0]}\n-----BEGIN PRIVATE KEY-----\nAAAA\n` });
    const { given } = await settingsOf({ REQUESTS_CA_BUNDLE: join(folder, 'pem') });
    expect(given).toMatchObject({ SSL_CERT_FILE: '/p/authorities.pem', NODE_EXTRA_CA_CERTS: '/p/authorities.pem' });
    expect(given['authorities.pem']).not.toContain('PRIVATE KEY');
  });

  it.each<[string, string]>([
    ['PATCHPILOT_INSTALL_HOSTS', 'https://a.test/'],
    ['PATCHPILOT_INSTALL_HOSTS', 'a.*.test'],
    ['PATCHPILOT_INSTALL_HOSTS', `me:${SECRET}@a.test`],
    ['PATCHPILOT_PRIVATE_HOSTS', '10.0.0.0/33'],
    ['PATCHPILOT_PRIVATE_HOSTS', 'a.test:0'],
    ['PATCHPILOT_REGISTRY_TOKENS', SECRET],
    ['PATCHPILOT_REGISTRY_TOKENS', `a.test=${SECRET}`],
    ['PATCHPILOT_REGISTRY_TOKENS', `https://a.test=${SECRET}…`],
  ])('refuse %s=%s, naming the setting and no secret', (name, value) => {
    const read = () => readNetworkSettings({ [name]: value });
    expect(read).toThrow(expect.objectContaining({ code: 'config_invalid', message: expect.stringContaining(name) }));
    expect(read).not.toThrow(SECRET);
  });

  it.each<[string, string]>([
    ['HTTPS_PROXY', `socks5://me:${SECRET}@a.test`],
    ['GOPROXY', `https://me:${SECRET}@a.test:port`],
    ['SSL_CERT_FILE', '/no/such/file'],
  ])("refuse another tool's %s=%s only when something is to be installed", async (name, value) => {
    const opening = installProxy(readNetworkSettings({ [name]: value })).open(null);
    await expect(opening).rejects.toMatchObject({ code: 'config_invalid', message: expect.stringContaining(name) });
    await expect(opening).rejects.not.toThrow(SECRET);
  });

  it('name a file that cannot be understood, without quoting it', async () => {
    const reading = settingsOf({}, { '.cargo/config.toml': `token = ${SECRET}` });
    await expect(reading).rejects.toThrow(/config\.toml could not be understood\.$/);
  });
});
