import { hashPatch } from '../core/patch.js';
import type { RunState } from '../core/run-state.js';
import type { Candidate } from '../core/task.js';

/** 0 where no search is wanted. */
export function searchBudgetOf({ started: { limits, model, task } }: RunState): number {
  if (model === null) return limits.searchBudgetMs ?? 0;
  // A retry that asks a model for another fix must not get the same edit again.
  return task.earlierFix ? 0 : (limits.searchBudgetWithModelMs ?? 0);
}

/** The search is still to run, or its finds wait for the model's choice. */
export function isSearchDue(state: RunState): boolean {
  const { reproduction, search, editChoice, started } = state;
  if (!reproduction || searchBudgetOf(state) === 0) return false;
  if (!search) return true;
  const isInDoubt = search.finds.length > 1 || (search.finds.length === 1 && reproduction.failing.length === 1);
  return isInDoubt && started.model !== null && !editChoice;
}

/** The next find that is worth a full proof. */
export function nextFind({ search, editChoice, candidates }: RunState): Candidate | undefined {
  const tried = new Set(candidates.map(({ patch }) => hashPatch(patch)));
  return search?.finds.find(
    (find, index) => !tried.has(hashPatch(find.patch)) && (!editChoice || editChoice.index === index),
  );
}
