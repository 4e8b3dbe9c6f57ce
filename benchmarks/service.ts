import { createHmac, randomUUID } from 'node:crypto';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { dir } from 'tmp-promise';
import { openDatabase } from '../src/adapters/store/database.js';
import type { QueueStatus } from '../src/runtime/service/operations.js';
import { Teardown } from '../src/runtime/service/teardown.js';
import { fixesSum, SUM, writesTest } from '../test/cli/sum.js';
import { appEnvironment } from '../test/support/app.js';
import { type Issue, startGitHub } from '../test/support/github/index.js';
import { type SeenRequest, startModelServer } from '../test/support/model-server.js';
import { startPostgres } from '../test/support/postgres.js';
import { playing } from '../test/support/scripted-model.js';
import { type Process, runCommand, startBareServer, startProcess } from './installation.js';

const AT_ONCE = 50;
const ISSUE = { title: 'The sum is wrong', body: 'It gives -1 for 2 and 3.' };

const { values: options } = parseArgs({
  options: {
    postgres: { type: 'boolean', default: false },
    webhooks: { type: 'string', default: '1000' },
    jobs: { type: 'string', default: '200' },
  },
});

function report(isMet: boolean, line: string): void {
  if (!isMet) process.exitCode = 1;
  process.stdout.write(`${isMet ? 'met   ' : 'MISSED'} ${line}\n`);
}

/** Runs go on side by side, so the next turn follows from the conversation and not from a shared script. */
const answer = (seen: SeenRequest) =>
  playing([seen.messages.some(({ role }) => role === 'assistant') ? fixesSum : writesTest])(seen);

/** `serve` alone; or on PostgreSQL, as in the compose file, `serve` without runs and one worker. */
async function install(teardown: Teardown) {
  const folder = await dir({ unsafeCleanup: true });
  teardown.add(folder.cleanup);
  const [github, model, bare] = await Promise.all([startGitHub(), startModelServer(answer), startBareServer()]);
  const postgres = options.postgres ? await startPostgres() : null;
  for (const part of [github, model, bare, postgres]) teardown.add(() => part?.stop());
  const place = { home: join(folder.path, 'home'), url: await postgres?.newDatabase() };
  const env = {
    PATH: process.env.PATH,
    ...appEnvironment(github, place.home),
    DATABASE_URL: place.url,
    PATCHPILOT_WEB_TOKEN: randomUUID(),
    PATCHPILOT_SANDBOX: 'local',
    PATCHPILOT_MUTATION_BUDGET: '0',
    PATCHPILOT_PROVIDER: 'compatible',
    PATCHPILOT_MODEL: 'scripted',
    PATCHPILOT_BASE_URL: model.baseUrl('compatible'),
  };
  // Making the embedded database takes much memory once, which would flatter every later figure.
  await runCommand(['queue', 'status'], env, folder.path);
  const server = await startProcess('serve', { ...env, PATCHPILOT_CONCURRENCY: postgres ? '0' : '2' }, folder.path);
  teardown.add(server.stop);
  const worker = postgres && (await startProcess('worker', env, folder.path));
  if (worker) teardown.add(worker.stop);
  github.deliverTo(server.webhookUrl);
  const repo = await github.createRepository({ files: SUM });
  const issues: Issue[] = [];

  async function queue(): Promise<QueueStatus> {
    const headers = { authorization: `Bearer ${env.PATCHPILOT_WEB_TOKEN}` };
    return (await fetch(new URL('/api/queue', server.webhookUrl), { headers })).json() as Promise<QueueStatus>;
  }
  return {
    github,
    repo,
    place,
    queue,
    urls: { app: server.webhookUrl, bare: bare.url },
    processes: (worker ? [server, worker] : [server]) as Process[],
    issues,
    async label() {
      const issue = await repo.openIssue(ISSUE);
      issues.push(issue);
      return issue.addLabel('patchpilot');
    },
    async until(holds: (status: QueueStatus) => boolean) {
      while (!holds(await queue())) await sleep(250);
    },
  };
}
type Installation = Awaited<ReturnType<typeof install>>;

async function memory({ repo, issues, processes, label, until }: Installation, jobs: number): Promise<void> {
  async function after(count: number) {
    while (issues.length < count) await label();
    // A job that is in intake at this moment counts as neither.
    await until(({ waiting, running }) => waiting + running === 0 && issues.every((it) => it.comments().length > 0));
    const opened = repo.pullRequests().length;
    if (opened !== count)
      throw new Error(
        `${count} jobs opened ${opened} pull requests. The last said:\n${issues.at(-1)?.comments()[0]?.body}`,
      );
    return Promise.all(processes.map((it) => it.memory()));
  }
  const few = Math.ceil(jobs / 10);
  const [early, late] = [await after(few), await after(jobs)];
  const mb = (bytes = 0) => `${(bytes / 2 ** 20).toFixed(0)} MB`;
  for (const [index, { name }] of processes.entries()) {
    const [before, now] = [early[index], late[index]];
    const ratio = Number(now?.rss) / Number(before?.rss);
    report(
      ratio <= 1.2,
      `memory of ${name}, ${jobs} jobs to ${few}: ${ratio.toFixed(2)} (at most 1.2); ` +
        `resident ${mb(now?.rss)} against ${mb(before?.rss)}; heap ${mb(now?.heapUsed)} against ${mb(before?.heapUsed)}`,
    );
  }
}

async function webhooks(installation: Installation, count: number): Promise<void> {
  const { github, urls, place, processes, label, until, queue } = installation;
  // Each asks for a real run. The bare server gets them first, so that GitHub has no failure to make up for.
  github.deliverTo(urls.bare);
  const signed: Webhook[] = [];
  while (signed.length < count) signed.push(sign((await label()).payload, github.app.webhookSecret));
  github.deliverTo(urls.app);
  for (let busy = 0; busy < 4; busy++) await label();
  await until(({ running }) => running > 0);

  const ours = await sendAll(urls.app, signed);
  const { running } = await queue();
  const bare = await sendAll(urls.bare, signed);
  for (const it of processes) await it.stop();

  const { sql, close } = await openDatabase(place);
  const guids = signed.map(({ headers }) => headers['x-github-delivery']);
  const { rows } = await sql.query('SELECT FROM patchpilot.jobs WHERE delivery = ANY($1)', [guids]).finally(close);
  report(
    rows.length === count && ours.accepted === count,
    `of ${count} webhooks, ${AT_ONCE} at a time: ${ours.accepted} answered with 200, ${rows.length} stored`,
  );
  report(
    ours.p99 < 1000 && running > 0,
    `99th percentile, beside ${running} runs: ${ours.p99} ms (under 1000), median ${ours.p50} ms; ` +
      `a bare server ${bare.p99} ms, median ${bare.p50} ms`,
  );
}

type Webhook = ReturnType<typeof sign>;

function sign(payload: unknown, secret: string) {
  const body = JSON.stringify(payload);
  const headers = {
    'content-type': 'application/json',
    'x-github-delivery': randomUUID(),
    'x-github-event': 'issues',
    'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
  };
  return { body, headers };
}

/** Each on a connection of its own, as GitHub sends them. */
async function sendAll(url: string, all: readonly Webhook[]) {
  const left = all.values();
  const times: number[] = [];
  let accepted = 0;
  async function sendInTurn() {
    for (const { body, headers } of left) {
      const start = performance.now();
      const status = await new Promise((resolve) =>
        request(url, { method: 'POST', headers, agent: false }, (response) => resolve(response.resume().statusCode))
          .on('error', resolve)
          .end(body),
      );
      times.push(performance.now() - start);
      if (status === 200) accepted++;
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, sendInTurn));
  times.sort((a, b) => a - b);
  const percentile = (share: number) => Math.round(times[Math.ceil(share * times.length) - 1] ?? Number.NaN);
  return { accepted, p50: percentile(0.5), p99: percentile(0.99) };
}

const installation = await Teardown.around(install);
try {
  process.stdout.write(`On ${options.postgres ? 'PostgreSQL' : 'the embedded database'}:\n`);
  if (Number(options.jobs) > 0) await memory(installation, Number(options.jobs));
  if (Number(options.webhooks) > 0) await webhooks(installation, Number(options.webhooks));
} finally {
  await installation.stop();
}
