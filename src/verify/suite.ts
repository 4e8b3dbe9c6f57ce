import { hashPatch, type Patch } from '../core/patch.js';
import type { Sandbox } from '../core/ports/sandbox.js';
import { type TestRun, testsIn, UNKNOWN_FILE } from '../core/test-run.js';
import { holdsTests, withBaseCommands } from '../toolchains/index.js';
import { narrowedTo } from '../toolchains/run-tests.js';
import type { Baseline } from './baseline.js';
import { runChecks } from './run-checks.js';
import type { Workbench } from './workbench.js';

/** A test must fail this many times before the fix, and pass as many times after it. */
const REPEATS = 3;

/** A hang is a failure, and must not cost the whole command limit three times over. */
export const hangLimitMs = (baselineMs: number) => 20_000 + 5 * baselineMs;

interface RunOptions {
  /** `undefined` is the whole suite. */
  only?: readonly string[];
  timeoutMs?: number;
  command?: string;
}

export interface RepeatOptions extends RunOptions {
  times?: number;
  isEnough?(run: TestRun): boolean;
  /** Even if this patch does not call for it. */
  installsAgain?: true;
}

/** The base's test command, run on one tree or another. */
export class Suite {
  /** The files in which the baseline found tests; where it did not get to its end, those that look like tests too. */
  readonly files: ReadonlySet<string>;
  /** The baseline was stopped for taking too long, with no test at fault. */
  readonly isUnfinished: boolean;
  private readonly doubtful = new Set<string>();
  private readonly history = new Map<string, TestRun[]>();
  private readonly chores: (() => void)[] = [];

  constructor(
    readonly bench: Workbench,
    readonly baseline: Baseline,
    /** The command, and whatever else on the base says how tests are run. */
    readonly harness: string,
    /** The user says that the command fails because of the bug. */
    readonly isGivenCheck: boolean,
  ) {
    const { project, toolchain } = bench.installation.recipe;
    this.isUnfinished = baseline.run.exitCode === null && !isGivenCheck;
    const seen = testsIn(baseline.run).flatMap(({ file }) => (file === UNKNOWN_FILE ? [] : file));
    const unseen = this.isUnfinished
      ? project.paths.filter((p) => toolchain?.sourceFiles.test(p) && holdsTests(p))
      : [];
    this.files = new Set([...seen, ...unseen]);
  }

  get isOverBudget(): boolean {
    return this.isUnfinished || this.baseline.run.durationMs > this.bench.limits.suiteBudgetMs;
  }

  /** Tests that are used to a new database in CI seldom clean it up. */
  get mayShareSandbox(): boolean {
    return this.bench.installation.recipe.settings.services.length === 0;
  }

  /** Whether a run of just these files has failed with no test at fault, which only the whole suite can explain. */
  isInDoubt(only: readonly string[]): boolean {
    return this.doubtful.has(String(only));
  }

  /** The test files that a run of just these would leave out. */
  leavesOut(only: readonly string[] | undefined): string[] {
    const chosen = new Set(only ?? this.files);
    return [...this.files].filter((file) => !chosen.has(file));
  }

  /** Does the work while the next tests run, when the worker is idle, or else when its result is asked for. */
  meanwhile<T>(work: () => Promise<T>): () => Promise<T> {
    let result: Promise<T> | undefined;
    const resultOf = () => {
      result ??= work();
      return result;
    };
    // Whoever asks for the result hears of a failure.
    this.chores.push(() => void resultOf().catch(() => {}));
    return resultOf;
  }

  /** Runs in a fresh sandbox with the patch, so many times or until a run is enough. Earlier runs of a tree count. */
  async repeat(
    patch: Patch,
    purpose: string,
    { times = REPEATS, isEnough, installsAgain, ...options }: RepeatOptions = {},
  ): Promise<TestRun[]> {
    const key = JSON.stringify([hashPatch(patch), options.only, options.command, installsAgain]);
    const runs = this.history.get(key) ?? [];
    this.history.set(key, runs);
    const isDone = () => runs.length >= times || runs.some((run) => isEnough?.(run));
    while (!isDone()) {
      await this.bench.installation.lend(
        withBaseCommands(patch),
        async (sandbox) => {
          do runs.push(await this.runIn(sandbox, purpose, options));
          while (!isDone() && this.mayShareSandbox);
        },
        installsAgain,
      );
    }
    return [...runs];
  }

  once(patch: Patch, purpose: string, options: RunOptions = {}): Promise<TestRun> {
    return this.bench.installation.lend(withBaseCommands(patch), (sandbox) => this.runIn(sandbox, purpose, options));
  }

  async runIn(sandbox: Sandbox, purpose: string, options: RunOptions): Promise<TestRun> {
    const { only, command = this.baseline.command, timeoutMs = hangLimitMs(this.baseline.run.durationMs) } = options;
    const run = await runChecks(sandbox, command, options.command ? null : this.bench.migration?.contract, {
      only,
      timeoutMs: Math.min(timeoutMs, this.bench.limits.commandTimeoutMs),
      onStart: () => {
        for (const chore of this.chores.splice(0)) setImmediate(chore);
      },
    });
    await this.bench.onCommand(purpose, command, run);
    if (only && run.hidesFailure) this.doubtful.add(String(only));
    return run;
  }

  /** What these files do on the base. If the baseline never got to its end, they are run now. */
  async baselineFor(only: readonly string[] | undefined): Promise<Baseline> {
    if (!only) return this.baseline;
    const [measured] = this.isUnfinished ? await this.repeat([], 'baseline', { only, times: 1 }) : [];
    return { ...this.baseline, run: measured ?? narrowedTo(only, this.baseline.run), isPartial: true };
  }
}
