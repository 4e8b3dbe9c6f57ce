import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll } from '@jest/globals';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { appEnvironment, startAppFor, untilIdle } from './app.js';
import { whenFileEnds, whenTestEnds } from './cleanup.js';
import { type GitHubOptions, type Issue, type RepositoryOptions, startGitHub } from './github/index.js';
import { newHome } from './home.js';
import { samplesIn } from './metrics.js';
import { startModelServer } from './model-server.js';
import { PAGER } from './pager.js';
import { playing, type Turn } from './scripted-model.js';

export const MODEL_KEY = 'key-canary-0123456789abcdef';

export interface WorldOptions {
  repository?: RepositoryOptions;
  github?: GitHubOptions;
  /** Without a script, the App has no model. */
  model?: readonly Turn[];
  /** What the model answers if it is asked to classify the issue. */
  triage?: object;
  env?: Environment;
}

export type World = Awaited<ReturnType<typeof startWorld>>;

/** One world for all the tests of a file, since an App takes seconds to start. Its fields exist once they run. */
export function shareWorld(options: WorldOptions): World {
  const world = {} as World;
  beforeAll(async () => void Object.assign(world, await startWorld(options, whenFileEnds)));
  return world;
}

/** The real App with the local sandbox, between a stand-in for GitHub and a scripted model. It ends with the test. */
export async function startWorld(options: WorldOptions = {}, whenDone = whenTestEnds) {
  const github = await startGitHub(options.github);
  let answer = playing(options.model ?? [], options.triage);
  const modelServer = await startModelServer((request) => answer(request));
  whenDone(github.stop);
  whenDone(modelServer.stop);

  const home = await newHome();
  const provider = options.env?.PATCHPILOT_PROVIDER ?? 'compatible';
  const model = {
    PATCHPILOT_PROVIDER: provider,
    PATCHPILOT_MODEL: 'scripted',
    PATCHPILOT_API_KEY: MODEL_KEY,
    PATCHPILOT_BASE_URL: modelServer.baseUrl(provider),
  };
  const { PATH, HOME, DOCKER_HOST } = process.env;
  const env = {
    PATH,
    HOME,
    DOCKER_HOST,
    PATCHPILOT_SANDBOX: 'local',
    PATCHPILOT_MUTATION_BUDGET: '0',
    PATCHPILOT_SEARCH_BUDGET: '0',
    ...appEnvironment(github, home),
    ...(options.model && model),
    ...options.env,
  };

  const log: string[] = [];
  const start = () => startAppFor(github, env, (line) => log.push(line));
  let app = await start();
  whenDone(() => app.stop());
  return {
    github,
    repo: await github.createRepository(options.repository ?? { files: PAGER }),
    modelRequests: modelServer.requests,
    /** Gives the model a new script. Returns a function that lists the requests made since. */
    script(turns: readonly Turn[], triage?: object) {
      answer = playing(turns, triage);
      const earlier = modelServer.requests.length;
      return () => modelServer.requests.slice(earlier);
    },
    home,
    log,
    webhookUrl: () => app.webhookUrl,
    async metrics() {
      const token = (await readFile(join(home, 'web-token'), 'utf8')).trim();
      const reply = await fetch(new URL('/metrics', app.webhookUrl), { headers: { authorization: `Bearer ${token}` } });
      return samplesIn(await reply.text());
    },
    runUntilIdle: () => untilIdle(github, app),
    async restart(whileDown?: () => Promise<unknown>) {
      await app.stop();
      await whileDown?.();
      app = await start();
    },
    /** What the App has written on the issue. */
    botComments: (issue: Issue) =>
      issue.comments().flatMap(({ author, body }) => (author === github.app.botLogin ? body : [])),
  };
}
