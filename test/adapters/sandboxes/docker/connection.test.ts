import { expect, it } from '@jest/globals';
import { connectionOptions } from '../../../../src/adapters/sandboxes/docker/connection.js';
import { folderOf } from '../../../support/trees.js';

it.each([
  ['unix:///run/user/7/docker.sock', { socketPath: '/run/user/7/docker.sock', host: undefined }],
  ['npipe:////./pipe/engine', { socketPath: '//./pipe/engine' }],
  ['tcp://localhost:1234', { protocol: 'http', host: 'localhost', port: '1234', socketPath: undefined }],
  ['localhost', { protocol: 'http', host: 'localhost', port: 2375 }],
  ['ssh://me@localhost', { protocol: 'ssh', host: 'localhost', port: 22, username: 'me' }],
])('reads the address %s', (DOCKER_HOST, expected) => {
  expect(connectionOptions({ DOCKER_HOST })).toMatchObject(expected);
});

it("prefers Docker Desktop's socket where there is one", async () => {
  const HOME = await folderOf({ '.docker/run/docker.sock': '' });
  expect(connectionOptions({ HOME }).socketPath).toBe(`${HOME}/.docker/run/docker.sock`);
});

it('reads the certificates for TLS', async () => {
  const DOCKER_CERT_PATH = await folderOf({ 'ca.pem': 'A', 'cert.pem': 'B', 'key.pem': 'C' });
  const options = connectionOptions({ DOCKER_HOST: 'tcp://localhost', DOCKER_TLS_VERIFY: '1', DOCKER_CERT_PATH });
  expect(options).toMatchObject({ protocol: 'https', port: 2376 });
  expect(`${options.ca}${options.cert}${options.key}`).toBe('ABC');
});

it('refuses an address of another kind', () => {
  expect(() => connectionOptions({ DOCKER_HOST: 'ftp://localhost' })).toThrow('DOCKER_HOST');
});
