import { chooseEdit } from '../../agent/chooser.js';
import { hasCode } from '../../core/errors.js';
import { reportOf } from '../../core/task.js';
import { searchForFix } from '../../repair/search/index.js';
import { conversationOf } from '../conversation.js';
import type { Run } from '../run.js';
import { searchBudgetOf } from '../searching.js';
import { unlessBroken } from '../unless-broken.js';

/** Looks for a small edit that mends the frozen test. Once that is done, lets the model pick among doubtful finds. */
export async function search(run: Run): Promise<undefined> {
  const { state, lab, record } = run;
  const { reproduction, prepared } = state;
  if (state.search) return letModelChoose(run);
  if (!reproduction || !prepared?.baseline) throw new Error('A search needs a failing test.');

  const searching = searchForFix({
    suite: (await lab.prover(prepared.baseline)).suite,
    failure: reproduction,
    report: reportOf(state.started.task),
    ranked: state.ranking?.map(({ path }) => path) ?? [],
    budgetMs: searchBudgetOf(state),
    signal: run.signal,
  });
  const result = await unlessBroken(run, searching, { tried: 0, isCutShort: false, finds: [] });
  await record({ type: 'searched', ...result });
}

async function letModelChoose(run: Run): Promise<undefined> {
  const { state, setup, record } = run;
  const choice = await chooseEdit(conversationOf(run, 'chooser'), state, state.search?.finds ?? []).catch((error) => {
    if (!hasCode(error, 'model_failed')) throw error;
    setup.onError(error);
  });
  // Without an answer, the likeliest is as good as in a run with no model, and its confidence says as much.
  await record({ type: 'edit_chosen', ...(choice ?? { index: 0, reason: null }) });
}
