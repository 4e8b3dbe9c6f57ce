import { z } from 'zod';
import { type Patch, pathsOf } from '../core/patch.js';
import type { Blueprint, Sandbox, SandboxProvider, Snapshot } from '../core/ports/sandbox.js';
import { type CommandListener, InstallFailure, runInstall } from './install.js';
import { cacheKeyOf, commandsAgain, equip, type Recipe } from './recipe.js';
import { tidyAfterInstall } from './tidy.js';

/** Installs take longer than tests, so a short limit on commands does not bind them. */
const MIN_INSTALL_TIMEOUT_MS = 15 * 60_000;
const LOOKUP_TIMEOUT_MS = 60_000;

const recordSchema = z.object({
  /** `null` where the dependencies came from elsewhere, so that a patch cannot have them installed again. */
  hosts: z.array(z.string()).nullable(),
  leftovers: z.array(z.string()),
});
type InstallRecord = z.infer<typeof recordSchema>;
const NOT_OURS: InstallRecord = { hosts: null, leftovers: [] };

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
    const bare = failure ? NOT_OURS : { hosts: [], leftovers: [] };
    this.record = snapshot.installRecord === null ? bare : recordSchema.parse(JSON.parse(snapshot.installRecord));
  }

  static async of(recipe: Recipe, options: InstallationOptions): Promise<Installation> {
    const snapshotOf = (some: Recipe) => options.sandboxes.snapshot(blueprintOf(some, options), options.signal);
    try {
      return new Installation(recipe, await snapshotOf(recipe), options, null);
    } catch (error) {
      if (!(error instanceof InstallFailure)) throw error;
      const bare = await snapshotOf({ ...recipe, install: { commands: [], again: [] } });
      return new Installation(recipe, bare, options, error);
    }
  }

  /** What the install put into the workspace: files, and the topmost of its folders. */
  get leftovers(): readonly string[] {
    return this.record.leftovers;
  }

  /** Lends a fresh sandbox that holds the base and the patch. Throws an `InstallFailure` for the patch's dependencies. */
  async lend<T>(patch: Patch, use: (sandbox: Sandbox) => Promise<T>): Promise<T> {
    const sandbox = equip(await this.snapshot.open(), this.recipe);
    try {
      if (patch.length > 0) await sandbox.workspace.write(patch);
      if (pathsOf(patch).some(this.recipe.isInput)) await this.installAgain(sandbox, patch);
      return await use(sandbox);
    } finally {
      await sandbox.close();
    }
  }

  /** Nobody has reviewed what brings this about, so it may reach only the hosts that the base's install did. */
  async installAgain(sandbox: Sandbox, patch: Patch): Promise<boolean> {
    const { hosts } = this.record;
    const again = await commandsAgain(this.recipe, patch);
    if (hosts === null || again.length === 0) return false;
    await runInstall(sandbox, again, { ...installOptions(this.options), hosts });
    return true;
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
  const hosts = await runInstall(sandbox, install.commands, { ...installOptions(options), hosts: null });
  return { hosts, leftovers: await tidyAfterInstall(tree, sandbox.workspace) };
}
