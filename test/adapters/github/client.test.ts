import { describe, expect, it } from '@jest/globals';
import { type RepositoryClient, repositoryClient } from '../../../src/adapters/github/client.js';
import { connect, referenceTo } from './connect.js';

const REPOSITORY = /^\/repos\/acme\/widgets$/;
const readName = async (client: RepositoryClient) =>
  (await client.call('read the repository', ({ rest }) => rest.repos.get(client.at))).data.name;

describe('tokens', () => {
  it('keeps one for this repository alone, and replaces it when GitHub no longer takes it', async () => {
    const { github, repo, client } = await connect();
    await readName(client);
    await readName(client);
    expect(github.issuedTokens.map(github.scopeOf)).toMatchObject([{ repositoryIds: [repo.id] }]);

    github.advanceClock(65 * 60_000);

    expect(await readName(client)).toBe('widgets');
    expect(github.issuedTokens).toHaveLength(2);
  });

  it('lends one that can only read, and revokes it even if its user fails', async () => {
    const { github, client } = await connect();

    await expect(client.withReadToken(() => Promise.reject(new Error('No clone.')))).rejects.toThrow('No clone.');

    const [scope] = github.issuedTokens.map(github.scopeOf);
    expect(scope?.permissions).toEqual({ contents: 'read', metadata: 'read' });
    expect(scope?.isRevoked).toBe(true);
  });

  it.each([45, -45, 3600])("gets one while this machine's clock is %i seconds ahead", async (seconds) => {
    const { client } = await connect({ now: () => Date.now() - 1000 * seconds });

    expect(await readName(client)).toBe('widgets');
  });

  it('names the clock if GitHub goes on refusing the times in its request', async () => {
    const { github, client } = await connect();
    const body = { message: "'Expiration time' claim ('exp') is too far in the future" };
    github.fail({ path: /access_tokens$/, status: 401, body, times: Infinity });

    await expect(readName(client)).rejects.toMatchObject({ remedy: expect.stringContaining('clock') });
  });

  it('names the settings if GitHub does not know the App, and keeps the job for when they are mended', async () => {
    const { app, repo, stopping } = await connect();

    await expect(
      readName(repositoryClient({ ...app, appId: 1 }, referenceTo(repo), stopping.signal)),
    ).rejects.toMatchObject({ remedy: 'Check APP_ID and PRIVATE_KEY.', isTransient: true });
  });
});

describe('a request that fails', () => {
  it.each<[string, number, Record<string, string>, number, boolean]>([
    ['a refusal', 403, {}, 1, false],
    ['a rate limit that keeps coming back', 403, { 'retry-after': '0' }, 7, true],
  ])('is given up on after %s', async (_, status, headers, tries, isTransient) => {
    const { github, client } = await connect();
    github.fail({ path: REPOSITORY, status, headers, times: Infinity });

    await expect(readName(client)).rejects.toMatchObject({
      code: 'github_failed',
      message: expect.stringContaining(`GitHub failed to read the repository (${status}: `),
      isTransient,
    });
    expect(github.requests.filter(({ path }) => REPOSITORY.test(path))).toHaveLength(tries);
  });

  it('is repeated if its reply breaks off, and not taken for an empty answer', async () => {
    const { github, client } = await connect();
    const headers = { 'content-type': 'application/json', 'content-length': '999', connection: 'close' };
    github.fail({ path: REPOSITORY, status: 200, headers, body: '{"na' });

    expect(await readName(client)).toBe('widgets');
  });

  it('waits as told, until the App stops', async () => {
    const { github, client, stopping } = await connect();
    await readName(client);
    github.fail({ path: REPOSITORY, status: 403, headers: { 'retry-after': '60' } });

    const reading = readName(client);
    setTimeout(() => stopping.abort(new Error('Stopping.')), 200);

    await expect(reading).rejects.toThrow('Stopping.');
  });
});
