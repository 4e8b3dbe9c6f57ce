import { generateKeyPairSync, type KeyLike, sign } from 'node:crypto';
import { afterEach, describe, expect, it } from '@jest/globals';
import type { GitHub } from './index.js';
import { cleanUp, gitClient, startTrial, tempFolder } from './trial.js';

afterEach(cleanUp);

const NOW_S = 1_800_000_000;
const MINUTE_MS = 60_000;

function jwt({ app }: GitHub, claims: object = {}, { alg = 'RS256', key = app.privateKey as KeyLike } = {}): string {
  const parts = [{ alg }, { iss: app.id, iat: NOW_S - 30, exp: NOW_S + 570, ...claims }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}`;
}

async function start() {
  const trial = await startTrial({ now: () => NOW_S * 1000 });
  const mint = (scope: object = {}, installationId = trial.repo.installationId) =>
    trial.call(`POST /app/installations/${installationId}/access_tokens`, scope, jwt(trial.github));
  return { ...trial, mint };
}

describe("the App's JWT", () => {
  it.each([
    ['at the limits', { iat: NOW_S, exp: NOW_S + 600 }, 200, undefined],
    ['issued in the future', { iat: NOW_S + 1 }, 401, expect.stringContaining("'Issued at' claim")],
    ['expired', { exp: NOW_S }, 401, expect.stringContaining('must be a numeric value representing the future')],
    ['valid for too long', { exp: NOW_S + 601 }, 401, expect.stringContaining('too far in the future')],
    ['of another App', { iss: 1 }, 401, 'A JSON web token could not be decoded'],
  ])('is judged when %s', async (_, claims, status, message) => {
    const { github, call } = await start();
    const reply = await call('GET /app', undefined, jwt(github, claims));
    expect([reply.status, reply.body.message]).toEqual([status, message]);
  });

  it('must be RS256 under the key of the App, and is not interchangeable with a token', async () => {
    const { github, call, token } = await start();
    const key = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey;
    for (const wrong of [jwt(github, {}, { key }), jwt(github, {}, { alg: 'HS256' }), token, '']) {
      expect((await call('GET /app', undefined, wrong)).status).toBe(401);
    }
    expect((await call('GET', undefined, jwt(github))).status).toBe(401);
  });
});

describe('an installation token', () => {
  it('has the long form, lasts an hour, and can then be replaced', async () => {
    const { github, call, mint } = await start();
    const { token } = (await mint()).body;
    expect(token).toMatch(/^ghs_4242_[\w-]+\.[\w-]{300,}\.[\w-]+$/);
    expect(github.issuedTokens).toContain(token);

    github.advanceClock(59 * MINUTE_MS);
    expect((await call('GET', undefined, token)).status).toBe(200);
    github.advanceClock(MINUTE_MS);
    expect(await call('GET', undefined, token)).toMatchObject({ status: 401, body: { message: 'Bad credentials' } });
    expect((await call('GET', undefined, (await mint()).body.token)).status).toBe(200);
  });

  it('stops working once revoked', async () => {
    const { github, call, token } = await start();
    expect((await call('DELETE /installation/token')).status).toBe(204);
    expect((await call('GET')).status).toBe(401);
    expect(github.scopeOf(token)?.isRevoked).toBe(true);
  });

  it('sees only the repositories that it was narrowed to, and never those of another owner', async () => {
    const { github, repo, call, mint, token } = await start();
    await github.createRepository({ name: 'sibling' });
    await github.createRepository({ owner: 'rival', name: 'secret' });
    for (const scope of [{ repository_ids: [repo.id] }, { repositories: [repo.name] }]) {
      const narrow = (await mint(scope)).body.token;
      expect((await call('GET', undefined, narrow)).status).toBe(200);
      expect((await call('GET /repos/acme/sibling', undefined, narrow)).status).toBe(404);
    }
    expect((await call('GET /repos/acme/sibling', undefined, token)).status).toBe(200);
    expect((await call('GET /repos/rival/secret', undefined, token)).status).toBe(404);
  });

  it('does only what it was narrowed to', async () => {
    const { repo, call, mint } = await start();
    await repo.openIssue({ title: 'Bug' });
    const reader = (await mint({ permissions: { contents: 'read' } })).body.token;
    const refused = { status: 403, body: { message: 'Resource not accessible by integration' } };
    expect((await call('GET git/ref/heads/main', undefined, reader)).status).toBe(200);
    expect(await call('POST git/blobs', { content: 'x' }, reader)).toMatchObject(refused);
    for (const route of ['GET issues/1', 'GET pulls', 'GET commits/main/check-runs']) {
      expect(await call(route, undefined, reader)).toMatchObject(refused);
    }

    const commenter = (await mint({ permissions: { issues: 'write' } })).body.token;
    await expect(gitClient(await tempFolder(), commenter)('ls-remote', repo.cloneUrl)).rejects.toThrow('403');
  });

  it('is refused beyond the grant, the installation or its repositories', async () => {
    const { mint } = await start();
    expect((await mint({ permissions: { workflows: 'write' } })).status).toBe(422);
    expect((await mint({ repositories: ['elsewhere'] })).status).toBe(422);
    expect((await mint({}, 1)).status).toBe(404);
  });

  it('has by default what app.yml asks for, which leaves out workflows', async () => {
    const { github, token } = await startTrial({ permissions: undefined });
    expect(github.scopeOf(token)?.permissions).toMatchObject({ contents: 'write', issues: 'write' });
    expect(github.scopeOf(token)?.permissions).not.toHaveProperty('workflows');
  });
});

describe("a person's permission", () => {
  it.each([
    ['admin', undefined, 'admin'],
    ['maintain', undefined, 'write'],
    ['triage', undefined, 'read'],
    ['none', undefined, 'none'],
    ['write', 'releaser', 'write'],
  ] as const)('with role %s (named %s) shows as %s', async (role, name, permission) => {
    const { repo, call } = await start();
    repo.setRole('Ada', role, name);
    expect((await call('GET collaborators/ada/permission')).body).toMatchObject({
      permission,
      role_name: name ?? role,
    });
  });

  it('is not found for an unknown user', async () => {
    const { call } = await start();
    expect((await call('GET collaborators/nobody/permission')).status).toBe(404);
  });
});
