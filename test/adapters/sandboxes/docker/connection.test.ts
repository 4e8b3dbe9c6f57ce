import { createHash } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { connectionOptions } from '../../../../src/adapters/sandboxes/docker/connection.js';
import { folderOf } from '../../../support/trees.js';

function optionsFor(env: NodeJS.ProcessEnv, platform: NodeJS.Platform = 'linux', sockets: string[] = []) {
  return connectionOptions(env, { platform, exists: (path) => sockets.includes(path) });
}

it.each([
  ['unix:///run/user/7/docker.sock', { socketPath: '/run/user/7/docker.sock', host: undefined }],
  ['npipe:////./pipe/engine', { socketPath: '//./pipe/engine' }],
  ['tcp://localhost:1234', { protocol: 'http', host: 'localhost', port: '1234', socketPath: undefined }],
  ['tcp://localhost:2376', { protocol: 'https', port: '2376' }],
  ['localhost', { protocol: 'http', host: 'localhost', port: 2375 }],
  ['ssh://me@localhost', { protocol: 'ssh', host: 'localhost', port: 22, username: 'me' }],
])('reads the address %s', (DOCKER_HOST, expected) => {
  expect(optionsFor({ DOCKER_HOST })).toMatchObject(expected);
});

it.each<[string, NodeJS.Platform, string[], string]>([
  ['Docker Desktop', 'darwin', ['/var/run/docker.sock', '/me/.docker/run/docker.sock'], '/me/.docker/run/docker.sock'],
  ['Colima', 'darwin', ['/me/.colima/default/docker.sock'], '/me/.colima/default/docker.sock'],
  ["the system's engine", 'linux', ['/run/7/docker.sock', '/var/run/docker.sock'], '/var/run/docker.sock'],
  ['a rootless engine', 'linux', ['/run/7/docker.sock'], '/run/7/docker.sock'],
  ['the pipe of Windows', 'win32', [], '//./pipe/docker_engine'],
])('finds %s when nothing is set', (_, platform, sockets, expected) => {
  expect(optionsFor({ HOME: '/me', XDG_RUNTIME_DIR: '/run/7' }, platform, sockets).socketPath).toBe(expected);
});

it('reads the certificates for TLS', async () => {
  const DOCKER_CERT_PATH = await folderOf({ 'ca.pem': 'A', 'cert.pem': 'B', 'key.pem': 'C' });
  const options = optionsFor({ DOCKER_HOST: 'tcp://localhost', DOCKER_TLS_VERIFY: '1', DOCKER_CERT_PATH });
  expect(options).toMatchObject({ protocol: 'https', port: 2376, agent: undefined });
  expect(`${options.ca}${options.cert}${options.key}`).toBe('ABC');
});

it('refuses an address of another kind', () => {
  expect(() => optionsFor({ DOCKER_HOST: 'ftp://localhost' })).toThrow('DOCKER_HOST');
});

describe('contexts', () => {
  const idOf = (name: string) => createHash('sha256').update(name).digest('hex');
  const context = (Name: string, Host: string, SkipTLSVerify = false) => ({
    [`.docker/contexts/meta/${idOf(Name)}/meta.json`]: JSON.stringify({
      Name,
      Endpoints: { docker: { Host, SkipTLSVerify } },
    }),
  });
  const homeWith = (config: string) =>
    folderOf({
      '.docker/config.json': config,
      ...context('desktop', 'npipe:////./pipe/dockerDesktopLinuxEngine'),
      ...context('colima', 'unix:///colima.sock'),
      ...context('remote', 'tcp://localhost:7'),
      ...context('unchecked', 'tcp://localhost:8', true),
      [`.docker/contexts/tls/${idOf('remote')}/docker/ca.pem`]: 'A',
    });

  it.each([
    [{}, { socketPath: '/colima.sock' }],
    [{ DOCKER_CONTEXT: 'desktop' }, { socketPath: '//./pipe/dockerDesktopLinuxEngine' }],
    [{ DOCKER_CONTEXT: 'default' }, { socketPath: '/var/run/docker.sock' }],
    [{ DOCKER_CONTEXT: 'desktop', DOCKER_HOST: 'unix:///own.sock' }, { socketPath: '/own.sock' }],
    [{ DOCKER_CONTEXT: 'remote' }, { protocol: 'https', port: '7', ca: Buffer.from('A'), agent: undefined }],
    [{ DOCKER_CONTEXT: 'unchecked' }, { protocol: 'https', agent: { options: { rejectUnauthorized: false } } }],
  ])('chooses as the docker command does, given %j', async (env, expected) => {
    const HOME = await homeWith('\ufeff{"currentContext": "colima"}\r\n');
    expect(optionsFor({ HOME, ...env })).toMatchObject(expected);
  });

  it("are found through DOCKER_CONFIG, and through Windows' name for the home", async () => {
    const home = await homeWith('{"currentContext": "colima"}');
    for (const env of [{ DOCKER_CONFIG: `${home}/.docker` }, { USERPROFILE: home }])
      expect(optionsFor(env).socketPath).toBe('/colima.sock');
  });

  it.each([
    ['{"currentContext": "gone"}', /^there is no Docker context named "gone"$/],
    ['{"auths": hunter2', /^\S+config\.json could not be understood$/],
  ])('never fall back to another engine, given %s', async (config, message) => {
    const HOME = await homeWith(config);
    expect(() => optionsFor({ HOME })).toThrow(message);
  });
});
