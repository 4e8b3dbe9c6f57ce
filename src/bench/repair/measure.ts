import type { BaseTree } from '../../core/ports/source.js';
import { detachedSource, runForBench } from '../../runtime/runs/bench-run.js';
import type { Services } from '../../runtime/services.js';
import type { Entrant } from '../entrant.js';
import { explainError, type FixingBench, sourceFixOf } from '../fixing.js';
import { type Judge, judgeFor } from './judge.js';
import { factsOf, NOTHING_RAN, type RepairRun } from './results.js';
import type { RepairCase } from './suite.js';

export interface RepairBench extends FixingBench {
  entrants: readonly Entrant[];
  repeat: number;
  onTurn(row: RepairCase, entrant: Entrant): void;
}

type Measurement = Omit<RepairRun, 'case' | 'model' | 'repeat'>;
type Arena = { tree: BaseTree; services: Services; judge: Judge } | { error: string };

/** Case by case, so that the models can be compared wherever it stops. Throws only the signal's reason. */
export async function* measureSuite(cases: readonly RepairCase[], bench: RepairBench): AsyncGenerator<RepairRun> {
  for (const row of cases) {
    let arena: Arena | undefined;
    try {
      for (let repeat = 1; repeat <= bench.repeat; repeat++) {
        for (const entrant of bench.entrants.filter(({ stopped }) => !stopped)) {
          bench.signal.throwIfAborted();
          bench.onTurn(row, entrant);
          arena ??= await openArena(row, bench);
          const measurement = await measure(row, arena, entrant, bench);
          // What an interruption cut short is no failure of the case or the model.
          if (measurement.result === 'error' || measurement.outcome === 'cancelled') bench.signal.throwIfAborted();
          yield { case: row.id, model: entrant.name, repeat, ...measurement };
        }
      }
    } finally {
      if (arena && 'tree' in arena) await arena.tree.dispose();
    }
  }
}

async function openArena(row: RepairCase, { servicesFor, signal }: RepairBench): Promise<Arena> {
  let tree: BaseTree | undefined;
  try {
    const services = await servicesFor(row.repo);
    tree = await detachedSource(row.repo)(signal);
    return { tree, services, judge: await judgeFor(row, tree, services, signal) };
  } catch (error) {
    await tree?.dispose();
    return { error: explainError(error) };
  }
}

async function measure(row: RepairCase, arena: Arena, entrant: Entrant, bench: RepairBench): Promise<Measurement> {
  if ('error' in arena) return { result: 'error', reason: arena.error, ...NOTHING_RAN };
  const { tree, services, judge } = arena;
  const { signal, onEvent, out: folder } = bench;
  let facts = NOTHING_RAN;
  try {
    const startedAt = performance.now();
    const request = { tree, issue: row.issue, givenCheck: row.givenCheck, model: entrant.model };
    const run = await runForBench(services, { ...request, folder, signal, onEvent });
    const fix = sourceFixOf(run.state);
    facts = factsOf(run, fix, performance.now() - startedAt);

    const { outcome, reason } = run.state.ending;
    const error = entrant.errorIn(run.state);
    if (error) return { result: 'error', reason: error, ...facts };
    if (outcome !== 'verified') return { result: 'not_fixed', reason, ...facts };
    const objection = await judge(fix);
    return { result: objection ? 'verified_but_wrong' : 'fixed', reason: objection, ...facts };
  } catch (error) {
    return { result: 'error', reason: explainError(error), ...facts };
  }
}
