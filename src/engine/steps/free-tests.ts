import { posix } from 'node:path';
import type { Patch } from '../../core/patch.js';
import { reportOf } from '../../core/task.js';
import { failuresAbout, failuresNamedIn } from '../../repair/failing-already.js';
import type { Baseline } from '../../verify/baseline.js';
import { rankingOf } from '../ranking.js';
import type { Run } from '../run.js';

interface FrozenTest {
  test: Patch;
  failing: string[];
  output: string;
}

/** A failing test that costs no model call. One that does not fail as it should is passed over in silence. */
export async function findFreeTest(run: Run, baseline: Baseline): Promise<FrozenTest | undefined> {
  const report = reportOf(run.state.started.task);
  return (
    (await steadyAmong(run, baseline, failuresNamedIn(report, baseline.run))) ?? (await tiedByRanking(run, baseline))
  );
}

/** A test may fail for a reason of its own, so this is the last resort, and left to a model where there is one. */
async function tiedByRanking(run: Run, baseline: Baseline): Promise<FrozenTest | undefined> {
  if (run.state.started.model !== null || baseline.run.exitCode === 0) return undefined;
  const [top] = await rankingOf(run);
  return top && steadyAmong(run, baseline, failuresAbout([posix.parse(top.path).name], baseline.run));
}

async function steadyAmong({ lab }: Run, baseline: Baseline, ids: readonly string[]): Promise<FrozenTest | undefined> {
  const result = ids.length > 0 ? await (await lab.prover(baseline)).reproduce([], ids) : undefined;
  return result?.kind === 'fails' ? { test: [], failing: result.failing, output: result.output } : undefined;
}
