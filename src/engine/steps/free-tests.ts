import { posix } from 'node:path';
import type { Patch } from '../../core/patch.js';
import { reportOf } from '../../core/task.js';
import { testsFromIssue } from '../../repair/examples/index.js';
import { failuresAbout, failuresNamedIn } from '../../repair/failing-already.js';
import type { Baseline } from '../../verify/baseline.js';
import type { Run } from '../run.js';

interface FrozenTest {
  test: Patch;
  failing: string[];
  output: string;
}

/** A failing test that costs no model call. One that does not fail as it should is passed over in silence. */
export async function findFreeTest(run: Run, baseline: Baseline): Promise<FrozenTest | undefined> {
  const prover = await run.lab.prover(baseline);
  for await (const { test, among } of freeTests(run, baseline)) {
    if (among?.length === 0) continue;
    const result = await prover.reproduce(test, among);
    if (result.kind === 'fails') return { test, failing: result.failing, output: result.output };
  }
  return undefined;
}

/** The surest first. */
async function* freeTests(run: Run, baseline: Baseline): AsyncIterable<{ test: Patch; among?: string[] }> {
  const { started, ranking } = run.state;
  const { issue, hint } = started.task;
  yield { test: [], among: failuresNamedIn(reportOf(started.task), baseline.run) };

  const map = await run.codeMap();
  for (const test of await testsFromIssue({ issue, hint, tree: run.setup.tree, baseline, map })) yield { test };

  // Such a test may fail for a reason of its own, which a model can see and the ranking cannot.
  const [top] = started.model === null ? (ranking ?? []) : [];
  if (!top) return;
  const subjects = [...top.functions.slice(0, 1).map(({ name }) => name), posix.parse(top.path).name];
  yield { test: [], among: failuresAbout(subjects, baseline.run) };
}
