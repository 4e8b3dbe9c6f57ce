import { hasCode } from '../core/errors.js';
import type { Patch } from '../core/patch.js';
import type { BaseTree } from '../core/ports/source.js';
import type { RunState } from '../core/run-state.js';
import { Installation } from '../setup/installation.js';
import { recipeFor } from '../setup/recipe.js';
import { splitSides } from '../verify/sides.js';
import { hangLimitMs } from '../verify/suite.js';
import { settingsFor } from './repository-settings.js';
import type { Services } from './services.js';

/** The yardstick for `bench verify`: the command fails once with the test files alone, and passes once with all. */
export async function passesPlainGate(
  services: Services,
  tree: BaseTree,
  proof: RunState,
  testCommand: string | undefined,
  signal: AbortSignal,
): Promise<boolean> {
  const patch = proof.candidates[0]?.patch ?? [];
  const baseline = proof.prepared?.baseline;
  if (patch.length === 0 || !baseline) return false;
  const { settings, limits } = await settingsFor(tree, services.settings, testCommand);
  const options = { sandboxes: services.sandboxes, ...limits, onCommand: async () => {}, signal };
  const installation = await Installation.of(await recipeFor(tree, settings), options);
  const timeoutMs = Math.min(limits.commandTimeoutMs, hangLimitMs(baseline.run.durationMs));
  const passes = (applied: Patch) =>
    installation.lend(applied, async (sandbox) => (await sandbox.exec(baseline.command, { timeoutMs })).exitCode === 0);
  try {
    return !(await passes(splitSides(patch).test)) && (await passes(patch));
  } catch (error) {
    if (hasCode(error, 'patch_invalid', 'install_failed')) return false;
    throw error;
  } finally {
    await installation.snapshot.dispose();
  }
}
