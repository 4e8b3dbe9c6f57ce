import { cp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { patchpilot } from '../cli/command-line.js';
import { fixesSum, SUM, writesTest } from '../cli/sum.js';
import { whenFileEnds } from '../support/cleanup.js';
import { startCollector } from '../support/collector.js';
import { newHome } from '../support/home.js';
import { samplesIn } from '../support/metrics.js';
import { folderOf } from '../support/trees.js';
import { startWorld, type World } from '../support/world.js';

let collector: Awaited<ReturnType<typeof startCollector>>;
let world: World;
let folder: string;
beforeAll(async () => {
  folder = await folderOf({});
  collector = await startCollector();
  whenFileEnds(collector.stop);
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  world = await startWorld({ repository: { files: SUM }, model: [writesTest, fixesSum], env }, whenFileEnds);
});

const command = (line: string, env?: Environment) =>
  patchpilot(folder, line.split(' '), { env: { PATCHPILOT_HOME: world.home, ...env } });
const bearer = async () => `Bearer ${(await readFile(join(world.home, 'web-token'), 'utf8')).trim()}`;

function ask(route: string, authorization?: string): Promise<Response> {
  const [method, path = ''] = route.split(' ');
  return fetch(new URL(path, world.webhookUrl()), { method, headers: authorization ? { authorization } : {} });
}

it.each([
  ['GET /healthz', 200, 200],
  ['HEAD /readyz', 200, 200],
  ['GET /nothing', 404, 404],
  ['GET /metrics?x=1', 401, 200],
  ['GET /api/queue', 401, 200],
  ['GET /api/queue/pause', 401, 404],
  ['POST /api/queue/resume', 401, 200],
  ['GET /api/backup', 401, 200],
  ['POST /api/restore', 401, 500],
  ['GET /api/nothing', 401, 404],
])('answers %s with %i, and with %i to the operator', async (route, toAnyone, toOperator) => {
  const right = await bearer();
  const statuses = [];
  for (const header of [undefined, 'Bearer ', `${right}0`, right.slice(0, -1), right, right.toLowerCase()])
    statuses.push((await ask(route, header)).status);

  expect(statuses).toEqual([toAnyone, toAnyone, toAnyone, toAnyone, toOperator, toOperator]);
});

it('logs where its token is, and not the token', async () => {
  expect(world.log.join('')).toContain(join(world.home, 'web-token'));
  expect(world.log.join('')).not.toContain((await bearer()).slice('Bearer '.length));
});

it('keeps the earlier backup when the server refuses a command', async () => {
  await writeFile(join(folder, 'earlier'), 'An earlier backup.');

  const { status, stderr } = await command('backup earlier', { PATCHPILOT_WEB_TOKEN: 'another' });

  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('same PATCHPILOT_WEB_TOKEN') });
  expect(await readdir(folder)).toEqual(['earlier']);
  expect(await readFile(join(folder, 'earlier'), 'utf8')).toBe('An earlier backup.');
});

it('runs a waiting job after its database is lost and restored, and reports on it without its text', async () => {
  expect((await command('queue pause')).stdout).toContain('The queue is paused');
  const issue = await world.repo.openIssue({ title: 'The sum is wrong', body: 'It gives -1 for 2 and 3.' });
  await issue.addLabel('patchpilot');
  expect((await command('backup saved')).status).toBe(0);
  expect((await stat(join(folder, 'saved'))).mode & 0o777).toBe(0o600);
  expect((await command('restore saved')).stderr).toContain('already holds data');
  expect(samplesIn(await (await ask('GET /metrics', await bearer())).text())).toMatchObject({
    patchpilot_queue_paused: 1,
    'patchpilot_webhooks_total{result="refused"}': 0,
    patchpilot_webhook_duration_seconds_count: world.github.deliveries.length,
  });

  await world.restart(async () => {
    await rm(join(world.home, 'database'), { recursive: true });
    await cp(await newHome(), world.home, { recursive: true });
  });
  expect((await command('restore saved')).stdout).toMatch(/^Restored.*paused.*waiting +1/s);
  expect(JSON.parse((await command('queue resume --json')).stdout)).toMatchObject({ paused: false, workers: 1 });
  await world.runUntilIdle();
  expect(world.repo.pullRequests()).toHaveLength(1);

  await world.restart();
  const page = await (await ask('GET /metrics', await bearer())).text();
  expect(samplesIn(page)).toMatchObject({
    patchpilot_pull_requests_opened_total: 1,
    'patchpilot_runs_total{outcome="verified"}': 1,
    patchpilot_model_calls_total: world.modelRequests.length,
  });
  expectOnlyOurWordsInSpans(world.modelRequests.length);
});

interface Span {
  name: string;
  spanId: string;
  parentSpanId?: string;
  attributes: { key: string; value: { stringValue?: string } }[];
}

function expectOnlyOurWordsInSpans(modelCalls: number): void {
  const bodies = collector.requests.map(({ body }) => body);
  const spans = bodies.flatMap((body): Span[] => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  const pathOf = (span?: Span): string =>
    span ? `${pathOf(spans.find(({ spanId }) => spanId === span.parentSpanId))}/${span.name}` : '';
  const words = spans.flatMap(({ attributes }) =>
    attributes.flatMap(({ key, value }) => (key === 'patchpilot.run.id' ? [] : (value.stringValue ?? []))),
  );

  expect(spans.map(pathOf)).toEqual(
    expect.arrayContaining(['/run', '/run/step reproduce/model call', '/run/step verify/command']),
  );
  expect(spans.filter(({ name }) => name === 'model call')).toHaveLength(modelCalls);
  expect(words).toContain('verified');
  expect(words.filter((word) => !/^[a-z_]+( [a-z]+)?$/.test(word))).toEqual([]);
  expect(bodies.join()).not.toMatch(/sum|gives|subtracts|\.sh|echo|acme/i);
}
