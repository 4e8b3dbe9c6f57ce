import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, it, jest } from '@jest/globals';
import type { Session } from '../../src/app/contract/session.js';
import { ROUTES } from '../../src/app/routes/index.js';
import { SUM, sourceDiff } from '../cli/sum.js';
import { whenFileEnds } from '../support/cleanup.js';
import { type Answer, startModelServer } from '../support/model-server.js';
import { until } from '../support/until.js';
import { SAMPLE, startWorkspace, type TestWorkspace, writeTrace } from '../support/workspace.js';
import { clientOf, operatorOf } from './client.js';

const KEY = 'visitor-key';
const OWN = { provider: 'openai', apiKey: KEY };
const FILES = [{ path: 'sum.sh', content: SUM['sum.sh'] }];
const ASKED = { kind: 'files', files: FILES, issue: 'The sum is wrong', model: OWN };
const fenced = (diff: string) => ({ text: `It subtracts.\n\n\`\`\`diff\n${diff}\`\`\`` });

let server: TestWorkspace;
let model: Awaited<ReturnType<typeof startModelServer>>;
/** Once they are used up, the model is silent. */
let answers: Answer[] = [];
beforeAll(async () => {
  model = await startModelServer(() => answers.shift() ?? new Promise(() => {}));
  whenFileEnds(model.stop);
  const env = {
    OPENAI_API_KEY: 'the-key-of-the-operator',
    PATCHPILOT_BASE_URL: model.baseUrl('openai'),
    PATCHPILOT_DEMO_BASE_URLS: `openai=${model.baseUrl('openai')}`,
    PATCHPILOT_DEMO_RUNS_PER_HOUR: '2',
    PATCHPILOT_BEHIND_PROXY: 'true',
  };
  server = await startWorkspace({ isPublicDemo: true, env });
  whenFileEnds(server.stop);
  await writeTrace(server.folder, 'operators', SAMPLE);
});

let visitors = 0;
async function visit(address = `192.0.2.${++visitors}`) {
  const browser = clientOf(server.url, { 'x-forwarded-for': address });
  return { ...browser, session: (await browser.ask<Session>('GET /api/session')).json };
}

it('offers providers with a fixed address, never the local sandbox, and says nothing of the operator', async () => {
  const { session } = await visit();

  expect(session).toMatchObject({ role: 'visitor', sandbox: null, model: null, folder: null });
  const providers = session.demo?.providers.map(({ id }) => id);
  expect(providers).toEqual(expect.arrayContaining(['openai', 'anthropic']));
  expect(providers?.filter((id) => ['ollama', 'azure', 'compatible'].includes(id))).toEqual([]);
});

it("suggests an unverified diff with the visitor's key, runs nothing, and shows it to nobody else", async () => {
  const [visitor, other] = [await visit(), await visit()];
  const marker = join(server.folder, 'ran');
  const files = [...FILES, { path: 'package.json', content: JSON.stringify({ scripts: { test: `touch ${marker}` } }) }];
  answers = [fenced(sourceDiff('+').replaceAll('sum.sh', 'gone.sh')), fenced(sourceDiff('+'))];

  const run = await visitor.ended(await visitor.act('/api/runs', { ...ASKED, files }));

  expect(run).toMatchObject({ status: 'unverified', commandCount: 0, usage: { calls: 2 } });
  expect(existsSync(marker)).toBe(false);
  expect(await visitor.ask(`GET /api/runs/${run.id}/patch`)).toMatchObject({
    text: expect.stringContaining('+echo $(($1 + $2))'),
    headers: { 'content-disposition': expect.stringContaining('unverified') },
  });
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`]);
  const listed = async (client: Pick<typeof visitor, 'list'>) => (await client.list()).runs.map(({ id }) => id);
  expect(await Promise.all([visitor, other, operatorOf(server)].map(listed))).toEqual([[run.id], [], ['operators']]);

  for (const { method, path } of ROUTES.filter((route) => route.path.startsWith('/api/runs/'))) {
    for (const id of [run.id, 'operators']) {
      const route = `${method} ${path.replace('{id}', id).replace('{seq}', '1')}`;
      expect([route, (await other.ask(route)).status]).toEqual([route, 404]);
    }
  }
});

it('keeps the key out of every reply, log and file, even where the provider quotes it', async () => {
  const visitor = await visit();
  answers = [{ status: 401, body: { error: { message: `Incorrect API key provided: ${KEY}` } } }];

  const asked = { ...ASKED, issue: `My key is ${KEY}` };
  const { id, status, ending } = await visitor.ended(await visitor.act('/api/runs', asked));

  const replies = await Promise.all(['', '/log', '/events'].map((end) => visitor.ask(`GET /api/runs/${id}${end}`)));
  const entries = await readdir(server.home, { recursive: true, withFileTypes: true });
  const holders = [];
  for (const entry of entries.filter((one) => one.isFile()))
    if ((await readFile(join(entry.parentPath, entry.name))).includes(KEY)) holders.push(entry.name);
  expect([status, holders]).toEqual(['error', []]);
  expect(ending).toMatchObject({
    reason: expect.stringContaining('rejected the API key'),
    remedy: expect.stringContaining('check the key'),
  });
  expect([...replies.map(({ text }) => text), ...server.log].join()).not.toContain(KEY);
});

it("opens none of the operator's routes", async () => {
  const visitor = await visit();
  for (const { method, path } of ROUTES.filter(({ access }) => access === 'operator'))
    expect([path, (await visitor.ask(`${method} ${path}`)).status]).toEqual([path, 401]);
  expect((await visitor.ask('GET /metrics')).status).toBe(401);
});

const named = (...paths: string[]) => ({ ...ASKED, files: paths.map((path) => ({ path, content: 'x' })) });

it.each<[string, object, number, RegExp]>([
  ['a folder', { kind: 'issue', repository: '.', issue: 'Wrong' }, 403, /cannot name/],
  ['a migration', { kind: 'migration', repository: '.', vendor: 'stripe', to: '1' }, 403, /cannot name/],
  ['a base URL', { ...ASKED, model: { ...OWN, baseUrl: 'http://127.0.0.1:1' } }, 400, /baseUrl/],
  ['a local provider', { ...ASKED, model: { ...OWN, provider: 'ollama' } }, 400, /not offered/],
  ['an empty key', { ...ASKED, model: { ...OWN, apiKey: ' ' } }, 400, /apiKey/],
  ['a sample with no key', { kind: 'example', example: 'free-shipping' }, 400, /only a model/],
  ['a path that leads out', named('../out.js'), 400, /plain path/],
  ['a configuration', named('.github/patchpilot.yml'), 400, /plain path/],
  ['one name twice', named('a/b.js', 'A'), 400, /two files/],
  ['eleven files', named(...'abcdefghijk'), 400, /10 files/],
  ['a large file', { ...ASKED, files: [{ path: 'a', content: 'é'.repeat(33_000) }] }, 400, /64 KB/],
  ['a long description', { ...ASKED, issue: 'x'.repeat(10_001) }, 400, /10000 characters/],
])('refuses %s', async (_, body, status, words) => {
  const visitor = await visit();
  const reply = await visitor.ask('POST /api/runs', body);
  expect([reply.status, reply.json.error.message]).toEqual([status, expect.stringMatching(words)]);
  expect((await visitor.list()).runs).toEqual([]);
});

it('holds eight streams for an address, frees one that closes, and forgets the run after an hour', async () => {
  const [visitor, later] = [await visit(), await visit()];
  const id = await visitor.act('/api/runs', ASKED);
  const follow = () => visitor.send(`GET /api/runs/${id}/events`);
  const streams = await Promise.all(Array.from({ length: 9 }, follow));
  expect(streams.map(({ statusCode }) => statusCode).sort()).toEqual([...Array(8).fill(200), 429]);

  for (const stream of streams) stream.destroy();
  await until(async () => (await follow()).resume().statusCode === 200);
  await visitor.act(`/api/runs/${id}/stop`);
  await until(async () => (await visitor.view(id)).status === 'cancelled');

  // Each new run clears up, as does a timer.
  const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 61 * 60_000);
  await later.act('/api/runs', ASKED).finally(() => clock.mockRestore());
  expect([(await visitor.list()).runs.length, (await later.list()).runs.length]).toEqual([0, 1]);
  await later.ask('DELETE /api/session');
});

it('limits the runs at once and in an hour, whatever cookie an address brings', async () => {
  const [first, same, second, third] = [
    await visit('2001:db8::1'),
    await visit('2001:db8::2'),
    await visit(),
    await visit(),
  ];
  const refusal = async ({ ask }: typeof first) => {
    const { status, headers, json } = await ask('POST /api/runs', ASKED);
    return `${status} ${Number(headers['retry-after']) > 0} ${json.error.message}`;
  };
  const id = await first.act('/api/runs', ASKED);
  expect(await refusal(same)).toMatch(/^429 true A run from this address/);
  await second.act('/api/runs', ASKED);
  expect(await refusal(third)).toMatch(/^429 true .*at once \(2\)/);

  await second.ask('DELETE /api/session');
  await first.ended(await first.act(`/api/runs/${id}/stop`));
  const retried = await first.act(`/api/runs/${id}/retry`, { hint: 'The sign.', model: OWN });
  await first.act(`/api/runs/${retried}/stop`);

  expect(await first.ended(retried)).toMatchObject({ status: 'cancelled', parentRun: id });
  expect(await refusal(same)).toMatch(/^429 true .*2 runs an hour/);
});
