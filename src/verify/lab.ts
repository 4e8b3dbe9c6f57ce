import { hasCode } from '../core/errors.js';
import type { EventOf } from '../core/events.js';
import type { Patch } from '../core/patch.js';
import type { SandboxProvider } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';
import type { Verdict } from '../core/verdict.js';
import { detectToolchain, FALLBACK_IMAGE } from '../toolchains/index.js';
import { admit } from './admit.js';
import { type Baseline, measureBaseline, NO_TEST_COMMAND } from './baseline.js';
import { createProver, type Prover } from './prover.js';
import { inconclusive, verdictWithoutRuns } from './verdicts.js';
import type { Workbench } from './workbench.js';

/** What the user and the repository say about running its tests. `null` leaves the choice to the toolchain. */
export interface RepositorySettings {
  image: string | null;
  testCommand: string | null;
  protectedPaths: readonly string[];
}

interface LabOptions extends Pick<Workbench, 'commandTimeoutMs' | 'onCommand'> {
  tree: BaseTree;
  sandboxes: SandboxProvider;
  settings: RepositorySettings;
  /** The user says that the test command fails because of the bug. */
  isGivenCheck: boolean;
  signal: AbortSignal;
}

/** Owns the snapshot of one base. It is built on first use, so a resumed run gets a new one without asking. */
export class Lab {
  private pendingBench?: Promise<Workbench>;
  private cachedProver?: Prover;

  constructor(private readonly options: LabOptions) {}

  bench(): Promise<Workbench> {
    this.pendingBench ??= this.build();
    return this.pendingBench;
  }

  async prepare(): Promise<Pick<EventOf<'prepared'>, 'image' | 'baseline' | 'problem'>> {
    const { tree, settings, isGivenCheck } = this.options;
    const bench = await this.bench();
    const choice = { toolchain: await detectToolchain(tree), command: settings.testCommand, isGivenCheck };
    return { image: bench.snapshot.image, ...(await measureBaseline(bench, choice)) };
  }

  async prover(baseline: Baseline): Promise<Prover> {
    this.cachedProver ??= createProver(await this.bench(), baseline, this.options.isGivenCheck);
    return this.cachedProver;
  }

  /** The whole proof of one patch, from the baseline on. */
  async verify(patch: Patch): Promise<Verdict> {
    const refusals = admit(patch, { tree: this.options.tree, ...this.options.settings });
    if (refusals.length > 0) return verdictWithoutRuns('rejected', patch, refusals);
    try {
      const { baseline, problem } = await this.prepare();
      if (baseline && !problem?.isCertain) return await (await this.prover(baseline)).prove(patch);
      return inconclusive(patch, problem ?? NO_TEST_COMMAND, baseline?.run.output);
    } catch (error) {
      if (!hasCode(error, 'image_unusable')) throw error;
      return inconclusive(patch, { code: 'setup_failed', message: error.message, remedy: error.remedy });
    }
  }

  async dispose(): Promise<void> {
    // A build that failed has cleaned up after itself, and its error has reached whoever asked for it.
    const bench = await this.pendingBench?.catch(() => undefined);
    await bench?.snapshot.dispose();
  }

  private async build(): Promise<Workbench> {
    const { tree, sandboxes, settings, signal, commandTimeoutMs, onCommand } = this.options;
    const image = settings.image ?? (await detectToolchain(tree))?.image ?? FALLBACK_IMAGE;
    const snapshot = await sandboxes.snapshot(tree, image, signal);
    return { tree, snapshot, protectedPaths: settings.protectedPaths, commandTimeoutMs, onCommand };
  }
}
