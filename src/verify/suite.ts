import { posix } from 'node:path';
import { hashPatch, type Patch, pathsOf } from '../core/patch.js';
import type { Sandbox } from '../core/ports/sandbox.js';
import type { TestRun } from '../core/test-run.js';
import { withBaseCommands } from '../toolchains/index.js';
import { narrowedTo, runTests } from '../toolchains/run-tests.js';
import type { Baseline } from './baseline.js';
import type { Sides } from './sides.js';
import { type Workbench, withSandbox } from './workbench.js';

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

/** The base's test command, run on one tree or another. */
export class Suite {
  /** The files in which the baseline found tests. */
  readonly files: ReadonlySet<string>;
  private readonly finished = new Map<string, TestRun[]>();

  constructor(
    readonly bench: Workbench,
    readonly baseline: Baseline,
    /** The command, and whatever else on the base says how tests are run. */
    readonly harness: string,
  ) {
    this.files = new Set(baseline.run.tests?.map(({ file }) => file));
  }

  /** Runs in a fresh sandbox with the patch, `REPEATS` times or until a run is enough. No tree is run twice. */
  async repeat(
    patch: Patch,
    purpose: string,
    options: RunOptions & { isEnough?(run: TestRun): boolean } = {},
  ): Promise<TestRun[]> {
    const key = JSON.stringify([hashPatch(patch), options.only, options.command]);
    const runs = this.finished.get(key) ?? [];
    if (runs.length === REPEATS) return runs;
    await withSandbox(this.bench.snapshot, withBaseCommands(patch), async (sandbox) => {
      do runs.push(await this.runIn(sandbox, purpose, options));
      while (runs.length < REPEATS && !runs.some((run) => options.isEnough?.(run)));
    });
    if (runs.length === REPEATS) this.finished.set(key, runs);
    return runs;
  }

  once(patch: Patch, purpose: string, options: RunOptions = {}): Promise<TestRun> {
    return withSandbox(this.bench.snapshot, withBaseCommands(patch), (sandbox) =>
      this.runIn(sandbox, purpose, options),
    );
  }

  async runIn(sandbox: Sandbox, purpose: string, options: RunOptions): Promise<TestRun> {
    const { only, command = this.baseline.command, timeoutMs = hangLimitMs(this.baseline.run.durationMs) } = options;
    const run = await runTests(sandbox, command, {
      only,
      timeoutMs: Math.min(timeoutMs, this.bench.limits.commandTimeoutMs),
    });
    await this.bench.onCommand(purpose, command, run);
    return run;
  }

  /** For a suite over the time budget: the test files that the patch touches, or that name a file that it changes. */
  async standIns({ test, source }: Sides): Promise<string[] | undefined> {
    if (this.files.size === 0 || this.baseline.run.durationMs <= this.bench.limits.suiteBudgetMs) return undefined;
    const related = new Set(pathsOf(test));
    const names = pathsOf(source).map(moduleName);
    for await (const { path, bytes } of this.bench.tree.files()) {
      if (this.files.has(path) && names.some((name) => path.includes(name) || bytes.includes(name))) related.add(path);
    }
    return related.size > 0 && [...this.files].some((file) => !related.has(file)) ? [...related].sort() : undefined;
  }

  baselineFor(only: readonly string[] | undefined): Baseline {
    return only ? { ...this.baseline, run: narrowedTo(only, this.baseline.run), isPartial: true } : this.baseline;
  }
}

/** The name under which a file is imported. */
function moduleName(path: string): string {
  const { dir, name } = posix.parse(path);
  return /^(index|__init__|mod)$/.test(name) ? posix.basename(dir) : name;
}
