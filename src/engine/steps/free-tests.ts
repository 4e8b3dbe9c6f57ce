import { posix } from 'node:path';
import type { EventOf } from '../../core/events.js';
import { reportOf } from '../../core/task.js';
import { testsFromIssue } from '../../repair/examples/index.js';
import { failuresAbout, failuresNamedIn } from '../../repair/failing-already.js';
import type { Baseline } from '../../verify/baseline.js';
import type { Run } from '../run.js';

type FrozenTest = Pick<EventOf<'reproduced'>, 'test' | 'failing' | 'output' | 'origin'>;
type FreeTest = Pick<FrozenTest, 'test' | 'origin'> & { among?: string[] };

/** A failing test that costs no model call. One that does not fail as it should is passed over in silence. */
export async function findFreeTest(run: Run, baseline: Baseline): Promise<FrozenTest | undefined> {
  const prover = await run.lab.prover(baseline);
  for await (const { test, among, origin } of freeTests(run, baseline)) {
    if (among?.length === 0) continue;
    const result = await prover.reproduce(test, among);
    if (result.kind === 'fails') return { test, origin, failing: result.failing, output: result.output };
  }
  return undefined;
}

/** The surest first. */
async function* freeTests(run: Run, baseline: Baseline): AsyncIterable<FreeTest> {
  const { started, ranking } = run.state;
  const { issue, hint } = started.task;
  const report = reportOf(started.task);
  yield { test: [], origin: 'named', among: failuresNamedIn(report, baseline.run) };

  const request = { issue, hint, tree: run.setup.tree, baseline, map: await run.codeMap() };
  const stated = await testsFromIssue({ ...request, statedOnly: true });
  for (const test of stated) yield { test, origin: 'example' };
  for (const test of stated.length > 0 ? [] : await testsFromIssue(request)) yield { test, origin: 'crash' };

  // Such a test may fail for a reason of its own, which a model can see and the ranking cannot.
  const [top] = started.model === null ? (ranking ?? []) : [];
  if (!top) return;
  const subjects = [...top.functions.slice(0, 1).map(({ name }) => name), posix.parse(top.path).name];
  yield { test: [], origin: 'named', among: failuresAbout(subjects, report, baseline.run) };
}
