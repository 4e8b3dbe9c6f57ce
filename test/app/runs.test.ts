import { execFileSync } from 'node:child_process';
import { appendFile, readdir, readFile, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { unzipSync } from 'fflate';
import type { LogOutput, LogPage, Stats } from '../../src/app/contract/runs.js';
import { assetUrl } from '../../src/core/assets.js';
import { whileOwning } from '../../src/runtime/runs/trace.js';
import { fixesSum, SUM, writesTest } from '../cli/sum.js';
import { whenFileEnds } from '../support/cleanup.js';
import { startModelServer } from '../support/model-server.js';
import { call, calls, playing, type Turn } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { until } from '../support/until.js';
import { SAMPLE, startWorkspace, type TestWorkspace, writeTrace } from '../support/workspace.js';
import { type Client, clientOf, framesIn, operatorOf } from './client.js';

let server: TestWorkspace;
let api: Client;
let model: Awaited<ReturnType<typeof startModelServer>>;
let answer = playing([]);
beforeAll(async () => {
  model = await startModelServer((request) => answer(request));
  whenFileEnds(model.stop);
  const env = {
    PATCHPILOT_MODEL: 'scripted',
    PATCHPILOT_BASE_URL: model.baseUrl('compatible'),
    PATCHPILOT_SEARCH_BUDGET_WITH_MODEL: '0',
    PATCHPILOT_CONCURRENCY: '1',
  };
  server = await startWorkspace({ env });
  whenFileEnds(server.stop);
  api = operatorOf(server);
});

describe('the list', () => {
  beforeAll(() => server.seedRuns(30));

  it('is paged by a cursor that a new run does not shift', async () => {
    const first = await api.list('limit=20');
    const newer = await writeTrace(server.folder, 'newer', [{ ...SAMPLE[0], at: new Date().toISOString() }]);
    const second = await api.list(`limit=20&cursor=${first.next}`);
    expect((await api.list('limit=1')).runs).toMatchObject([{ id: 'newer', status: 'interrupted', origin: 'cli' }]);
    await rm(dirname(newer), { recursive: true });

    const numbers = [...first.runs, ...second.runs].map(({ id }) => Number(id.slice('seed-'.length)));
    expect(numbers).toEqual(Array.from({ length: 30 }, (_, index) => index));
    expect(second.next).toBeNull();
    expect((await api.list('status=interrupted')).runs).toEqual([]);
  });

  it.each([
    ['status=error', 4],
    ['text=EMPT+export', 10],
    ['text=empty&status=error', 1],
    ['text=%27%29%3B--%25%00', 0],
    ['repository=other', 0],
    ['status=&text=&limit=100', 30],
  ])('finds with %s %i runs', async (query, count) => {
    expect((await api.list(query)).runs).toHaveLength(count);
  });

  it.each(['limit=0', 'limit=many', 'status=fine', 'cursor=x', 'cursor=999999999999999_a'])(
    'refuses %s',
    async (query) => {
      expect((await api.ask(`GET /api/runs?${query}`)).status).toBe(400);
    },
  );

  it('adds up to the chart', async () => {
    const { runs } = await api.list('limit=100');
    const { days, repositories } = (await api.ask<Stats>('GET /api/stats?days=32')).json;
    const sum = (values: (number | null | undefined)[]) => values.reduce<number>((a, b) => a + (b ?? 0), 0);

    expect([days.length, repositories]).toEqual([32, [server.folder]]);
    expect(sum(days.map(({ outcomes }) => outcomes.verified))).toBe(
      runs.filter((run) => run.status === 'verified').length,
    );
    expect(sum(days.map(({ costUsd }) => costUsd))).toBeCloseTo(sum(runs.map(({ costUsd }) => costUsd)));
  });
});

describe('a trace of the command line', () => {
  it('shows what refuted one hypothesis and what proved the next', async () => {
    await writeTrace(server.folder, 'sample', SAMPLE);

    const run = await api.view('sample');

    expect(run).toMatchObject({ status: 'verified', actions: ['retry', 'patch', 'export'], lastSeq: SAMPLE.length });
    expect(run.candidates).toMatchObject([
      {
        isChosen: false,
        change: { diff: expect.stringContaining('+++') },
        proof: { reasons: [{ code: 'still_failing' }, { code: 'regression' }] },
      },
      { isChosen: true, proof: { verdict: 'verified' } },
    ]);
    expect(run.candidates[1]?.proof?.tests[0]).toMatchObject({ before: 'failed', after: 'passed' });
    expect(run.steps.filter(({ durationMs }) => durationMs === null)).toEqual([]);
  });

  it('stays light with 5,000 events, whose commands come by the page and whose output on demand', async () => {
    const id = await server.seedLongRun(5000);

    const { json: page } = await api.ask<LogPage>(`GET /api/runs/${id}/log?kind=command&after=1004&limit=2`);
    const { json: one } = await api.ask<LogOutput>(`GET /api/runs/${id}/log/1005`);

    expect((await api.ask(`GET /api/runs/${id}`)).bytes.length).toBeLessThan(10_000);
    expect(page).toMatchObject({ entries: [{ seq: 1005, text: 'sh test/case-1000.sh' }, { seq: 1006 }], next: 1006 });
    expect(one.output).toContain('Output of case 1000');
  });

  it('is followed as it grows, from the last event that the page saw, and never by half a line', async () => {
    const log = await writeTrace(server.folder, 'growing', SAMPLE.slice(0, 3));
    const rest = [SAMPLE[3], { ...SAMPLE.at(-1), seq: 5 }].map((event) => `${JSON.stringify(event)}\n`).join('');
    await appendFile(log, rest.slice(0, 20));

    const stream = await whileOwning(dirname(log), async () => {
      const response = await api.send('GET /api/runs/growing/events?after=0', undefined, { 'last-event-id': '2' });
      await appendFile(log, rest.slice(20));
      return text(response);
    });

    expect(framesIn(stream)).toEqual([
      'status running',
      'entry 3',
      'status verified',
      'entry 4',
      'entry 5',
      'end verified',
    ]);
  });

  it('is not read through a link, and keeps no other off the list when it is damaged', async () => {
    const elsewhere = await writeTrace(await folderOf({}), 'private', SAMPLE);
    const damaged = await writeTrace(server.folder, 'damaged', [{ type: 'unheard_of' }]);
    await symlink(dirname(elsewhere), join(damaged, '../../linked'));

    expect((await api.ask('GET /api/runs/linked')).status).toBe(404);
    expect((await api.ask('GET /api/runs/damaged')).json.error.message).toContain('damaged');
    expect((await api.list('limit=100')).runs.map(({ id }) => id)).toContain('sample');
  });

  it('opens from an upload, in UTF-16 with CRLF too, and offers nothing that needs its folder', async () => {
    const lines = SAMPLE.map((event) => JSON.stringify(event));
    const id = await api.act('/api/traces', Buffer.from(lines.join('\n')));

    expect(await api.act('/api/traces', Buffer.from(`\ufeff${lines.join('\r\n')}\r\n`, 'utf16le'))).toBe(id);
    expect(await api.view(id)).toMatchObject({ status: 'verified', actions: ['patch', 'export'] });
    for (const bytes of ['', 'hello', lines.slice(1).join('\n')])
      expect((await api.ask('POST /api/traces', Buffer.from(bytes))).status).toBe(400);
  });
});

describe('a run from the form', () => {
  const issue = 'The sum is wrong\n`sum.sh 2 3` prints -1.';
  const migration = {
    kind: 'migration',
    repository: fileURLToPath(assetUrl('examples/stripe-basil/repo')),
    vendor: 'stripe',
    to: '2025-03-31.basil',
    adapter: 'invoice_adapter.py:summarize_invoice',
    cases: 'cases.json',
  };

  /** Resolves when the model is asked for the turn after these, which it never gives. */
  function stallAfter(...turns: Turn[]): Promise<void> {
    return new Promise((resolve) => {
      answer = playing([...turns, () => new Promise<never>(() => resolve())]);
    });
  }

  it.each<[object, RegExp]>([
    [{ kind: 'issue', repository: 'no-such-folder', issue }, /no-such-folder/],
    [{ kind: 'issue', repository: 'https://me:secret@127.0.0.1/a.git', issue }, /login or a token/],
    [{ kind: 'example', example: '../bench' }, /no example/],
    [{ ...migration, cases: undefined }, /go together/],
    [{ ...migration, adapter: 'gone.py:f' }, /no file "gone.py"/],
    [{ ...migration, cases: 'gone.json' }, /no file of cases/],
    [{ ...migration, audit: 'gone.json' }, /no audit at .*repo.gone.json/],
  ])('is refused for %j, and leaves nothing behind', async (order, words) => {
    const { status, json } = await api.ask('POST /api/runs', order);

    expect([status, json.error.message]).toEqual([400, expect.stringMatching(words)]);
    expect((await api.list('limit=100')).runs.filter(({ origin }) => origin === 'web')).toEqual([]);
  });

  it('outlasts a restart, as does the sign-in, pays for no reply twice, and writes nothing to the folder', async () => {
    const repository = await folderOf(SUM);
    const before = await readdir(repository, { recursive: true });
    const browser = clientOf(server.url);
    await browser.ask('POST /api/session', { token: server.token });
    const stalled = stallAfter(writesTest);
    const id = await browser.act('/api/runs', { kind: 'issue', repository, issue });
    await stalled;
    expect((await browser.ask('POST /api/runs', { kind: 'issue', repository, issue })).status).toBe(429);

    await server.restart();
    expect((await browser.list('status=interrupted')).runs).toMatchObject([{ id, repository, origin: 'web' }]);
    answer = playing([fixesSum]);
    await browser.act(`/api/runs/${id}/resume`);

    expect(await browser.ended(id)).toMatchObject({ status: 'verified', actions: ['retry', 'patch', 'export'] });
    expect((await browser.ask(`GET /api/runs/${id}/patch`)).text).toContain('+++ b/test/adds.test.sh');
    expect((await browser.ask(`POST /api/runs/${id}/stop`)).status).toBe(409);
    expect(await readdir(repository, { recursive: true })).toEqual(before);
    for (const [path, content] of Object.entries(SUM))
      expect(await readFile(join(repository, path), 'utf8')).toBe(content);
  });

  it('is stopped, and retried with a hint that the model gets', async () => {
    const stalled = stallAfter();
    const id = await api.act('/api/runs', { kind: 'issue', repository: await folderOf(SUM), issue });
    await stalled;

    await api.act(`/api/runs/${id}/stop`);
    expect(await api.ended(id)).toMatchObject({ status: 'cancelled', actions: ['retry', 'resume', 'export'] });
    answer = playing([calls(call('give_up', { reason: 'No idea.' }))]);
    const next = await api.ended(await api.act(`/api/runs/${id}/retry`, { hint: 'Look at the sign.' }));

    expect(next).toMatchObject({ parentRun: id, hint: 'Look at the sign.', status: 'not_reproduced' });
    expect(JSON.stringify(model.requests.at(-1)?.messages)).toContain('Look at the sign.');
  });

  it('takes an example from a click to its export, with no model call', async () => {
    const asked = model.requests.length;

    const id = await api.act('/api/runs', { kind: 'example', example: 'free-shipping' });
    const run = await api.ended(id);

    expect(run.candidates.map(({ source, proof }) => `${source} ${proof?.verdict}`)).toEqual([
      'issue rejected',
      'search verified',
    ]);
    expect(run.map.edges).toContainEqual({ from: 'src/checkout.js', to: 'src/shipping.js', kind: 'imports' });
    const files = unzipSync((await api.ask(`GET /api/runs/${id}/export`)).bytes);
    expect(Buffer.from(files['patch.diff'] ?? []).toString()).toContain('subtotal >= FREE_FROM_CENTS');
    expect(model.requests).toHaveLength(asked);
    await until(async () => (await api.list('repository=examples/free-shipping&status=verified')).runs.length === 1);
  });

  it("is cloned from a URL, and held to the service's budget", async () => {
    const folder = await folderOf(SUM);
    for (const words of ['init', 'add .', '-c user.name=A -c user.email=a@example.com commit -m Start'])
      execFileSync('git', words.split(' '), { cwd: folder, stdio: 'ignore' });
    await server.restart({ PATCHPILOT_MONTHLY_TOKENS: '1' });
    const asked = model.requests.length;

    const run = await api.ended(
      await api.act('/api/runs', { kind: 'issue', repository: pathToFileURL(folder), issue }),
    );

    expect(run).toMatchObject({ status: 'unresolved', ending: { reason: expect.stringContaining('monthly budget') } });
    expect(model.requests).toHaveLength(asked);
  });
});
