import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { main } from '../../src/cli/main.js';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { appEnvironment } from '../support/app.js';
import { type GitHub, startGitHub } from '../support/github/index.js';
import { newHome } from '../support/home.js';
import { folderOf } from '../support/trees.js';

let github: GitHub;
beforeAll(async () => {
  github = await startGitHub();
});
afterAll(() => github.stop());

async function occupyPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { port: String((server.address() as AddressInfo).port), free: () => once(server.close(), 'close') };
}

/** Serves until it says that it listens, if it gets that far. */
async function serve(settings: Environment, ...flags: string[]) {
  const cwd = await folderOf({});
  const env = { ...appEnvironment(github, join(cwd, 'home')), PATCHPILOT_SANDBOX: 'local', ...settings };
  const interruption = new AbortController();
  let output = '';
  const write = (text: string) => {
    output += text;
    if (text.includes('is listening')) interruption.abort();
  };
  const streams = { stdin: Readable.from([]), stdout: { write }, stderr: { write } };
  return { status: await main(['serve', ...flags], { env, cwd, ...streams, signal: interruption.signal }), output };
}

describe('with an App registered', () => {
  const otherKind = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();

  it.each<[string, Environment, RegExp]>([
    ['no webhook secret', { WEBHOOK_SECRET: undefined }, /WEBHOOK_SECRET is not set.*openssl rand/s],
    ['a blank webhook secret', { WEBHOOK_SECRET: ' ' }, /WEBHOOK_SECRET is not set/],
    ["Probot's default secret", { WEBHOOK_SECRET: 'development' }, /well-known/],
    ['no key', { PRIVATE_KEY: undefined }, /PRIVATE_KEY is not.*Generate a key/s],
    ['a damaged key', { PRIVATE_KEY: 'CANARY' }, /PRIVATE_KEY cannot be read/],
    ['a key that is not RSA', { PRIVATE_KEY: otherKind }, /PRIVATE_KEY cannot be read/],
    ['a missing key file', { PRIVATE_KEY: undefined, PRIVATE_KEY_PATH: 'gone.pem' }, /PRIVATE_KEY_PATH cannot/],
    ['an id that is no number', { APP_ID: 'my-app' }, /APP_ID is "my-app"/],
    ['an API address that is none', { GITHUB_API_URL: 'api' }, /GITHUB_API_URL/],
  ])('refuses to start with %s, and says what to do', async (_, settings, words) => {
    const { status, output } = await serve(settings);

    expect(output).toMatch(words);
    expect(output).not.toContain('CANARY');
    expect(status).toBe(2);
  });

  it('refuses to start if Docker does not answer, and falls back to nothing', async () => {
    const DOCKER_HOST = `unix://${await folderOf({})}/docker.sock`;

    const { status, output } = await serve({ PATCHPILOT_SANDBOX: undefined, DOCKER_HOST });

    expect(output).toMatch(/^patchpilot: .*Docker/);
    expect(status).toBe(2);
  });

  it('names PORT if it is taken, and starts once it is free, warning of what it lacks', async () => {
    const { port, free } = await occupyPort();
    const settings = { PORT: port, PATCHPILOT_HOME: await newHome() };
    const refused = await serve(settings).finally(free);
    const started = await serve(settings);

    expect(refused).toEqual({ status: 2, output: expect.stringContaining('Set PORT or HOST') });
    expect(started).toEqual({ status: 0, output: expect.stringMatching(/Warning: .*No model key.*is listening/s) });
  });
});

describe('with no App registered', () => {
  it('starts on loopback though Docker does not answer, and prints the token outside its log', async () => {
    const home = await newHome();
    const DOCKER_HOST = `unix://${home}/docker.sock`;
    const settings = { APP_ID: undefined, HOST: undefined, PATCHPILOT_SANDBOX: undefined, DOCKER_HOST };

    const { status, output } = await serve({ ...settings, PATCHPILOT_HOME: home }, '--public-demo');

    const token = (await readFile(join(home, 'web-token'), 'utf8')).trim();
    expect(output.split('\n').filter((line) => line.includes(token))).toEqual([
      expect.stringMatching(/^Open the workspace: http:\/\/localhost:\d+\/#token=/),
    ]);
    expect([status, output]).toEqual([0, expect.stringContaining('The public demo runs no code')]);
  });

  it.each<[Environment, string[], RegExp]>([
    [{}, ['--traces', 'nowhere'], /nowhere cannot be read.*--traces/s],
    [{ PATCHPILOT_WEB_HOSTS: '*.example.com' }, [], /not a host name/],
    [{ PATCHPILOT_DEMO_BASE_URLS: 'ollama=http://127.0.0.1:1' }, ['--public-demo'], /Entry 1 of PATCHPILOT_DEMO/],
  ])('refuses to start with %j and %j', async (settings, flags, words) => {
    expect(await serve({ APP_ID: undefined, ...settings }, ...flags)).toEqual({
      status: 2,
      output: expect.stringMatching(words),
    });
  });
});
