import { z } from 'zod';
import { type Patch, pathsOf } from '../core/patch.js';
import type { Blueprint, Sandbox, SandboxProvider, Snapshot } from '../core/ports/sandbox.js';
import { changesDependencies } from './inputs.js';
import { type CommandListener, describeRefusals, InstallFailure, runInstall } from './install.js';
import { cacheKeyOf, commandsAgain, equip, NO_INSTALL, type Recipe } from './recipe.js';
import { tidyAfterInstall } from './tidy.js';

/** Installs take longer than tests, so a short limit on commands does not bind them. */
const MIN_INSTALL_TIMEOUT_MS = 15 * 60_000;
const LOOKUP_TIMEOUT_MS = 60_000;

const recordSchema = z.object({
  /** `null` where the dependencies came with the image or the user's folder. */
  hosts: z.array(z.string()).nullable(),
  leftovers: z.array(z.string()),
  /** A sentence for each host that an install could not reach, although it ended well. */
  refusals: z.array(z.string()).default([]),
});
type InstallRecord = z.infer<typeof recordSchema>;
const NOT_OURS: InstallRecord = { hosts: null, leftovers: [], refusals: [] };

export interface InstallationOptions {
  sandboxes: SandboxProvider;
  commandTimeoutMs: number;
  onCommand: CommandListener;
  signal: AbortSignal;
}

/** A tree with its dependencies, from which every sandbox of a run is opened. */
export class Installation {
  private readonly record: InstallRecord;

  /** @param failure why the snapshot holds the bare tree; the image may still have all that the tests need */
  private constructor(
    readonly recipe: Recipe,
    readonly snapshot: Snapshot,
    private readonly options: InstallationOptions,
    readonly failure: InstallFailure | null,
  ) {
    const bare = failure ? NOT_OURS : { ...NOT_OURS, hosts: [] };
    this.record = snapshot.installRecord === null ? bare : recordSchema.parse(JSON.parse(snapshot.installRecord));
  }

  static async of(recipe: Recipe, options: InstallationOptions): Promise<Installation> {
    const snapshotOf = (some: Recipe) => options.sandboxes.snapshot(blueprintOf(some, options), options.signal);
    try {
      return new Installation(recipe, await snapshotOf(recipe), options, null);
    } catch (error) {
      if (!(error instanceof InstallFailure)) throw error;
      const bare = await snapshotOf({ ...recipe, install: NO_INSTALL });
      return new Installation(recipe, bare, options, error);
    }
  }

  /** What the install put into the workspace: files, and the topmost of its folders. */
  get leftovers(): readonly string[] {
    return this.record.leftovers;
  }

  get refusals(): readonly string[] {
    return this.record.refusals;
  }

  /** Whether a sandbox with this patch is installed again. */
  isAffectedBy(patch: Patch): boolean {
    const { isInput, isManifest } = this.recipe;
    if (this.record.hosts !== null) return pathsOf(patch).some(isInput);
    return patch.some((change) => isManifest(change.path) && changesDependencies(change));
  }

  /**
   * Lends a fresh sandbox that holds the base and the patch. Throws an `InstallFailure` for the patch's dependencies.
   * @param installsAgain whatever the patch, so that two trees which are compared are treated alike
   */
  async lend<T>(
    patch: Patch,
    use: (sandbox: Sandbox) => Promise<T>,
    installsAgain = this.isAffectedBy(patch),
  ): Promise<T> {
    const sandbox = equip(await this.snapshot.open(), this.recipe);
    try {
      const commands = installsAgain ? await commandsAgain(this.recipe, patch) : [];
      const hosts = commands.length > 0 ? (this.record.hosts ?? (await this.installBase(sandbox))) : [];
      if (patch.length > 0) await sandbox.workspace.write(patch);
      await this.installWithin(hosts, sandbox, commands);
      return await use(sandbox);
    } finally {
      await sandbox.close();
    }
  }

  /** For a sandbox that holds the patch already. False if PatchPilot did not install the dependencies. */
  async installAgain(sandbox: Sandbox, patch: Patch): Promise<boolean> {
    const { hosts } = this.record;
    if (hosts !== null) await this.installWithin(hosts, sandbox, await commandsAgain(this.recipe, patch));
    return hosts !== null;
  }

  /** Dependencies that came from elsewhere cannot follow a patch, so the base's are installed after all. */
  private async installBase(sandbox: Sandbox): Promise<string[]> {
    const options = { ...installOptions(this.options), hosts: null };
    return (await runInstall(sandbox, this.recipe.install.commands, options)).reached;
  }

  /** Nobody has reviewed what brings this about, so it may reach only the hosts that the base's install did. */
  private async installWithin(hosts: readonly string[], sandbox: Sandbox, commands: readonly string[]): Promise<void> {
    await runInstall(sandbox, commands, { ...installOptions(this.options), hosts });
  }
}

function installOptions({ commandTimeoutMs, onCommand }: InstallationOptions) {
  return { timeoutMs: Math.max(commandTimeoutMs, MIN_INSTALL_TIMEOUT_MS), onCommand };
}

function blueprintOf(recipe: Recipe, options: InstallationOptions): Blueprint {
  const { tree, image, settings, install } = recipe;
  const bare = { tree, image, services: settings.services, cacheKey: cacheKeyOf(recipe) };
  if (install.commands.length === 0) return bare;
  return {
    ...bare,
    install: async (sandbox) => JSON.stringify(await installIn(equip(sandbox, recipe), recipe, options)),
  };
}

async function installIn(
  sandbox: Sandbox,
  { tree, install }: Recipe,
  options: InstallationOptions,
): Promise<InstallRecord> {
  const presence = install.isPresent && (await sandbox.exec(install.isPresent, { timeoutMs: LOOKUP_TIMEOUT_MS }));
  if (presence && presence.exitCode === 0) return NOT_OURS;
  const { reached, refused } = await runInstall(sandbox, install.commands, { ...installOptions(options), hosts: null });
  return {
    hosts: reached,
    refusals: describeRefusals(refused),
    leftovers: await tidyAfterInstall(tree, sandbox.workspace),
  };
}
