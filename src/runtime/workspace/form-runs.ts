import { randomUUID } from 'node:crypto';
import type { Database } from '../../adapters/store/database.js';
import type { Model } from '../../core/ports/model.js';
import type { SandboxProvider } from '../../core/ports/sandbox.js';
import { wasCutShort } from '../../core/run-summary.js';
import { BUILT_IN_VENDORS } from '../../research/sites.js';
import { budgetFor } from '../jobs/budgets.js';
import { chooseModel } from '../model.js';
import { resumeRun } from '../runs/resume-run.js';
import { startRun } from '../runs/start-run.js';
import { makeTraceFolder, newRunId } from '../runs/trace.js';
import type { Services } from '../services.js';
import { readConcurrency } from '../settings/app-settings.js';
import { AttendedRuns } from './attended-runs.js';
import { describeExamples, type Examples } from './examples.js';
import { FormSandboxes } from './form-sandboxes.js';
import { type Assignment, assignmentOf, type Order, retryOf } from './orders.js';
import type { OpenRun } from './runs.js';
import { saveNote, type Trace, workspaceFolder } from './traces.js';

/** To the daily budget, the form's runs are one repository. GitHub gives none this id. */
const FORM_REPOSITORY_ID = 0;

interface Parts {
  services: Services;
  database: Database;
  /** Where a relative path starts. */
  folder: string;
  examples: Examples;
}

/**
 * Runs that the operator starts from the page. They are the command line's runs with nobody to approve a fix, so
 * nothing is written to the project, and their traces lie in PatchPilot's home.
 */
export class FormRuns {
  readonly #attended: AttendedRuns;
  readonly #sandboxes: FormSandboxes;

  static async open(parts: Parts): Promise<FormRuns> {
    return new FormRuns(parts, await chooseModel(parts.services.settings.env));
  }

  private constructor(
    private readonly parts: Parts,
    private readonly model: Model | null,
  ) {
    const { settings, log } = parts.services;
    this.#attended = new AttendedRuns(readConcurrency(settings.env), (err) => log.error({ err }, 'A run broke off.'));
    this.#sandboxes = new FormSandboxes(parts.services);
  }

  async describe() {
    return {
      ...(await this.#sandboxes.describe()),
      folder: this.parts.folder,
      model: this.model?.name ?? null,
      examples: describeExamples(),
      vendors: BUILT_IN_VENDORS,
    };
  }

  /** Returns the run's id once its first event is stored. */
  async start(order: Order): Promise<string> {
    const { services, examples, folder } = this.parts;
    const assignment = await assignmentOf(order, { settings: services.settings, examples, cwd: folder });
    return this.#begin(assignment, order.kind === 'example' ? await this.#sandboxes.forExample() : undefined);
  }

  actionsOn(trace: Trace): Pick<OpenRun, 'stop' | 'retry' | 'resume'> {
    const { summary, state, plan, folder } = trace;
    const { id, status, goal } = summary;
    if (status === 'running') return this.#attended.has(id) ? { stop: async () => this.#attended.cancel(id) } : {};
    if (folder === null || goal === 'verify' || goal === 'revise') return {};
    // What the command line was to write or push, only the command line can finish.
    const delivers = plan.pullRequestFor || plan.patchFile || plan.exportFile || plan.commits;
    const isResumable = wasCutShort(state) && !delivers;
    return {
      resume: isResumable ? () => this.#resume(trace, folder) : undefined,
      retry: ({ hint }) => this.#begin(retryOf({ ...trace, folder }, hint, this.parts.services.settings)),
    };
  }

  stop(): Promise<void> {
    return this.#attended.stop();
  }

  async #begin({ repository, needsNoModel, ...request }: Assignment, given?: SandboxProvider): Promise<string> {
    const id = newRunId();
    const { place } = request;
    const services = this.#servicesWith(given ?? (await this.#sandboxes.forPlace(place)));
    const makeTrace = async () => {
      const trace = await makeTraceFolder(workspaceFolder(services.settings.home), id);
      await saveNote(trace, { origin: 'web', repository, folder: place.folder });
      return trace;
    };
    const model = needsNoModel ? null : this.model;
    await this.#attended.start(id, (watcher) => startRun(services, { ...request, model, makeTrace }, watcher));
    return id;
  }

  async #resume({ path: trace, state, plan, summary }: Trace, folder: string): Promise<void> {
    const services = this.#servicesWith(await this.#sandboxes.forPlace({ folder, cloneUrl: plan.cloneUrl }));
    const saved = { trace, folder, state, plan, hasOwnPlan: true };
    await this.#attended.start(summary.id, (watcher) => resumeRun(services, { saved, model: this.model }, watcher));
  }

  #servicesWith(sandboxes: SandboxProvider): Services {
    const { services, database } = this.parts;
    const spender = { run: randomUUID(), repositoryId: FORM_REPOSITORY_ID };
    return { ...services, sandboxes, budget: budgetFor(database, services.settings, spender) };
  }
}
