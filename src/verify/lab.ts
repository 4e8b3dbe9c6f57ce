import type { EventOf } from '../core/events.js';
import type { SandboxProvider } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';
import { detectToolchain, FALLBACK_IMAGE, harnessOf } from '../toolchains/index.js';
import { type Baseline, measureBaseline } from './baseline.js';
import { Prover } from './prover.js';
import { Suite } from './suite.js';
import type { Workbench } from './workbench.js';

/** What the user and the repository say about running its tests. `null` leaves the choice to the toolchain. */
export interface RepositorySettings {
  image: string | null;
  testCommand: string | null;
  lintCommand: string | null;
  protectedPaths: readonly string[];
}

export async function imageFor(tree: BaseTree, settings: RepositorySettings): Promise<string> {
  return settings.image ?? (await detectToolchain(tree))?.image ?? FALLBACK_IMAGE;
}

interface LabOptions extends Pick<Workbench, 'limits' | 'onCommand'> {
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
    this.cachedProver ??= new Prover(
      new Suite(await this.bench(), baseline, await harnessOf(this.options.tree, baseline.command)),
      this.options.isGivenCheck,
    );
    return this.cachedProver;
  }

  async dispose(): Promise<void> {
    // A build that failed has cleaned up after itself, and its error has reached whoever asked for it.
    const bench = await this.pendingBench?.catch(() => undefined);
    await bench?.snapshot.dispose();
  }

  private async build(): Promise<Workbench> {
    const { tree, sandboxes, settings, signal, limits, onCommand } = this.options;
    const snapshot = await sandboxes.snapshot(tree, await imageFor(tree, settings), signal);
    return {
      tree,
      snapshot,
      protectedPaths: settings.protectedPaths,
      lintCommand: settings.lintCommand,
      limits,
      onCommand,
    };
  }
}
