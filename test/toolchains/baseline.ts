import type { SandboxProvider } from '../../src/core/ports/sandbox.js';
import { Installation } from '../../src/setup/installation.js';
import { recipeFor } from '../../src/setup/recipe.js';
import { NO_SETTINGS } from '../../src/setup/settings.js';
import { runTests } from '../../src/toolchains/run-tests.js';
import { localProvider } from '../support/sandboxes.js';
import { patchOf, treeOf } from '../support/trees.js';
import { type Files, LIMIT } from './project.js';

/** Installs a repository with no settings, and runs the command that its toolchain chooses, with a patch if given. */
export async function baselineOf(files: Files, patch: Files = {}, sandboxes: SandboxProvider = localProvider()) {
  const tree = await treeOf(files);
  const recipe = await recipeFor(tree, NO_SETTINGS);
  const signal = new AbortController().signal;
  const installation = await Installation.of(recipe, {
    sandboxes,
    signal,
    commandTimeoutMs: 0,
    onCommand: async () => {},
  });
  try {
    if (installation.failure) throw new Error(installation.failure.output);
    return await installation.lend(await patchOf(tree, patch), async (sandbox) => {
      const command = String(await recipe.toolchain?.findTestCommand(recipe.project, sandbox));
      return { command, run: await runTests(sandbox, command, LIMIT) };
    });
  } finally {
    await installation.snapshot.dispose();
  }
}
