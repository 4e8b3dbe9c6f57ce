import type { SandboxProvider } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';
import { treeWith } from '../core/tree-with.js';
import { Installation } from '../setup/installation.js';
import { recipeFor } from '../setup/recipe.js';
import type { RepositorySettings } from '../setup/settings.js';
import { harnessOf } from '../toolchains/index.js';
import { type Baseline, measureBaseline, type Preparation } from './baseline.js';
import { Prover } from './prover.js';
import { Suite } from './suite.js';
import type { Workbench } from './workbench.js';

interface LabOptions extends Pick<Workbench, 'limits' | 'onCommand' | 'migration'> {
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

  async prepare(): Promise<Preparation> {
    return measureBaseline(await this.bench(), this.options.isGivenCheck);
  }

  async prover(baseline: Baseline): Promise<Prover> {
    const bench = await this.bench();
    const harness = await harnessOf(bench.installation.recipe.project, baseline.command);
    this.cachedProver ??= new Prover(new Suite(bench, baseline, harness, this.options.isGivenCheck));
    return this.cachedProver;
  }

  async dispose(): Promise<void> {
    // A build that failed has cleaned up after itself, and its error has reached whoever asked for it.
    const bench = await this.pendingBench?.catch(() => undefined);
    await bench?.installation.snapshot.dispose();
  }

  private async build(): Promise<Workbench> {
    const { settings, limits, onCommand, migration } = this.options;
    const upgrade = migration?.upgrade;
    const tree = upgrade ? await treeWith(this.options.tree, upgrade.patch) : this.options.tree;
    const usual = await recipeFor(tree, settings);
    // Dependencies that come with the image or the user's folder are those from before the upgrade.
    const recipe = upgrade ? { ...usual, install: { ...usual.install, isPresent: undefined } } : usual;
    const installation = await Installation.of(recipe, { ...this.options, ...limits });
    return { tree, installation, protectedPaths: settings.protectedPaths, limits, onCommand, migration };
  }
}
