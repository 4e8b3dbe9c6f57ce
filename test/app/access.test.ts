import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import type { RegistrationForm, Session } from '../../src/app/contract/session.js';
import { ROUTES } from '../../src/app/routes/index.js';
import { whileOwning } from '../../src/runtime/runs/trace.js';
import { readAppSettings } from '../../src/runtime/settings/app-settings.js';
import { loadEnvironment } from '../../src/runtime/settings/environment.js';
import { whenFileEnds } from '../support/cleanup.js';
import { type GitHub, startGitHub } from '../support/github/index.js';
import { folderOf } from '../support/trees.js';
import { SAMPLE, startWorkspace, type TestWorkspace, writeTrace } from '../support/workspace.js';
import { type Client, clientOf, DESCRIPTION, framesIn, operatorOf } from './client.js';

let server: TestWorkspace;
let github: GitHub;
beforeAll(async () => {
  github = await startGitHub();
  whenFileEnds(github.stop);
  const webFolder = await folderOf({ 'index.html': '<title>Page</title>', 'assets/a.js': '1', 'private.js': '2' });
  const env = {
    PATCHPILOT_WEB_TOKEN: 'a-short-token',
    PATCHPILOT_WEB_HOSTS: 'https://Pilot.example/',
    PATCHPILOT_BEHIND_PROXY: 'true',
    PATCHPILOT_SANDBOX: 'docker',
    DOCKER_HOST: `unix://${webFolder}/docker.sock`,
    GITHUB_API_URL: github.url,
  };
  server = await startWorkspace({ webFolder, env });
  whenFileEnds(server.stop);
});

async function signedIn(token = server.token) {
  const browser = clientOf(server.url);
  const reply = await browser.ask('POST /api/session', { token });
  return { ...browser, reply };
}

describe('a stranger', () => {
  it('gets the probes, the webhook and an empty page, and 401 from every other route', async () => {
    const open = [];
    for (const { method, path } of ROUTES) {
      const route = `${method} ${path.replace(/\{\w+\}/g, 'a.js')}`;
      const { status } = await clientOf(server.url).ask(route, method === 'POST' ? { token: 'no' } : undefined);
      if (status !== 401) open.push(`${route} ${status}`);
    }

    expect(open).toEqual([
      'GET /healthz 200',
      'GET /readyz 200',
      'POST /api/github/webhooks 503',
      'POST / 503',
      ...['/', '/runs/a.js', '/new', '/sign-in', '/setup'].map((path) => `GET ${path} 200`),
      'GET /probot 302',
      'GET /assets/a.js 200',
    ]);
  });

  it.each(['/assets/../private.js', '/assets/..%2Fprivate.js', '/assets/..', '/private.js', '/api/github/webhooks'])(
    'gets no %s',
    async (path) => {
      expect((await clientOf(server.url).ask(`GET ${path}`)).status).toBe(404);
    },
  );

  it('gets the page, which says so, at a mistyped address', async () => {
    const reply = await clientOf(server.url).ask('GET /rnus', undefined, { accept: 'text/html,*/*' });
    expect(reply).toMatchObject({ status: 404, text: '<title>Page</title>' });
  });

  it('gets a strict policy with every answer', async () => {
    for (const path of ['/', '/api/runs', '/nothing']) {
      const { headers } = await clientOf(server.url).ask(`GET ${path}`);
      expect(headers['content-security-policy']).toMatch(
        /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'$/,
      );
      expect(headers).toMatchObject({ 'x-content-type-options': 'nosniff', 'cache-control': 'no-store' });
    }
  });

  it('is slowed after twenty guesses, while a stale token and other addresses are not', async () => {
    const from = async (address: string, token: string) =>
      (await clientOf(server.url).ask('POST /api/session', { token }, { 'x-forwarded-for': `::1, ${address}` })).status;
    for (let guess = 0; guess < 20; guess++) {
      expect([await from('192.0.2.1', `guess-${guess}`), await from('192.0.2.2', 'stale')]).toEqual([401, 401]);
    }

    expect([await from('192.0.2.1', server.token), await from('192.0.2.2', server.token)]).toEqual([429, 204]);
  });
});

describe('a sign-in', () => {
  it('is a cookie that scripts cannot read and that is not the token, and ends for good at sign-out', async () => {
    const browser = await signedIn();
    const cookie = browser.cookie();
    expect(browser.reply.headers['set-cookie']).toEqual([expect.stringMatching(/; HttpOnly; SameSite=Strict$/)]);
    expect(cookie).not.toContain(server.token);
    expect((await browser.ask('GET /metrics')).status).toBe(200);
    const trace = join(await writeTrace(server.folder, 'live', SAMPLE.slice(0, 2)), '..');

    const stream = await whileOwning(trace, async () => {
      const response = await browser.send('GET /api/runs/live/events');
      await browser.ask('DELETE /api/session');
      return text(response);
    });

    expect(framesIn(stream)).toEqual(['status running', 'entry 1', 'entry 2']);
    expect((await clientOf(server.url, { cookie }).ask('GET /api/runs')).status).toBe(401);
  });

  it('is kept to HTTPS where the page came that way', async () => {
    const proxied = clientOf(server.url, { origin: 'https://pilot.example' });
    const { headers } = await proxied.ask('POST /api/session', { token: server.token });
    expect(headers['set-cookie']).toEqual([expect.stringMatching(/; Secure$/)]);
  });

  it.each<[Record<string, string>, number]>([
    [{ origin: 'https://other.example' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'same-site' }, 403],
    [{ host: 'rebound.example', origin: 'http://rebound.example' }, 403],
    [{ host: 'localhost.rebound.example' }, 403],
    [{ host: 'pilot.example', origin: 'https://pilot.example' }, 200],
    [{ host: '[::1]:3000', 'sec-fetch-site': 'same-origin' }, 200],
  ])('with %j gets %i', async (headers, status) => {
    expect((await (await signedIn()).ask('POST /api/queue/resume', {}, headers)).status).toBe(status);
  });

  it('is not needed by the token or a probe, under whatever name a proxy passes them on', async () => {
    const host = { host: 'proxy.example' };
    expect((await operatorOf(server).ask('GET /metrics', undefined, host)).status).toBe(200);
    expect((await clientOf(server.url, host).ask('GET /readyz')).status).toBe(200);
    expect((await clientOf(server.url, host).ask('GET /')).status).toBe(403);
  });
});

describe('the operator', () => {
  it.each<[string, unknown, Record<string, string>, number, string]>([
    ['half of some JSON', Buffer.from('{"apiKey": "canary'), {}, 400, 'not JSON'],
    ['an unknown kind', { kind: 'wish' }, {}, 400, 'kind'],
    ['a field too many', { kind: 'example', example: 'a', sandbox: 'local' }, {}, 400, 'sandbox'],
    ['too much', Buffer.alloc(2 ** 20 + 1), { connection: 'keep-alive' }, 413, '1024 KB'],
    ['too much, unannounced', Buffer.alloc(2 ** 20 + 1), { 'transfer-encoding': 'chunked' }, 413, '1024 KB'],
  ])('is told what is wrong with %s', async (_, body, headers, status, words) => {
    const reply = await operatorOf(server).ask('POST /api/runs', body, headers);
    expect([reply.status, reply.json.error.message]).toEqual([status, expect.stringContaining(words)]);
    expect(reply.text).not.toContain('canary');
  });

  it('is told that Docker is missing, on the page and when asking for a run', async () => {
    const { json: session } = await operatorOf(server).ask<Session>('GET /api/session');
    const refused = await operatorOf(server).ask('POST /api/runs', { kind: 'example', example: 'free-shipping' });

    expect(session).toMatchObject({
      role: 'operator',
      hasApp: false,
      sandbox: null,
      exampleSandbox: null,
      sandboxProblem: refused.json.error,
    });
    expect([refused.status, refused.json.error.message]).toEqual([503, expect.stringContaining('Docker')]);
  });

  it('gets the description that the repository holds (`npm run schema` writes it), with every route', async () => {
    expect((await operatorOf(server).ask('GET /api/openapi.json')).json).toEqual(DESCRIPTION);
    expect(ROUTES.filter(({ method, path }) => !DESCRIPTION.paths[path]?.[method.toLowerCase()])).toEqual([]);
  });

  it("registers app.yml's manifest, and the next start reads the credentials", async () => {
    const { ask } = await signedIn();
    const app = { id: 7, name: 'Pilot', pem: github.app.privateKey, webhook_secret: 'a secret #with a hash' };
    const body = { ...app, html_url: `${github.webUrl}/github-apps/pilot` };
    github.fail({ path: /^\/app-manifests\/abc\/conversions$/, status: 201, body });

    const asked = { publicUrl: 'https://pilot.example/', organization: 'acme' };
    const { json: form } = await ask<RegistrationForm>('POST /api/app/manifest', asked);
    const state = new URL(form.action).searchParams.get('state');
    const foreign = await ask('POST /api/app', { code: 'abc', state: 'another' });
    const registered = await ask('POST /api/app', { code: 'abc', state });

    expect(form.action).toBe(`${github.webUrl}/organizations/acme/settings/apps/new?state=${state}`);
    expect(JSON.parse(form.manifest)).toEqual({
      ...parse(await readFile(new URL('../../app.yml', import.meta.url), 'utf8')),
      url: `${github.webUrl}/acme`,
      hook_attributes: { url: 'https://pilot.example/api/github/webhooks' },
      redirect_url: `${server.url}/setup`,
    });
    expect([foreign.status, registered.status]).toEqual([400, 201]);
    expect(registered.text + server.log.join('')).not.toMatch(/PRIVATE KEY|a secret/);
    expect((await stat(join(server.folder, '.env'))).mode & 0o777).toBe(0o600);
    const env = await loadEnvironment({}, server.folder, () => {});
    expect(readAppSettings(env, server.folder)).toMatchObject({ appId: 7, webhookSecret: app.webhook_secret });
  });
});

describe('a start with a long token and no sandbox chosen', () => {
  const token = 'a-token-that-is-too-long-to-be-guessed';
  let earlier: Client;
  beforeAll(async () => {
    earlier = await signedIn();
    await server.restart({ PATCHPILOT_WEB_TOKEN: token, PATCHPILOT_SANDBOX: undefined });
  });

  it('ends every sign-in, and locks nobody out', async () => {
    expect((await earlier.ask('GET /api/runs')).status).toBe(401);
    for (let guess = 0; guess < 20; guess++) await signedIn(`guess-${guess}`);
    expect([(await signedIn('more')).reply.status, (await signedIn(token)).reply.status]).toEqual([429, 204]);
  });

  it('runs an example on this machine while Docker is missing, and nothing else', async () => {
    const api = operatorOf({ ...server, token });
    const id = await api.act('/api/runs', { kind: 'example', example: 'free-shipping' });
    const { sandbox } = await api.ended(await api.act(`/api/runs/${id}/stop`));

    const own = await api.ask('POST /api/runs', { kind: 'issue', repository: '.', issue: 'Wrong' });
    const retried = await api.ask(`POST /api/runs/${id}/retry`, { hint: 'A hint may quote code.' });
    expect([sandbox, own.status, retried.status]).toEqual(['local', 503, 503]);
    expect((await api.ask('GET /api/session')).json).toMatchObject({ sandbox: null, exampleSandbox: 'local' });
  });
});
