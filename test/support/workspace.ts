import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ServerOptions } from '../../src/app/backend.js';
import { startServer } from '../../src/app/server.js';
import { createLogger, redactorFor } from '../../src/runtime/logger.js';
import { tracesOf } from '../../src/runtime/runs/trace.js';
import { uncheckedSandboxes } from '../../src/runtime/services.js';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { readSettings } from '../../src/runtime/settings/settings.js';
import { putEmptyDatabaseIn } from './empty-database.js';
import { until } from './until.js';

export interface WorkspaceOptions extends Pick<ServerOptions, 'isPublicDemo' | 'webFolder' | 'traces'> {
  /** For a visitor's model, set PATCHPILOT_DEMO_BASE_URLS to `openai=${modelServer.baseUrl('openai')}`. */
  env?: Environment;
}

export type TestWorkspace = Awaited<ReturnType<typeof startWorkspace>>;

/** The real server with no App and the local sandbox, in folders of its own. `stop` removes them. */
export async function startWorkspace({ env: given, ...options }: WorkspaceOptions = {}) {
  const root = await mkdtemp(join(tmpdir(), 'test-workspace-'));
  const [home, folder] = [join(root, 'home'), join(root, 'project')];
  await Promise.all([putEmptyDatabaseIn(home), mkdir(folder)]);
  const token = given?.PATCHPILOT_WEB_TOKEN ?? `token-${randomUUID()}`;
  const { PATH, HOME, DOCKER_HOST } = process.env;
  const usual = { PATH, HOME, DOCKER_HOST, HOST: '127.0.0.1', PORT: '0', PATCHPILOT_SANDBOX: 'local' };
  const ours = { PATCHPILOT_HOME: home, PATCHPILOT_WEB_TOKEN: token, PATCHPILOT_MUTATION_BUDGET: '0' };
  const log: string[] = [];

  function start(changes: Environment) {
    const env = { ...usual, ...ours, ...given, ...changes };
    const settings = readSettings(env, folder);
    const redact = redactorFor(env);
    const logger = createLogger('info', redact, { write: (line) => log.push(line) });
    const sandboxes = uncheckedSandboxes(settings, { log: logger, tell: (message) => logger.warn(message) });
    return startServer({ settings, log: logger, redact, sandboxes }, { app: null, folder, ...options });
  }
  let server = await start({});
  const { url, signInUrl } = server;
  const isListed = async (text: string) => {
    const reply = await fetch(`${url}/api/runs?text=${text}`, { headers: { authorization: `Bearer ${token}` } });
    return ((await reply.json()) as { runs: unknown[] }).runs.length > 0;
  };
  let seeded = 0;

  return {
    url,
    signInUrl,
    token,
    home,
    /** Where it was started. */
    folder,
    log,
    /** On the same port. Sign-ins outlast it. */
    async restart(changes: Environment = {}) {
      await server.stop();
      server = await start({ PORT: new URL(url).port, ...changes });
    },
    /** Short traces of the command line, over the last 30 days and with mixed outcomes. They are listed when it returns. */
    async seedRuns(count: number) {
      const first = seeded;
      seeded += count;
      for (let index = first; index < seeded; index++)
        await writeTrace(folder, `seed-${String(index).padStart(6, '0')}`, shortRun(index));
      // The list is filled from the last name to the first.
      for (const index of [seeded - 1, first]) await until(() => isListed(`n${index}x`));
    },
    /** A verified run with so many events, most of them commands. Returns its id. */
    async seedLongRun(length = 5000) {
      const id = `long-${randomUUID()}`;
      const command = (number: number) => ({
        ...SAMPLE.find(({ type }) => type === 'command_ran'),
        command: `sh test/case-${number}.sh`,
        output: `Output of case ${number}\n`.repeat(20),
      });
      const commands = Array.from({ length: length - SAMPLE.length }, (_, number) => command(number));
      await writeTrace(folder, id, [...SAMPLE.slice(0, 4), ...commands, ...SAMPLE.slice(4)]);
      return id;
    },
    async stop() {
      await server.stop();
      await rm(root, { recursive: true, force: true });
    },
  };
}

type StoredEvent = Record<string, unknown>;

/** A run in which one hypothesis fails and the next is verified, as version 1 stored it. */
export const SAMPLE: StoredEvent[] = readFileSync(
  new URL('../../fixtures/formats/v1/events.jsonl', import.meta.url),
  'utf8',
)
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line));

/** Numbers the events, and returns the path of their file. */
export async function writeTrace(project: string, id: string, events: readonly StoredEvent[]): Promise<string> {
  const path = join(tracesOf(project), id, 'events.jsonl');
  await mkdir(join(path, '..'), { recursive: true });
  await writeFile(path, events.map((event, index) => `${JSON.stringify({ ...event, seq: index + 1 })}\n`).join(''));
  return path;
}

const OUTCOMES = ['verified', 'verified', 'unresolved', 'verified', 'not_reproduced', 'verified', 'error'];
const TITLES = ['The last page is missing', 'Totals round the wrong way', 'An empty list crashes the export'];

function shortRun(index: number): StoredEvent[] {
  const [started] = SAMPLE as [{ task: { issue: object } }];
  const time = Date.now() - (index % 30) * 86_400_000 - 1000 * (60 + index);
  const issue = { ...started.task.issue, title: `${TITLES[index % TITLES.length]} (n${index}x)` };
  const usage = { inputTokens: 9000, outputTokens: 700, usd: 0.01 * (1 + (index % 9)) };
  const reply = { text: 'Done.', calls: [], ending: 'complete', usage, raw: null };
  const event = (type: string, afterMs: number) => ({ version: 2, type, at: new Date(time + afterMs).toISOString() });
  return [
    { ...started, ...event('run_started', 0), task: { ...started.task, issue } },
    { ...event('message_added', 1000), conversation: 'fixer', model: 'seeded', message: { role: 'assistant', reply } },
    { ...event('run_ended', 45_000), outcome: OUTCOMES[index % OUTCOMES.length], reason: 'It was seeded.' },
  ];
}
