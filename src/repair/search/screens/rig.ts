import { readFile } from 'node:fs/promises';
import { assetUrl } from '../../../core/assets.js';
import type { FileChange } from '../../../core/patch.js';
import type { Sandbox } from '../../../core/ports/sandbox.js';
import type { TestRun } from '../../../core/test-run.js';
import { shellQuote } from '../../../core/text.js';
import { runTests } from '../../../toolchains/run-tests.js';
import type { Suite } from '../../../verify/suite.js';
import type { Targets } from '../targets.js';

const MAX_RESULT_BYTES = 32 * 1024 * 1024;

/** A folder of the sandbox, for one start of a probe. */
export interface Job {
  path: string;
  write(files: Record<string, string>): Promise<void>;
  /** The text of each file whose name starts so. */
  read(prefix: string): Promise<string[]>;
}

/** The one sandbox of a search, which holds the base and the failing test. Nothing in it outlasts the deadline. */
export class Rig {
  private jobs = 0;

  constructor(
    readonly sandbox: Sandbox,
    readonly suite: Suite,
    readonly targets: Targets,
    private readonly deadline: number,
  ) {}

  get msLeft(): number {
    return Math.max(0, this.deadline - Date.now());
  }

  /** For a run of the unedited code, which may hang. */
  get surveyMs(): number {
    const { exitCode, durationMs } = this.suite.baseline.run;
    return Math.min(this.msLeft / 2, 10_000 + (exitCode === null ? 0 : 3 * durationMs));
  }

  /** @param prelude shell commands that go before the test command */
  test(only: readonly string[] | undefined, timeoutMs: number, prelude: string): Promise<TestRun> {
    // Python takes a .pyc for fresh if the source has the same size and was written in the same second.
    const command = `export PYTHONDONTWRITEBYTECODE=1; ${prelude}; ${this.suite.baseline.command}`;
    const limit = Math.min(timeoutMs, this.msLeft, this.suite.bench.limits.commandTimeoutMs);
    return runTests(this.sandbox, command, { only, timeoutMs: Math.max(1, Math.round(limit)) });
  }

  /** Runs the test command with the job's probe switched on, and logs it. */
  async testWith(job: Job, only: readonly string[] | undefined, timeoutMs = this.msLeft): Promise<TestRun> {
    const run = await this.test(only, timeoutMs, `export PATCHPILOT_SEARCH=${shellQuote(job.path)}`);
    await this.suite.bench.onCommand('search', this.suite.baseline.command, run);
    return run;
  }

  async with<T>(changes: readonly FileChange[], use: () => Promise<T>): Promise<T> {
    const { workspace } = this.sandbox;
    await workspace.write(changes);
    const result = await use();
    await workspace.write(changes.map(({ path, before }) => ({ path, after: before })));
    return result;
  }

  /** @param probe a file of `assets/probes/search` */
  async newJob(probe: string, settings: object = {}): Promise<Job> {
    const { scratch } = this.sandbox;
    const name = `search-${++this.jobs}`;
    const job: Job = {
      path: `${scratch.path}/${name}`,
      write: (files) =>
        scratch.write(
          Object.entries(files).map(([file, text]) => ({
            path: `${name}/${file}`,
            after: { mode: '100644', bytes: Buffer.from(text) },
          })),
        ),
      async read(prefix) {
        const texts: string[] = [];
        const skipFolder = (path: string) => path !== name;
        const skipFile = (path: string) => !path.startsWith(`${name}/${prefix}`);
        for await (const { bytes } of scratch.scan({ maxBytes: MAX_RESULT_BYTES, skipFolder, skipFile }))
          texts.push(bytes?.toString() ?? '');
        return texts;
      },
    };
    await job.write({
      [probe]: await readFile(assetUrl(`probes/search/${probe}`), 'utf8'),
      'job.json': JSON.stringify({ seconds: this.msLeft / 1000, ...settings }),
    });
    return job;
  }
}
