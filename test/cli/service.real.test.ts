import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, it } from '@jest/globals';
import { main } from '../../src/cli/main.js';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { storedFormat } from '../adapters/store/records.js';
import { framesIn, operatorOf } from '../app/client.js';
import { appEnvironment } from '../support/app.js';
import { whenTestEnds } from '../support/cleanup.js';
import { startGitHub } from '../support/github/index.js';
import { newHome } from '../support/home.js';
import { samplesIn } from '../support/metrics.js';
import { describeNeeding } from '../support/needs.js';
import { startPostgres } from '../support/postgres.js';
import { folderOf } from '../support/trees.js';
import { until } from '../support/until.js';
import { patchpilot } from './command-line.js';
import { issueQuoting, RIGHT, SUM } from './sum.js';

/** Runs `serve` or `worker` in this process, until it is stopped or the test ends. */
function start(name: string, env: Environment, cwd: string) {
  const interruption = new AbortController();
  let output = '';
  let onOutput = () => {};
  const write = (text: string) => {
    output += text;
    onOutput();
  };
  const streams = { stdin: Readable.from([]), stdout: { write }, stderr: { write } };
  const status = main([name], { env, cwd, ...streams, signal: interruption.signal });
  const stop = () => {
    interruption.abort();
    return status;
  };
  whenTestEnds(stop);
  const untilLogged = (words: string) =>
    new Promise<string>((resolve, reject) => {
      onOutput = () => output.includes(words) && resolve(output);
      onOutput();
      status.then(() => reject(new Error(output)), reject);
    });
  return { stop, untilLogged };
}

describeNeeding('postgres', 'on PostgreSQL', () => {
  it('takes over from the embedded database, with a server that has no sandbox and a worker that has no port', async () => {
    const [postgres, github, home, cwd] = await Promise.all([startPostgres(), startGitHub(), newHome(), folderOf({})]);
    whenTestEnds(postgres.stop);
    whenTestEnds(github.stop);
    const DATABASE_URL = await postgres.newDatabase();
    const shared = { PATH: process.env.PATH, ...appEnvironment(github, home), DATABASE_URL };
    const command = (line: string, env: Environment = {}) =>
      patchpilot(cwd, line.split(' '), { env: { PATCHPILOT_HOME: home, ...env } });

    await writeFile(join(cwd, 'old'), storedFormat('backup-v1/first-schema.jsonl.gz'));
    // As a killed server leaves it.
    await writeFile(join(home, 'server-address'), 'http://127.0.0.1:1');
    expect(await command('restore old')).toMatchObject({ status: 0 });
    expect(await command('backup moving')).toMatchObject({ status: 0 });
    expect((await command('restore moving', { DATABASE_URL })).stdout).toMatch(/waiting +1/);

    const DOCKER_HOST = `unix://${cwd}/none.sock`;
    const server = start(
      'serve',
      { ...shared, DOCKER_HOST, PATCHPILOT_CONCURRENCY: '0', PATCHPILOT_WEB_TOKEN: 'ours' },
      cwd,
    );
    const log = await server.untilLogged('is listening');
    expect(log).toMatch(/"level":50.*database are NOT used/);
    const webhookUrl = /"webhookUrl":"(.*?)"/.exec(log)?.[1] ?? '';
    const get = (path: string) => fetch(new URL(path, webhookUrl), { headers: { authorization: 'Bearer ours' } });
    github.deliverTo(webhookUrl);
    const repo = await github.createRepository({ name: 'sum', files: SUM });
    await (await repo.openIssue({ title: 'The sum is wrong', body: issueQuoting(RIGHT) })).addLabel('patchpilot');

    const ownSettings = {
      PATCHPILOT_HOME: await folderOf({}),
      PATCHPILOT_SANDBOX: 'local',
      PATCHPILOT_MUTATION_BUDGET: '0',
    };
    const api = operatorOf({ url: new URL(webhookUrl).origin, token: 'ours' });
    const worker = start('worker', { ...shared, ...ownSettings, WEBHOOK_SECRET: undefined, PORT: 'none' }, cwd);
    const listed = async () => (await api.list('repository=acme/sum&text=wrong')).runs[0]?.id;
    await until(listed);
    const stream = await api.ask(`GET /api/runs/${await listed()}/events`, undefined, { 'last-event-id': '1' });
    const frames = framesIn(stream.text).filter((frame) => !frame.startsWith('status'));
    expect(frames).toEqual([...frames.slice(1).map((_, index) => `entry ${index + 2}`), 'end verified']);
    await worker.untilLogged('The run has ended');
    expect(await worker.stop()).toBe(0);
    expect(samplesIn(await (await get('/metrics')).text())).toMatchObject({
      patchpilot_pull_requests_opened_total: 1,
      'patchpilot_runs_total{outcome="verified"}': 1,
      patchpilot_workers: 0,
    });

    const probes = () => Promise.all(['/healthz', '/readyz'].map(async (path) => (await get(path)).status));
    await postgres.restart({ whileDown: async () => expect(await probes()).toEqual([200, 503]) });
    expect(await probes()).toEqual([200, 200]);
    expect(await server.stop()).toBe(0);
  });
});
