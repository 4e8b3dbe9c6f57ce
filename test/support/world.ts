import { afterEach } from '@jest/globals';
import type { Environment } from '../../src/runtime/environment.js';
import { appEnvironment, startAppFor, untilIdle } from './app.js';
import { type GitHubOptions, type Issue, type RepositoryOptions, startGitHub } from './github/index.js';
import { newHome } from './home.js';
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

const stops: (() => Promise<unknown>)[] = [];
afterEach(async () => {
  for (const stop of stops.splice(0).reverse()) await stop();
});

/** The real App with the local sandbox, between a stand-in for GitHub and a scripted model. It ends with the test. */
export async function startWorld(options: WorldOptions = {}) {
  const github = await startGitHub(options.github);
  const modelServer = await startModelServer(playing(options.model ?? [], options.triage));
  stops.push(github.stop, modelServer.stop);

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
    ...appEnvironment(github, home),
    ...(options.model && model),
    ...options.env,
  };

  const log: string[] = [];
  const start = () => startAppFor(github, env, (line) => log.push(line));
  let app = await start();
  stops.push(() => app.stop());
  return {
    github,
    repo: await github.createRepository(options.repository ?? { files: PAGER }),
    modelRequests: modelServer.requests,
    home,
    log,
    webhookUrl: () => app.webhookUrl,
    runUntilIdle: () => untilIdle(github, app),
    async restart() {
      await app.stop();
      app = await start();
    },
    /** What the App has written on the issue. */
    botComments: (issue: Issue) =>
      issue.comments().flatMap(({ author, body }) => (author === github.app.botLogin ? body : [])),
  };
}
