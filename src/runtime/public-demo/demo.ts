import { randomUUID } from 'node:crypto';
import { PatchPilotError } from '../../core/errors.js';
import { LimitReached, RateLimit } from '../access/rate-limit.js';
import { every } from '../queue/periodic.js';
import type { Teardown } from '../service/teardown.js';
import type { Services } from '../services.js';
import { AttendedRuns } from '../workspace/attended-runs.js';
import { describeExamples, type Examples } from '../workspace/examples.js';
import type { OpenRun, OwnModel, Runs } from '../workspace/runs.js';
import { dueRuns, type KeptRun, type Subject, searchIn, summaryOf, tallyOf } from './kept-runs.js';
import { MAX_ISSUE_LENGTH, MAX_STREAMS, REQUESTS_A_MINUTE, readDemoConcurrency, readDemoLimits } from './limits.js';
import { describeProviders, readBaseUrls } from './own-model.js';
import { checkFiles } from './pasted-files.js';
import { NO_SANDBOXES, visitorSandboxes } from './sandboxes.js';
import { runForVisitor, type Stage, type VisitorRequest } from './visitor-run.js';

const MINUTE_MS = 60_000;

interface Visitor {
  /** Whose runs they are. Anyone can get a new one, so limits go by the address. */
  id: string;
  address: string;
}

/** Runs for anyone, apart from the operator's in every way. */
export class PublicDemo {
  readonly #runs = new Map<string, KeptRun>();
  readonly #streams = new Map<string, number>();
  readonly #requests = new RateLimit(REQUESTS_A_MINUTE, MINUTE_MS, 'Too many requests have come from this address.');
  readonly #starts: RateLimit;
  readonly #attended: AttendedRuns;

  static async open(services: Services, examples: Examples, teardown: Teardown): Promise<PublicDemo> {
    const { env } = services.settings;
    const settings = { limits: readDemoLimits(env), baseUrls: readBaseUrls(env) };
    const demo = new PublicDemo({ ...services, ...settings, examples, sandboxes: await visitorSandboxes(services) });
    teardown.add(every(MINUTE_MS, async () => demo.#forgetOld()));
    teardown.add(() => demo.#attended.stop());
    return demo;
  }

  private constructor(private readonly stage: Stage) {
    const { limits, settings, log } = stage;
    const message = `The demo allows ${limits.runsPerHour} runs an hour from one address.`;
    this.#starts = new RateLimit(limits.runsPerHour, 60 * MINUTE_MS, message);
    this.#attended = new AttendedRuns(readDemoConcurrency(settings.env), () => log.error("A visitor's run broke off."));
  }

  describe() {
    const { sandboxes, limits } = this.stage;
    const runsNothing = sandboxes === NO_SANDBOXES;
    const sandbox = runsNothing ? null : sandboxes.name;
    return {
      sandbox,
      exampleSandbox: sandbox,
      examples: describeExamples(runsNothing),
      demo: { providers: describeProviders(), limits },
    };
  }

  /** Throws `LimitReached`, as does `holdStream`. */
  countRequest(address: string): void {
    this.#requests.use(address);
  }

  /** Returns the function that lets it go. */
  holdStream(address: string): () => void {
    const count = (change: number) => {
      const held = (this.#streams.get(address) ?? 0) + change;
      if (held > MAX_STREAMS) throw new LimitReached('Too many pages at this address are following a run.', 5);
      if (held > 0) this.#streams.set(address, held);
      else this.#streams.delete(address);
    };
    count(1);
    return () => count(-1);
  }

  runsOf(visitor: Visitor): Runs {
    const own = () => [...this.#runs.values()].filter((run) => run.visitor === visitor.id && run.state);
    const summaries = () => own().map((run) => summaryOf(run, this.#attended.has(run.id)));
    return {
      search: async (filter) => searchIn(summaries(), filter),
      tally: async (_, name) => ({
        days: summaries().flatMap((run) => (!name || run.repository === name ? tallyOf(run) : [])),
        repositories: [...new Set(summaries().map(({ repository }) => repository))].sort(),
      }),
      open: async (id) => {
        const run = own().find((one) => one.id === id);
        return run ? this.#open(visitor, run) : null;
      },
    };
  }

  start(visitor: Visitor, asked: Subject & { model?: OwnModel | undefined }): Promise<string> {
    const subject: Subject =
      asked.kind === 'files'
        ? { kind: 'files', files: checkFiles(asked.files, this.stage.limits), issue: checkIssue(asked.issue) }
        : { kind: 'example', example: asked.example };
    return this.#begin(visitor, { subject, model: asked.model });
  }

  forget(visitor: string): void {
    for (const run of this.#runs.values()) if (run.visitor === visitor) this.#drop(run);
  }

  #forgetOld(): void {
    const since = Date.now() - this.stage.limits.keptMinutes * MINUTE_MS;
    for (const run of dueRuns([...this.#runs.values()], since)) if (!this.#attended.has(run.id)) this.#drop(run);
  }

  #drop({ id }: KeptRun): void {
    this.#attended.cancel(id);
    this.#runs.delete(id);
  }

  #open(visitor: Visitor, run: KeptRun): OpenRun {
    const { id, subject, state } = run;
    const summary = summaryOf(run, this.#attended.has(id));
    const seen = { summary, state, events: [...run.events], issueUrl: null };
    if (summary.status === 'running') return { ...seen, stop: async () => this.#attended.cancel(id) };
    return {
      ...seen,
      retry: ({ hint, model }) => this.#begin(visitor, { subject, model, hint, parent: state ?? undefined }),
    };
  }

  async #begin({ id: visitor, address }: Visitor, request: VisitorRequest): Promise<string> {
    this.#starts.check(address);
    const isBusy = (run: KeptRun) => run.address === address && !run.state?.ending && this.#attended.has(run.id);
    if ([...this.#runs.values()].some(isBusy)) throw new LimitReached('A run from this address is under way.', 10);

    const id = randomUUID();
    const run: KeptRun = {
      id,
      visitor,
      address,
      subject: request.subject,
      startedAt: Date.now(),
      events: [],
      bytes: 0,
      state: null,
    };
    this.#runs.set(id, run);
    try {
      await this.#attended.start(id, (watcher) => runForVisitor(this.stage, run, request, watcher));
    } catch (error) {
      this.#runs.delete(id);
      throw error;
    }
    this.#starts.use(address);
    this.#forgetOld();
    return id;
  }
}

function checkIssue(issue: string): string {
  if (issue.length <= MAX_ISSUE_LENGTH) return issue;
  throw new PatchPilotError('usage', `The description may hold ${MAX_ISSUE_LENGTH} characters.`, 'Shorten it.');
}
