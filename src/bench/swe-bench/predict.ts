import { diffText } from '../../core/diff.js';
import { PatchPilotError } from '../../core/errors.js';
import { issueFromText } from '../../core/issue-text.js';
import type { RunState } from '../../core/run-state.js';
import { costUsd } from '../../core/usage.js';
import { commitSource, runForBench } from '../../runtime/runs/bench-run.js';
import { localBase, withTree } from '../../runtime/runs/changes.js';
import type { TracedRun } from '../../runtime/runs/traced-run.js';
import { findRepository } from '../cases.js';
import type { Entrant } from '../entrant.js';
import { explainError, type FixingBench, sourceFixOf } from '../fixing.js';
import type { Instance } from './instances.js';

export interface SweBench extends FixingBench {
  entrant: Entrant;
  /** A folder of clones. Without one, each commit is fetched from `remote`. */
  repositories: string | undefined;
  remote: string;
}

export interface Predicted {
  id: string;
  outcome: string;
  reason: string;
  /** Empty if no fix was verified; `null` if the instance never had its chance, and is to be tried again. */
  patch: string | null;
  usage: RunState['usage'] | null;
  costUsd: number | null;
  trace: string | null;
}

/** Throws only the signal's reason. */
export async function predict(instance: Instance, bench: SweBench): Promise<Predicted> {
  const { id } = instance;
  try {
    const { state, trace } = await runOn(instance, bench);
    const { outcome, reason } = state.ending;
    if (outcome === 'cancelled') bench.signal.throwIfAborted();
    const error = bench.entrant.errorIn(state);
    const patch = error || outcome === 'setup_failed' ? null : diffText(sourceFixOf(state));
    return { id, outcome, reason: error ?? reason, patch, usage: state.usage, costUsd: costUsd(state), trace };
  } catch (error) {
    bench.signal.throwIfAborted();
    return { id, outcome: 'error', reason: explainError(error), patch: null, usage: null, costUsd: null, trace: null };
  }
}

/** Either source copies the commit's tree alone, so no sandbox holds the history in which the bug was fixed. */
async function runOn(instance: Instance, bench: SweBench): Promise<TracedRun> {
  const { repo, commit, statement } = instance;
  const { repositories, remote, entrant, out, signal, onEvent } = bench;
  const clone = repositories && findRepository(instance, repositories);
  if (repositories && !clone)
    throw new PatchPilotError('usage', `${repositories} holds no folder for ${repo}.`, 'Clone it there.');
  const source = clone
    ? localBase(clone, commit, [])
    : commitSource(`${remote.replace(/\/+$/, '')}/${repo}.git`, commit);
  // What is installed in a clone belongs to a later day, and may be the fixed package itself.
  const services = await bench.servicesFor(out);
  return withTree(source, signal, (tree) =>
    runForBench(services, {
      tree,
      issue: issueFromText(statement),
      model: entrant.model,
      folder: out,
      signal,
      onEvent,
    }),
  );
}
