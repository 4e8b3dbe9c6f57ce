import { getEventListeners } from 'node:events';
import { describe, expect, it, jest } from '@jest/globals';
import { type RepositoryClient, repositoryClient } from '../../../src/adapters/github/client.js';
import { MAX_TRIES, nullOn } from '../../../src/adapters/github/retries.js';
import { userClient } from '../../../src/adapters/github/user-client.js';
import { Postponement } from '../../../src/core/errors.js';
import { whenTestEnds } from '../../support/cleanup.js';
import { connect, referenceTo } from './connect.js';

const REPOSITORY = /^\/repos\/acme\/widgets$/;
const readName = async (client: RepositoryClient) =>
  (await client.call('read the repository', ({ rest }) => rest.repos.get(client.at))).data.name;
const comment = ({ call, at }: RepositoryClient) =>
  call('post a comment', ({ rest }) => rest.issues.createComment({ ...at, issue_number: 1, body: 'Hello' }));
const THREADS =
  '{ repository(owner: "acme", name: "widgets") { pullRequest(number: 1) { reviewThreads(first: 1) { nodes { id } } } } }';
const REACT = 'mutation { addReaction(input: { subjectId: "none", content: EYES }) { clientMutationId } }';
const ask = ({ call }: RepositoryClient, query = THREADS) => call('ask', ({ graphql }) => graphql(query));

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

  it('replaces one before it expires, hour after hour', async () => {
    const { github, client } = await connect();
    const start = Date.now();
    const clock = jest.spyOn(Date, 'now');
    whenTestEnds(() => clock.mockRestore());

    for (const minutes of [0, 50, 65, 130]) {
      clock.mockReturnValue(start + minutes * 60_000);
      await readName(client);
    }

    expect(github.issuedTokens).toHaveLength(3);
    expect(github.requests.map(({ status }) => status)).not.toContain(401);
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
    ['a rate limit that keeps coming back', 403, { 'retry-after': '0' }, MAX_TRIES, true],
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

  it('is repeated alone if it only reads, so that a long operation gets through many faults', async () => {
    const { github, client } = await connect();
    const reads = Array.from({ length: 30 }, (_, index) => index);

    await client.call('read a lot', async ({ rest }) => {
      for (const _ of reads) {
        github.fail({ path: REPOSITORY, status: 429, headers: { 'retry-after': '0' } });
        await rest.repos.get(client.at);
      }
    });

    expect(github.requests.filter(({ status }) => status === 200)).toHaveLength(reads.length);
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

describe('a long rate limit', () => {
  const AHEAD_MS = 3 * 3600_000;
  const spent = () => ({
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': String(Math.round((Date.now() + AHEAD_MS) / 1000) + 1800),
  });
  const graphqlLimit = { errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded' }] };

  it.each([
    ['a wait that is named', readName, () => ({ status: 429, headers: { 'retry-after': '1800' } })],
    ['a spent quota', readName, () => ({ status: 403, headers: spent() })],
    ['a spent quota of GraphQL', ask, () => ({ status: 200, headers: spent(), body: graphqlLimit })],
  ])("postpones the job to the end of %s, whatever GitHub's clock says", async (_, act, fault) => {
    const { github, client } = await connect({ now: () => Date.now() + AHEAD_MS });
    github.fail({ path: /widgets$|graphql$/, ...fault() });

    const error = await act(client).catch((reason) => reason);

    expect(error).toBeInstanceOf(Postponement);
    expect(Math.round(((error as Postponement).until.getTime() - Date.now()) / 600_000)).toBe(3);
  });

  it('is an error with a remedy on the command line', async () => {
    const { github, repo, client, stopping } = await connect();
    const { call, at } = userClient({ apiUrl: github.url, token: repo.issueToken() }, client.at, stopping.signal);
    github.fail({ path: REPOSITORY, status: 429, headers: { 'retry-after': '1800' } });

    await expect(call('read', ({ rest }) => rest.repos.get(at))).rejects.toMatchObject({ code: 'github_failed' });
  });
});

describe('GraphQL', () => {
  it('fails as REST does, and what is missing counts as a 404', async () => {
    const { client } = await connect();

    await expect(ask(client, '{ nonsense }')).rejects.toMatchObject({ code: 'github_failed', isTransient: false });
    expect(await client.call('ask', ({ graphql }) => graphql(THREADS).catch(nullOn(404)))).toBeNull();
  });

  it.each([false, true])('is asked again after a fault inside a 200 (Enterprise Server: %s)', async (enterprise) => {
    const { github, repo, client } = await connect({ enterprise });
    await repo.openPullRequest({ title: 'Fix', files: { x: '1' } });
    const body = { errors: [{ message: 'Something went wrong while executing your query.' }] };
    github.fail({ path: /graphql$/, status: 200, body });

    expect(await ask(client)).toEqual({ repository: { pullRequest: { reviewThreads: { nodes: [] } } } });
  });
});

describe('the check before a write', () => {
  it('comes before each try of a write, and never before a read or a token', async () => {
    const { github, repo, app, stopping } = await connect();
    await repo.openPullRequest({ title: 'Fix', files: { x: '1' } });
    let checks = 0;
    const client = repositoryClient(app, referenceTo(repo), stopping.signal, {
      beforeWrite: async () => void checks++,
    });

    await Promise.all([readName(client), ask(client), client.botLogin(), client.withReadToken(async () => {})]);
    expect(checks).toBe(0);

    github.fail({ path: /comments$/, status: 502 });
    await comment(client);
    expect(checks).toBe(2);
  });

  it.each([
    ['a comment', comment],
    ['a mutation', (client: RepositoryClient) => ask(client, REACT)],
  ])('keeps back %s once the job is lost', async (_, write) => {
    const { github, repo, app, stopping } = await connect();
    const lost = new Error('Lost.');
    const client = repositoryClient(app, referenceTo(repo), stopping.signal, {
      async beforeWrite() {
        stopping.abort(lost);
        throw lost;
      },
    });

    await expect(write(client)).rejects.toBe(lost);
    expect(github.requests.map(({ path }) => path)).toEqual([expect.stringMatching(/access_tokens$/)]);
  });
});

it("asks for the App's login once for all jobs", async () => {
  const { github, repo, app, stopping, client } = await connect();
  await client.botLogin();

  expect(await repositoryClient(app, referenceTo(repo), stopping.signal).botLogin()).toBe('patchpilot[bot]');
  expect(github.requests).toHaveLength(1);
});

it("leaves no listener on the run's signal", async () => {
  const { github, client, stopping } = await connect();
  github.fail({ path: REPOSITORY, status: 502 });

  await readName(client);

  expect(getEventListeners(stopping.signal, 'abort')).toEqual([]);
});

it('postpones even a short rate limit for a caller that must not wait', async () => {
  const { github, app, repo, stopping } = await connect();
  github.fail({ path: /\/repos\//, status: 429, headers: { 'retry-after': '5' } });

  const client = repositoryClient(app, referenceTo(repo), stopping.signal, { maxWaitMs: 2000 });

  await expect(readName(client)).rejects.toBeInstanceOf(Postponement);
});
