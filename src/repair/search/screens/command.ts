import type { TestRun } from '../../../core/test-run.js';
import { changeBy, type Edit } from '../edits.js';
import type { Rig } from './rig.js';
import type { Outcome, Screen } from './screen.js';

const LIMIT_MEMORY = 'ulimit -c 0; ulimit -d 2097152 2>/dev/null';
const NEEDS_MORE_MEMORY = /Sanitizer|Cannot allocate|Could not reserve|out of memory|MemoryError/i;
/** For a failing test that hangs, and so gives no measure. */
const USUAL_LIMIT_MS = 5000;

/** Tries each edit with the repository's own test command. It is slow, and works for everything. */
export function commandScreen(rig: Rig): Screen {
  const { failingFiles, relatedFiles, bystanders } = rig.targets;
  let control: Promise<{ limitMs: number; prelude: string }> | undefined;

  async function measure() {
    const run = await rig.test(failingFiles, rig.surveyMs, LIMIT_MEMORY);
    const isStarved = NEEDS_MORE_MEMORY.test(run.output);
    const durationMs = isStarved ? rig.suite.baseline.run.durationMs : run.durationMs;
    return {
      limitMs: run.exitCode === null ? USUAL_LIMIT_MS : 1000 + 3 * durationMs,
      prelude: isStarved ? ':' : LIMIT_MEMORY,
    };
  }

  function judge({ exitCode, tests }: TestRun): Outcome {
    if (exitCode === null) return 'hung';
    const failures = tests?.filter(({ status }) => status === 'failed') ?? [];
    const isGood = failures.length > 0 ? failures.every(({ id }) => bystanders.has(id)) : exitCode === 0;
    return isGood ? 'passed' : 'failed';
  }

  async function outcomeOf(edit: Edit, patience: number): Promise<Outcome> {
    control ??= measure();
    const { limitMs, prelude } = await control;
    return rig.with([changeBy(edit)], async () => {
      const outcome = judge(await rig.test(failingFiles, patience * limitMs, prelude));
      if (outcome !== 'passed' || relatedFiles.length === 0) return outcome;
      return judge(await rig.test(relatedFiles, patience * (limitMs + 3 * rig.suite.baseline.run.durationMs), prelude));
    });
  }

  return {
    batchSize: 1,
    lookahead: 8,
    async run(edits, patience) {
      const outcomes = new Map<Edit, Outcome>();
      for (const edit of edits) outcomes.set(edit, await outcomeOf(edit, patience));
      return outcomes;
    },
  };
}
