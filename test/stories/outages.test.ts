import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { MAX_TRIES } from '../../src/adapters/github/retries.js';
import { openDatabase } from '../../src/adapters/store/database.js';
import { GREETER, GREETER_ISSUE, spells, VAGUE, VAGUE_ISSUE, writesTest } from '../support/greeter.js';
import { call, calls } from '../support/scripted-model.js';
import { until } from '../support/until.js';
import { MODEL_KEY, shareWorld } from '../support/world.js';

const world = shareWorld({ repository: { files: GREETER }, model: [], env: { PATCHPILOT_LOG_LEVEL: 'trace' } });

/** Resolves once that many more jobs have failed and gone back to the queue. */
function jobsPutBack(amount: number): Promise<void> {
  const from = world.log.length;
  return until(() => world.log.slice(from).filter((line) => line.includes('will be tried again')).length >= amount);
}

/** It outlasts the client's own tries, so the job goes back to the queue. */
const OUTAGE = { status: 429, headers: { 'retry-after': '0' }, times: MAX_TRIES };

it("stores a job while GitHub's API is down, keeps it over a restart, and finishes it afterwards", async () => {
  const asked = world.script([], VAGUE);
  const issue = await world.repo.openIssue(VAGUE_ISSUE);
  const lift = world.github.fail({ path: /./, status: 503, times: Infinity });

  const delivery = await issue.addLabel('patchpilot');
  await until(() => world.github.requests.some(({ status }) => status === 503));
  await world.restart(async () => lift());
  const repeat = await delivery.redeliver();
  await world.runUntilIdle();

  expect([delivery.status, repeat.status]).toEqual([200, 200]);
  expect(world.botComments(issue)).toEqual([expect.stringContaining('What did you run?')]);
  expect(asked()).toHaveLength(1);
});

it('takes a failing permission check for neither a yes nor a no', async () => {
  const asked = world.script([], VAGUE);
  const [allowed, refused] = [await world.repo.openIssue(VAGUE_ISSUE), await world.repo.openIssue(VAGUE_ISSUE)];
  const lift = world.github.fail({ path: /\/permission$/, status: 502, times: Infinity });

  const putBack = jobsPutBack(2);
  await allowed.addLabel('patchpilot');
  await refused.addLabel('patchpilot', { by: 'reporter' });
  await putBack;
  expect(asked()).toEqual([]);
  lift();
  await world.runUntilIdle();

  expect(world.botComments(allowed)).toHaveLength(1);
  expect(world.botComments(refused)).toEqual([]);
});

it('lets no later job of an issue overtake one that waits to be tried again', async () => {
  const asked = world.script([], VAGUE);
  const issue = await world.repo.openIssue({ ...VAGUE_ISSUE, body: 'Earlier' });
  world.github.fail({ path: /\/permission$/, ...OUTAGE });

  const putBack = jobsPutBack(1);
  await issue.addLabel('patchpilot');
  await putBack;
  issue.edit({ body: 'Later' });
  await issue.comment('/patchpilot retry');
  await world.runUntilIdle();

  expect(asked().map(({ messages }) => /Earlier|Later/.exec(messages[0]?.text ?? '')?.[0])).toEqual([
    'Earlier',
    'Later',
  ]);
});

it.each([
  ['its clone', { path: /\/info\/refs$/, status: 500 }],
  ['its last comment', { method: 'POST', path: /\/comments$/, ...OUTAGE }],
])('takes a job up again if %s failed, and asks the model only once', async (_, fault) => {
  const asked = world.script([], VAGUE);
  const issue = await world.repo.openIssue(VAGUE_ISSUE);
  world.github.fail(fault);

  await Promise.all([jobsPutBack(1), issue.addLabel('patchpilot')]);
  await world.runUntilIdle();

  expect(world.botComments(issue)).toEqual([expect.stringContaining('What did you run?')]);
  expect(asked()).toHaveLength(1);
});

it('resumes a run after a restart: on its own commit, with its comments, and with no step paid twice', async () => {
  const repo = await world.github.createRepository({ files: GREETER });
  const base = await repo.git('rev-parse', 'main');
  const neverAnswers = () => new Promise<never>(() => {});
  const asked = world.script([writesTest, spells('Hallo'), neverAnswers, spells('Hello')]);
  const issue = await repo.openIssue(GREETER_ISSUE);

  await issue.addLabel('patchpilot');
  await until(() => asked().length === 3 && world.botComments(issue).length > 0);
  await world.restart(() => repo.commit('main', { 'NEWS.md': 'Meanwhile.\n' }));
  await world.runUntilIdle();

  expect(world.botComments(issue)).toEqual([
    expect.stringContaining('Opened #2'),
    expect.stringContaining('Failed hypothesis 1'),
  ]);
  // The four turns, and the auditor's one.
  expect(asked()).toHaveLength(5);
  expect(await repo.git('rev-parse', 'patchpilot/issue-1^')).toBe(base);
});

it('keeps every secret out of logs, the database, traces, comments and prompts', async () => {
  const { github, home } = world;
  const repo = await github.createRepository({ files: GREETER });
  const basic = (token: string) => Buffer.from(`x-access-token:${token}`).toString('base64');
  const pushFails = () => {
    const token = github.issuedTokens.findLast((candidate) => !github.scopeOf(candidate)?.isRevoked) ?? '';
    const message = `Refused:\n${token}\n${basic(token)}\n${Buffer.from(token).toString('base64')}`;
    github.fail({ method: 'POST', path: /\/git\/refs$/, status: 422, body: { message } });
    return spells('Hello');
  };
  const looksAround = calls(call('run_command', { command: 'env; cat .git/config' }));
  const keyIsRefused = { status: 401, body: { error: { message: `Incorrect API key: ${MODEL_KEY}` } } };
  world.script([looksAround, writesTest, pushFails, keyIsRefused]);
  const issues = [await repo.openIssue(GREETER_ISSUE), await repo.openIssue(GREETER_ISSUE)];
  for (const issue of issues) {
    await issue.addLabel('patchpilot');
    await world.runUntilIdle();
  }

  const stored: Record<string, string> = {};
  await world.restart(async () => {
    stored.traces = await textUnder(join(home, 'traces'));
    stored.database = await everyRowIn(home);
  });
  const places = {
    ...stored,
    log: world.log.join(''),
    comments: issues.flatMap((issue) => issue.comments().flatMap((c) => [c.body, ...c.earlierBodies])).join(''),
    prompts: world.modelRequests.map(({ rawBody }) => rawBody).join(''),
  };
  const keyLine = github.app.privateKey.split('\n')[5] ?? '';
  const tokens = [...github.issuedTokens, ...github.requests.flatMap(({ token }) => token ?? [])];
  const secrets = [MODEL_KEY, github.app.webhookSecret, keyLine, ...new Set(tokens)]
    .flatMap((secret) => [secret, basic(secret), Buffer.from(secret).toString('base64')])
    .map((form) => form.slice(-40));
  expect(Object.entries(places).flatMap(([at, text]) => (secrets.some((s) => text.includes(s)) ? at : []))).toEqual([]);
  for (const text of [stored.traces, stored.database, places.log, places.comments]) expect(text).toContain('Refused:');
  expect(places.prompts).toContain('PATH=');
});

async function textUnder(folder: string): Promise<string> {
  const files = (await readdir(folder, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  return (await Promise.all(files.map((file) => readFile(join(file.parentPath, file.name), 'utf8')))).join('');
}

/** Asks the database, because its files hold long values compressed. */
async function everyRowIn(home: string): Promise<string> {
  const { sql, close } = await openDatabase({ home });
  const { rows: tables } = await sql.query<{ name: string }>(
    `SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables WHERE schemaname IN ('patchpilot', 'pgboss')`,
  );
  const dump = await sql.exec(tables.map(({ name }) => `SELECT entry::text FROM ${name} entry;`).join(''));
  await close();
  return JSON.stringify(dump);
}
