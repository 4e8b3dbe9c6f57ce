import { hasCode } from '../core/errors.js';
import type { Patch } from '../core/patch.js';
import type { BaseTree } from '../core/ports/source.js';
import type { RunState } from '../core/run-state.js';
import { detectToolchain, findTestCommand } from '../toolchains/index.js';
import { imageFor } from '../verify/lab.js';
import { splitSides } from '../verify/sides.js';
import { hangLimitMs } from '../verify/suite.js';
import { withSandbox } from '../verify/workbench.js';
import { settingsFor } from './repository-config.js';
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
  if (patch.length === 0) return false;
  const { settings, limits } = await settingsFor(tree, services.settings, testCommand);
  const toolchain = await detectToolchain(tree);
  const snapshot = await services.sandboxes.snapshot(tree, await imageFor(tree, settings), signal);
  const timeoutMs = Math.min(limits.commandTimeoutMs, hangLimitMs(proof.prepared?.baseline?.run.durationMs ?? 0));
  try {
    const command =
      settings.testCommand ?? (await withSandbox(snapshot, [], (sandbox) => findTestCommand(toolchain, tree, sandbox)));
    if (!command) return false;
    const passes = (applied: Patch) =>
      withSandbox(snapshot, applied, async (sandbox) => (await sandbox.exec(command, { timeoutMs })).exitCode === 0);
    return !(await passes(splitSides(patch).test)) && (await passes(patch));
  } catch (error) {
    if (hasCode(error, 'patch_invalid')) return false;
    throw error;
  } finally {
    await snapshot.dispose();
  }
}
