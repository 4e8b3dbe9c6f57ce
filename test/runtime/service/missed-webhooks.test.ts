import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it, jest } from '@jest/globals';
import { pino } from 'pino';
import { recoverMissedWebhooks, WebhookRecovery } from '../../../src/runtime/service/missed-webhooks.js';
import { whenTestEnds } from '../../support/cleanup.js';
import { type GitHubOptions, startGitHub } from '../../support/github/index.js';

/** An App that has been down so far. `listen` brings it up, answering with that status. */
async function start(options?: GitHubOptions) {
  const github = await startGitHub(options);
  whenTestEnds(github.stop);
  const stopping = new AbortController();
  const stored = new Set<string>();
  const given = {
    app: { appId: github.app.id, privateKey: github.app.privateKey, apiUrl: github.url },
    log: pino({ level: 'silent' }),
    signal: stopping.signal,
    isStored: async (guid: string) => stored.has(guid),
  };
  const recovery = new WebhookRecovery(given);
  return {
    github,
    given,
    stopping,
    stored,
    send: (guid: string) => github.deliver('ping', {}, { guid }),
    async listen(status = 200) {
      const server = createServer((_, response) => response.writeHead(status).end()).listen(0, '127.0.0.1');
      whenTestEnds(() => server.close());
      await once(server, 'listening');
      github.deliverTo(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    },
    /** Returns the guids that were sent again. */
    async round() {
      const from = github.deliveries.length;
      await recovery.runRound();
      await github.deliveriesSettled();
      return github.deliveries.slice(from).map(({ guid }) => guid);
    },
  };
}

it.each([false, true])(
  'recovers what never arrived, once, oldest first (Enterprise Server: %s)',
  async (enterprise) => {
    const { stored, send, listen, round } = await start({ enterprise });
    await send('first');
    const repeated = await send('repeated by hand');
    await send('stored, but answered too late');
    await send('second');
    await send('first');
    await listen();
    await repeated.redeliver();
    await Promise.all(Array.from({ length: 100 }, (_, number) => send(`arrived ${number}`)));
    await listen(500);
    await send('third');
    stored.add('stored, but answered too late');
    await listen();

    expect(await round()).toEqual(['first', 'second', 'third']);
    expect([await round(), await round()]).toEqual([[], []]);
  },
);

it('reads only the new part of the history in later rounds', async () => {
  let agoMs = 10 * 60_000;
  const { github, stored, send, round } = await start({ now: () => Date.now() - agoMs });
  for (let number = 0; number < 250; number++) stored.add((await send(`old ${number}`)).guid);
  const pagesRead = () => github.requests.filter(({ status }) => status === 200).length;
  agoMs = 0;
  await round();
  await send('new');

  expect(pagesRead()).toBe(3);
  expect(await round()).toEqual(['new']);
  expect(pagesRead()).toBe(4);
});

it('asks ever more rarely for a webhook that keeps failing, and then no more', async () => {
  const { send, round } = await start();
  await send('doomed');
  const startMs = Date.now();
  const clock = jest.spyOn(Date, 'now');
  whenTestEnds(() => clock.mockRestore());

  const askedAt: number[] = [];
  for (const minute of [0, 1, 2, 5, 20, 21, 85, 340, 341, 1365, 1366, 2500, 2501, 4000]) {
    clock.mockReturnValue(startMs + minute * 60_000);
    if ((await round()).length > 0) askedAt.push(minute);
  }

  expect(askedAt).toEqual([0, 1, 5, 21, 85, 341, 1365]);
});

it('goes past a webhook that GitHub refuses to send, but keeps the order over a rate limit', async () => {
  const { github, send, round } = await start();
  for (const guid of ['first', 'second']) await send(guid);

  github.fail({ path: /attempts$/, status: 429, headers: { 'retry-after': '600' } });
  await expect(round()).rejects.toThrow('rate limit');
  github.fail({ path: /attempts$/, status: 422 });

  expect(await round()).toEqual(['second']);
});

it('logs a round that fails, and ends with its signal', async () => {
  const { github, given, stopping } = await start();
  github.fail({ path: /deliveries$/, status: 403 });
  const lines: string[] = [];
  const write = (line: string) => {
    lines.push(line);
    stopping.abort();
  };

  await recoverMissedWebhooks({ ...given, log: pino({}, { write }) });

  expect(lines).toEqual([expect.stringContaining('could not be recovered yet')]);
});
