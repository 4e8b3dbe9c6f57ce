import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { execa } from 'execa';
import { parse } from 'yaml';
import { main } from '../../src/cli/main.js';
import { readAppSettings } from '../../src/runtime/app-settings.js';
import { type Environment, loadEnvironment } from '../../src/runtime/environment.js';
import { appEnvironment } from '../support/app.js';
import { type GitHub, startGitHub } from '../support/github/index.js';
import { newHome } from '../support/home.js';
import { folderOf } from '../support/trees.js';

const inRepository = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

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

describe('with an App registered', () => {
  /** Serves until it says that it listens, if it gets that far. */
  async function serve(settings: Environment) {
    const cwd = await folderOf({});
    const env = { ...appEnvironment(github, join(cwd, 'home')), PATCHPILOT_SANDBOX: 'local', ...settings };
    const interruption = new AbortController();
    let output = '';
    const write = (text: string) => {
      output += text;
      if (text.includes('is listening')) interruption.abort();
    };
    const streams = { stdin: Readable.from([]), stdout: { write }, stderr: { write } };
    return { status: await main(['serve'], { env, cwd, ...streams, signal: interruption.signal }), output };
  }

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
  /** Reports and refuses every connection, and every program but the compiler that loads the sources. */
  const WATCH = `
    const refuse = (what) => { process.stderr.write('REACHED OUT: ' + what + '\\n'); throw new Error(what); };
    const { Socket } = require('node:net'), { ChildProcess } = require('node:child_process');
    const { connect } = Socket.prototype, { spawn } = ChildProcess.prototype;
    Socket.prototype.connect = function (...args) {
      return args.flat()[0].path ? connect.apply(this, args) : refuse('a connection');
    };
    ChildProcess.prototype.spawn = function (options) {
      return /(esbuild|git)$/.test(options.file) ? spawn.call(this, options) : refuse(options.args.join(' '));
    };`;

  it("serves app.yml's manifest from any folder, connects nowhere, and saves what the next start reads", async () => {
    const cwd = await folderOf({ '.env': '# Mine\nPATCHPILOT_MAX_STEPS=7', 'watch.cjs': WATCH });
    const { port, free } = await occupyPort();
    await free();
    const loader = inRepository('node_modules/tsx/dist/loader.mjs');
    const server = execa('node', ['-r', './watch.cjs', '--import', loader, inRepository('src/cli/bin.ts'), 'serve'], {
      cwd,
      env: { PATH: process.env.PATH, HOST: '127.0.0.1', PORT: port, NODE_ENV: 'production' },
      extendEnv: false,
      reject: false,
    });
    const page = `http://127.0.0.1:${port}/probot`;
    const credentials = { appId: 7, pem: github.app.privateKey, webhook_secret: 'a secret #with a hash' };
    try {
      await Promise.race([once(server.stderr, 'data'), server]);
      const html = await (await fetch(page)).text();
      const manifest = JSON.parse(/name="manifest"[^>]*value='(.*)'/.exec(html)?.[1] ?? '{}');
      expect(manifest).toMatchObject(parse(await readFile(inRepository('app.yml'), 'utf8')));
      expect(manifest.hook_attributes.url).toBe(`http://127.0.0.1:${port}/`);
      const pasted = { ...credentials, appId: '7\rPATCHPILOT_SANDBOX=local' };
      for (const values of [pasted, credentials]) {
        await fetch(`${page}/import`, { method: 'POST', body: JSON.stringify(values) });
      }
    } finally {
      server.kill('SIGTERM');
    }

    expect(await server).toMatchObject({ exitCode: 0, stderr: expect.stringContaining(page) });
    expect((await server).stderr).not.toContain('REACHED OUT');
    const env = await loadEnvironment({}, cwd, () => {});
    expect(Object.keys(env)).toEqual(['PATCHPILOT_MAX_STEPS', 'APP_ID', 'PRIVATE_KEY', 'WEBHOOK_SECRET']);
    expect(readAppSettings(env, cwd)).toMatchObject({ appId: 7, webhookSecret: credentials.webhook_secret });
    expect((await stat(join(cwd, '.env'))).mode & 0o777).toBe(0o600);
  });
});
