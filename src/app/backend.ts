import { fileURLToPath } from 'node:url';
import { assetUrl } from '../core/assets.js';
import { SignIns } from '../runtime/access/sign-ins.js';
import { webTokenFile } from '../runtime/access/web-token.js';
import { PublicDemo } from '../runtime/public-demo/demo.js';
import { isAnswering } from '../runtime/service/health.js';
import { createMetrics } from '../runtime/service/metrics.js';
import { recoverMissedWebhooks } from '../runtime/service/missed-webhooks.js';
import { operationsOn } from '../runtime/service/operations.js';
import { openDatabaseAlone, openProcess } from '../runtime/service/process.js';
import { githubOriginOf, Registration } from '../runtime/service/registration.js';
import type { Teardown } from '../runtime/service/teardown.js';
import type { Services } from '../runtime/services.js';
import type { AppSettings } from '../runtime/settings/app-settings.js';
import { readScope } from '../runtime/settings/scope.js';
import { readWebSettings } from '../runtime/settings/web-settings.js';
import { Examples } from '../runtime/workspace/examples.js';
import { tracesMeantBy } from '../runtime/workspace/traces.js';
import { Workspace } from '../runtime/workspace/workspace.js';
import { securityHeaders } from './browser-guard.js';
import { reply } from './http.js';
import { describeApi } from './openapi.js';
import { webhookReceiver } from './receiver.js';
import type { Backend } from './routes/route.js';
import { listenForTriggers } from './webhooks.js';

export interface ServerOptions {
  app: AppSettings | null;
  /** Where it was started. */
  folder: string;
  /** Further projects, or folders of traces, to list. */
  traces?: readonly string[];
  isPublicDemo?: boolean;
  /** The built page, if not the package's own. */
  webFolder?: string;
}

/** Opens all that the routes work with. No job is taken before `work`. */
export async function openBackend(services: Services, options: ServerOptions & { token: string }, teardown: Teardown) {
  const { app, folder, token, isPublicDemo, webFolder = fileURLToPath(assetUrl('../dist/web')) } = options;
  const { log, settings } = services;
  const { env, home } = settings;
  const web = readWebSettings(env);
  const traces = (options.traces ?? []).map(tracesMeantBy);
  if (!env.PATCHPILOT_WEB_TOKEN) log.info(`The token for the workspace and /metrics is in ${webTokenFile(home)}.`);
  const examples = new Examples(settings);
  const demo = isPublicDemo ? await PublicDemo.open(services, examples, teardown) : null;

  const { database, metrics, receiveWebhook, ...queue } = await (app
    ? openApp(services, app, teardown)
    : openWithoutApp(services, teardown));
  const backend: Omit<Backend, 'stopping'> = {
    log,
    web,
    home,
    demo,
    metrics,
    webFolder,
    describeApi,
    receiveWebhook,
    headers: securityHeaders(githubOriginOf(env)),
    signIns: new SignIns(database, token),
    workspace: await Workspace.open(services, database, { folder, traces, examples, hasApp: app !== null }, teardown),
    registration: app ? null : new Registration(env, folder),
    operations: operationsOn(database),
    isDatabaseAnswering: () => isAnswering(database),
  };
  return { backend, database, ...queue };
}

async function openApp(services: Services, app: AppSettings, teardown: Teardown) {
  const { log, settings } = services;
  const scope = readScope(settings.env);
  const { database, add, backlog, work, isStored } = await openProcess(services, app, teardown);
  const metrics = createMetrics(database);
  return {
    database,
    metrics,
    backlog,
    receiveWebhook: await webhookReceiver({ app, log, metrics }, (probot) => listenForTriggers(probot, add, scope)),
    async work() {
      await work();
      teardown.loop((signal) => recoverMissedWebhooks({ app, log, signal, isStored }));
    },
  };
}

async function openWithoutApp(services: Services, teardown: Teardown) {
  const database = await openDatabaseAlone(services, teardown);
  const receiveWebhook: Backend['receiveWebhook'] = async (_, response) =>
    reply(response, 503, 'No GitHub App is registered here.');
  return { database, metrics: createMetrics(database), receiveWebhook, backlog: async () => 0, work: async () => {} };
}
