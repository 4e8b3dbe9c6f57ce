import type { Patch } from '../core/patch.js';
import type { CommandResult } from '../core/test-run.js';
import { findLintCommands, harnessOf, isLintSetting, withBaseCommands } from '../toolchains/index.js';
import { gistOf } from './phase.js';
import { names } from './test-files.js';
import type { Addition } from './verdicts.js';
import type { Workbench } from './workbench.js';

/** Holds a patch to each linter that the base passes, with the base's settings. A missing linter fails there too. */
export function createLinter(bench: Workbench): (patch: Patch) => Promise<Addition> {
  const passesOnBase = new Map<string, boolean>();

  const runAll = (commands: readonly string[], patch: Patch, purpose: string) =>
    bench.installation.lend(patch, async (sandbox) => {
      const results: (CommandResult & { command: string })[] = [];
      for (const command of commands) {
        const result = await sandbox.exec(command, { timeoutMs: bench.limits.commandTimeoutMs });
        await bench.onCommand(purpose, command, result);
        results.push({ ...result, command });
      }
      return results;
    });

  return async (patch) => {
    const { settings, project } = bench.installation.recipe;
    const configured = settings.lintCommand === null ? await findLintCommands(project) : [settings.lintCommand];
    const commands = configured.filter((command) => passesOnBase.get(command) !== false);
    if (commands.length === 0) return {};
    const harness = await harnessOf(project, commands.join('\n'));
    const isLinter = (path: string) =>
      isLintSetting(path) || (/lint|style|check/i.test(path) && !path.startsWith('src/') && names(harness, path));
    const results = await runAll(commands, withBaseCommands(patch.filter(({ path }) => !isLinter(path))), 'lint');

    // The base is linted only when that decides something.
    const failed = results.filter(({ exitCode }) => exitCode !== 0);
    const unknown = failed.map(({ command }) => command).filter((command) => !passesOnBase.has(command));
    for (const { command, exitCode } of unknown.length > 0 ? await runAll(unknown, [], 'lint base') : []) {
      passesOnBase.set(command, exitCode === 0);
    }
    const broken = failed.filter(({ command }) => passesOnBase.get(command));
    return {
      linted: results.filter(({ exitCode }) => exitCode === 0).map(({ command }) => command),
      reasons: broken.map(({ command }) => ({
        code: 'lint_failed',
        message: `\`${command}\` passes on the base, and fails with the patch.`,
      })),
      outputAfter: gistOf(broken.map(({ output }) => output).join('\n')),
    };
  };
}
