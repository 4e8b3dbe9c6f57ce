import { hasCode } from '../../core/errors.js';
import type { Patch } from '../../core/patch.js';
import type { BaseTree } from '../../core/ports/source.js';
import type { RunState } from '../../core/run-state.js';
import { Lab } from '../../verify/lab.js';
import { splitSides } from '../../verify/sides.js';
import { hangLimitMs } from '../../verify/suite.js';
import type { Services } from '../services.js';
import { settingsFor } from '../settings/repository-settings.js';

/** The yardstick for `bench verify`: the command fails once with the test files alone, and passes once with all. */
export async function passesPlainGate(
  services: Services,
  tree: BaseTree,
  proof: RunState,
  testCommand: string | undefined,
  signal: AbortSignal,
): Promise<boolean> {
  const patch = proof.candidates[0]?.patch ?? [];
  if (patch.length === 0) return false;
  const configured = await settingsFor(tree, services.settings, testCommand);
  const { sandboxes } = services;
  const lab = new Lab({ ...configured, tree, sandboxes, isGivenCheck: false, onCommand: async () => {}, signal });
  try {
    const { baseline } = proof.prepared ?? (await lab.prepare());
    if (!baseline) return false;
    const { installation } = await lab.bench();
    const timeoutMs = Math.min(configured.limits.commandTimeoutMs, hangLimitMs(baseline.run.durationMs));
    const passes = (applied: Patch) =>
      installation.lend(
        applied,
        async (sandbox) => (await sandbox.exec(baseline.command, { timeoutMs })).exitCode === 0,
      );
    return !(await passes(splitSides(patch).test)) && (await passes(patch));
  } catch (error) {
    if (hasCode(error, 'patch_invalid', 'install_failed')) return false;
    throw error;
  } finally {
    await lab.dispose();
  }
}
