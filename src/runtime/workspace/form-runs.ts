import { hasCode, PatchPilotError } from '../../core/errors.js';
import type { Model } from '../../core/ports/model.js';
import { wasCutShort } from '../../core/run-summary.js';
import { BUILT_IN_VENDORS } from '../../research/sites.js';
import { readConcurrency } from '../app-settings.js';
import { chooseModel } from '../model.js';
import { resumeRun } from '../resume-run.js';
import { type Services, uncheckedSandboxes } from '../services.js';
import { startRun } from '../start-run.js';
import { makeTraceFolder, newRunId } from '../trace.js';
import { AttendedRuns } from './attended-runs.js';
import { describeExamples, type Examples } from './examples.js';
import { type Assignment, assignmentOf, type Order, retryOf } from './orders.js';
import type { OpenRun } from './runs.js';
import { saveNote, type Trace, workspaceFolder } from './traces.js';

/**
 * Runs that the operator starts from the page. They are the command line's runs with nobody to approve a fix, so
 * nothing is written to the project, and their traces lie in PatchPilot's home.
 */
export class FormRuns {
  readonly #concurrency: number;
  readonly #attended: AttendedRuns;
  #hadSandbox = false;

  static async open(services: Services, folder: string, examples: Examples): Promise<FormRuns> {
    return new FormRuns(services, folder, examples, await chooseModel(services.settings.env));
  }

  private constructor(
    private readonly services: Services,
    private readonly folder: string,
    private readonly examples: Examples,
    private readonly model: Model | null,
  ) {
    this.#concurrency = readConcurrency(services.settings.env);
    this.#attended = new AttendedRuns(this.#concurrency, (err) => services.log.error({ err }, 'A run broke off.'));
  }

  async describe() {
    const problem = this.#hadSandbox ? null : await this.#requireSandbox().then(() => null, asProblem);
    return {
      folder: this.folder,
      model: this.model?.name ?? null,
      sandbox: problem ? null : this.services.sandboxes.name,
      sandboxProblem: problem,
      examples: describeExamples(),
      vendors: BUILT_IN_VENDORS,
    };
  }

  /** Returns the run's id once its first event is stored. */
  async start(order: Order): Promise<string> {
    await this.#requireSandbox();
    const { services, examples, folder } = this;
    return this.#begin(await assignmentOf(order, { settings: services.settings, examples, cwd: folder }));
  }

  actionsOn(trace: Trace): Pick<OpenRun, 'stop' | 'retry' | 'resume'> {
    const { summary, state, plan, folder } = trace;
    const { id, status, goal } = summary;
    if (status === 'running') return this.#attended.has(id) ? { stop: async () => this.#attended.cancel(id) } : {};
    if (folder === null || goal === 'verify' || goal === 'revise') return {};
    // What the command line was to write or push, only the command line can finish.
    const isResumable = wasCutShort(state) && !plan.pullRequestFor && !plan.patchFile && !plan.commits;
    return {
      resume: isResumable ? () => this.#resume(trace, folder) : undefined,
      retry: async ({ hint }) => {
        await this.#requireSandbox();
        return this.#begin(retryOf({ ...trace, folder }, hint, this.services.settings));
      },
    };
  }

  stop(): Promise<void> {
    return this.#attended.stop();
  }

  async #begin({ repository, needsNoModel, ...request }: Assignment): Promise<string> {
    const id = newRunId();
    const { folder, cloneUrl } = request.place;
    const makeTrace = async () => {
      const trace = await makeTraceFolder(workspaceFolder(this.services.settings.home), id);
      await saveNote(trace, { origin: 'web', repository, folder });
      return trace;
    };
    const model = needsNoModel ? null : this.model;
    await this.#attended.start(id, (watcher) =>
      startRun(this.#servicesFor(cloneUrl ? null : folder), { ...request, model, makeTrace }, watcher),
    );
    return id;
  }

  async #resume({ path: trace, state, plan, summary }: Trace, folder: string): Promise<void> {
    await this.#requireSandbox();
    const saved = { trace, folder, state, plan, hasOwnPlan: true };
    await this.#attended.start(summary.id, (watcher) =>
      resumeRun(this.#servicesFor(plan.cloneUrl ? null : folder), { saved, model: this.model }, watcher),
    );
  }

  /** A sandbox on the host may use what is installed in the folder, as it does for the command line. */
  #servicesFor(folder: string | null): Services {
    const { settings, log } = this.services;
    if (folder === null || settings.sandbox === 'docker') return this.services;
    return {
      ...this.services,
      sandboxes: uncheckedSandboxes(settings, { folder, log, tell: (text) => log.warn(text) }),
    };
  }

  /** Asked each time, so that Docker can be started after the server. */
  async #requireSandbox(): Promise<void> {
    this.#hadSandbox = false;
    if (this.#concurrency === 0) {
      throw new PatchPilotError(
        'sandbox_unavailable',
        'This server starts no run of its own: its PATCHPILOT_CONCURRENCY is 0.',
        'Label an issue for the workers, or give the server a sandbox and raise that setting.',
      );
    }
    await this.services.sandboxes.check();
    this.#hadSandbox = true;
  }
}

function asProblem(error: unknown) {
  if (!hasCode(error, 'sandbox_unavailable', 'config_invalid')) throw error;
  return { code: error.code, message: error.message, remedy: error.remedy };
}
