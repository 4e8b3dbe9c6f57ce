import { needsTriage, triage } from '../../agent/triage.js';
import type { Lead } from '../../core/task.js';
import { findLeads } from '../../repair/leads.js';
import { admit } from '../../verify/admit.js';
import { verdictWithoutRuns } from '../../verify/verdicts.js';
import { conversationOf } from '../conversation.js';
import { gaveUp, unverified } from '../endings.js';
import type { StepFunction } from '../run.js';

const DOCUMENTATION = /\.(md|markdown|rst|adoc)$|(^|\/)(readme|changelog|license|authors)(\.txt)?$/i;

const isOnlyProse = ({ patch }: Lead) => patch.length > 0 && patch.every(({ path }) => DOCUMENTATION.test(path));

/** Reads the issue. It starts no sandbox, and makes one model call at most. */
export const understand: StepFunction = async (run) => {
  const { task, model } = run.state.started;
  const { tree, settings } = run.setup;
  if (task.givenPatch) {
    const { patch, refusal } = task.givenPatch;
    const reasons = admit(patch, { tree, ...settings });
    const lead = {
      ...task.givenPatch,
      refusal: refusal ?? (reasons.length > 0 ? verdictWithoutRuns('rejected', patch, reasons) : null),
    };
    await run.record({ type: 'understood', kind: 'testable', leads: [lead] });
    return undefined;
  }

  // A quoted diff cites no source, so a migration takes none.
  if (task.revision || task.goal === 'migrate') {
    await run.record({ type: 'understood', kind: 'testable', leads: [] });
    return undefined;
  }

  const leads = await findLeads(task, tree, model !== null);
  const [first] = leads;
  if (first && model === null && task.givenCheck === null && leads.every(isOnlyProse)) {
    return unverified(first.patch, 'The quoted diff changes only documentation, which no test can show.');
  }

  const shouldAsk = model !== null && leads.every(isOnlyProse) && needsTriage(task);
  const { kind, questions } = shouldAsk
    ? await triage(conversationOf(run, 'triage'), task)
    : { kind: 'testable' as const, questions: [] };
  if (kind === 'vague')
    return gaveUp(run.state, 'The issue does not say enough to write a test that fails.', questions);
  await run.record({ type: 'understood', kind, leads });
  return undefined;
};
