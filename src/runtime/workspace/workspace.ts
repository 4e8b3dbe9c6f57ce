import { join } from 'node:path';
import { siteOf } from '../../adapters/github/site.js';
import type { Database } from '../../adapters/store/database.js';
import { listRepositories, searchRuns, tallyDays } from '../../adapters/store/run-search.js';
import { keepSummariesOf } from '../../adapters/store/run-summaries.js';
import type { RunFilter } from '../../core/run-summary.js';
import { every } from '../queue/periodic.js';
import { tracesOf } from '../runs/trace.js';
import type { Teardown } from '../service/teardown.js';
import type { Services } from '../services.js';
import { readApiUrl } from '../settings/app-settings.js';
import type { Examples } from './examples.js';
import { FormRuns } from './form-runs.js';
import { JobRuns } from './job-runs.js';
import { Logs } from './logs.js';
import { keepTrace } from './opened-traces.js';
import type { Order } from './orders.js';
import { RunIndex } from './run-index.js';
import type { OpenRun, Runs } from './runs.js';
import { TraceIndex } from './trace-index.js';
import { ownTraces, readTrace, TRACE_NAME } from './traces.js';

/** Someone who asks for the list refreshes it too. This keeps their wait short. */
const REFRESH_MS = 30_000;

interface WorkspaceOptions {
  /** Where the server was started. Its traces are listed, and a relative path in the form starts there. */
  folder: string;
  /** Further folders of traces. */
  traces: readonly string[];
  examples: Examples;
  hasApp: boolean;
}

/** The operator's runs: the App's, those from the form, and the command line's. */
export class Workspace implements Runs {
  readonly #logs = new Logs();
  readonly #jobs: JobRuns;
  readonly #index: RunIndex;
  #traces: TraceIndex[] = [];

  static async open(services: Services, database: Database, options: WorkspaceOptions, teardown: Teardown) {
    const { folder, traces, examples } = options;
    const folders = [...new Set([ownTraces(services.settings.home), tracesOf(folder), ...traces])];
    await keepSummariesOf(database, folders);
    const forms = await FormRuns.open({ services, database, folder, examples });
    const workspace = new Workspace(services, database, folders, forms, options);
    const stopRefreshing = every(REFRESH_MS, () => workspace.#index.refresh(), 0);
    teardown.add(() => Promise.all([stopRefreshing(), workspace.#index.stop(), forms.stop()]));
    return workspace;
  }

  private constructor(
    private readonly services: Services,
    private readonly database: Database,
    /** No request reaches a file outside these. */
    private readonly folders: readonly string[],
    private readonly forms: FormRuns,
    { hasApp }: WorkspaceOptions,
  ) {
    const onError = (err: unknown) => services.log.warn({ err }, 'A run could not be listed.');
    const githubUrl = siteOf(readApiUrl(services.settings.env)).web.origin;
    this.#jobs = new JobRuns({ database, logs: this.#logs, githubUrl, hasApp, onError });
    this.#index = new RunIndex(database, () => [this.#jobs, ...this.#traces], onError);
    this.listAnew();
  }

  /** Forgets what it has listed. Restoring an older backup empties the list. */
  listAnew(): void {
    const { settings, log } = this.services;
    const read = (path: string) =>
      readTrace(path, this.#logs, settings.home).catch((err) => {
        log.warn({ err, trace: path }, 'A trace could not be listed.');
        return null;
      });
    this.#traces = this.folders.map((folder) => new TraceIndex(this.database, folder, read));
  }

  async search(filter: RunFilter) {
    await this.#index.refresh();
    return searchRuns(this.database, filter);
  }

  async tally(firstDay: string, repository: string | undefined) {
    await this.#index.refresh();
    const days = await tallyDays(this.database, firstDay, repository);
    return { days, repositories: await listRepositories(this.database) };
  }

  async open(id: string): Promise<OpenRun | null> {
    const job = await this.#jobs.open(id);
    if (job || !TRACE_NAME.test(id)) return job;
    for (const index of this.#traces) {
      const trace = await readTrace(join(index.folder, id), this.#logs, this.services.settings.home);
      if (!trace) continue;
      const { events, state, summary } = trace;
      await index.save([summary]);
      return { events, state, summary, issueUrl: null, ...this.forms.actionsOn(trace) };
    }
    return null;
  }

  start(order: Order): Promise<string> {
    return this.forms.start(order);
  }

  addTrace(bytes: Buffer): Promise<string> {
    return keepTrace(this.services.settings.home, bytes);
  }

  describe() {
    return this.forms.describe();
  }
}
