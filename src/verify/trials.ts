import { isSameFile, type Patch } from '../core/patch.js';
import type { Sandbox } from '../core/ports/sandbox.js';
import { isTestIn, type TestRun } from '../core/test-run.js';
import type { Verdict } from '../core/verdict.js';
import { withBaseCommands } from '../toolchains/index.js';
import type { Subject } from './before-and-after.js';
import { joinSides } from './sides.js';
import { ownTests } from './stages.js';
import type { Suite } from './suite.js';

/** Whether some test notices that the source side has been replaced by this one. */
export type Trial = (source: Patch, purpose: string) => Promise<boolean>;

/** Tries variants of a verified patch, one after another, and in one sandbox where that may be. */
export function withTrials<T>(
  suite: Suite,
  subject: Subject,
  verdict: Verdict,
  use: (isNoticed: Trial) => Promise<T>,
): Promise<T> {
  const { patch, sides, only } = subject;
  const passing = verdict.tests.filter(({ after }) => after === 'passed').map(({ test }) => test);
  // The patch's own tests notice most variants, so they go first.
  const own = verdict.suite && ownTests(suite, sides.test, only, verdict.failToPass);
  const stages = own ? [own, only] : [only];

  function notices(run: TestRun, files: readonly string[] | undefined): boolean {
    if (run.exitCode === null || !verdict.suite) return run.exitCode !== 0;
    const passed = new Set(run.tests?.filter(({ status }) => status === 'passed').map(({ id }) => id));
    if (run.exitCode === 0) passed.add(suite.baseline.command);
    return passing.some((id) => (files?.some((file) => isTestIn(file, id)) ?? true) && !passed.has(id));
  }

  // Many mutants of a loop never end.
  const timeoutMs = 5000 + 3 * suite.baseline.run.durationMs;
  function trialBy(run: Suite['once']): Trial {
    return async (source, purpose) => {
      const variant = joinSides({ test: sides.test, source });
      for (const files of stages) {
        if (notices(await run(variant, purpose, { only: files, timeoutMs }), files)) return true;
      }
      return false;
    };
  }

  if (!suite.mayShareSandbox || suite.bench.installation.isAffectedBy(sides.source))
    return use(trialBy((...args) => suite.once(...args)));
  return suite.bench.installation.lend(withBaseCommands(patch), (sandbox) => {
    const become = switcher(sandbox, withBaseCommands(patch));
    return use(
      trialBy(async (variant, purpose, options = {}) => {
        await become(withBaseCommands(variant));
        return suite.runIn(sandbox, purpose, options);
      }),
    );
  });
}

/** Returns a function that turns the sandbox's patch into another, by writing only the files that differ. */
function switcher(sandbox: Sandbox, initial: Patch): (next: Patch) => Promise<void> {
  let current = initial;
  return async (next) => {
    const reverted = current
      .filter(({ path }) => !next.some((change) => change.path === path))
      .map(({ path, before }) => ({ path, after: before }));
    const changed = next.filter(
      ({ path, after }) => !current.some((change) => change.path === path && isSameFile(change.after, after)),
    );
    current = next;
    await sandbox.workspace.write([...reverted, ...changed]);
  };
}
