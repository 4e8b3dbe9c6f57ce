import { hashPatch } from '../core/patch.js';
import type { RunState } from '../core/run-state.js';
import type { Candidate } from '../core/task.js';

/** 0 where no search is wanted. */
export function searchBudgetOf({ started: { limits, model, task }, reproduction }: RunState): number {
  // Any edit that hides a crash would pass such a test, and there is nobody to turn it down.
  if (model === null) return reproduction?.origin === 'crash' ? 0 : (limits.searchBudgetMs ?? 0);
  // A retry that asks a model for another fix must not get the same edit again.
  return task.earlierFix ? 0 : (limits.searchBudgetWithModelMs ?? 0);
}

/** The search is still to run, or its finds wait for the model's choice. */
export function isSearchDue(state: RunState): boolean {
  const { reproduction, search, editChoice, started } = state;
  // A blind edit can cite nothing.
  if (!reproduction || state.subject || searchBudgetOf(state) === 0) return false;
  if (!search) return true;
  const isThin = reproduction.failing.length === 1 || reproduction.origin === 'crash' || search.isCutShort;
  const isInDoubt = search.finds.length > (isThin ? 0 : 1);
  return isInDoubt && started.model !== null && !editChoice;
}

/** The next find that is worth a full proof. */
export function nextFind({ search, editChoice, candidates }: RunState): Candidate | undefined {
  const tried = new Set(candidates.map(({ patch }) => hashPatch(patch)));
  return search?.finds.find(
    (find, index) => !tried.has(hashPatch(find.patch)) && (!editChoice || editChoice.index === index),
  );
}
