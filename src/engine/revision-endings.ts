import type { Ending } from '../core/events.js';
import type { Response } from '../core/revision.js';
import type { RunState } from '../core/run-state.js';
import { count } from '../core/text.js';
import { verified } from './endings.js';

export function answered(response: Response): Ending {
  return { outcome: 'no_change', reason: 'The pull request is unchanged.', response };
}

export function revised(state: RunState): Ending {
  if (state.publication?.kind !== 'withheld') return verified(state);
  return {
    outcome: 'verified',
    reason:
      'A revision was proved, but meanwhile someone pushed to the pull request or closed it, so nothing was added.',
    remedy: 'Ask again, and the revision starts from the new head.',
  };
}

export function noRevisionHeld({ attempts, setbacks }: RunState): Ending {
  const reason = `No revision held up in ${count(attempts, 'attempt')}, so the pull request is unchanged.`;
  return {
    outcome: 'unresolved',
    reason: [reason, ...new Set(setbacks)].join(' '),
    remedy: 'A word on what the rejected revisions missed.',
  };
}

export function leftUnanswered(words: string): Ending {
  return { outcome: 'unresolved', reason: `The model stopped without an answer.${words && ` It said: “${words}”`}` };
}

export const NO_MODEL_TO_REVISE: Ending = {
  outcome: 'unresolved',
  reason: 'Answering a review or a failed check takes a model, and this PatchPilot has none.',
  remedy: "Set a model's key where PatchPilot runs. Until then, push the change yourself: it will not be overwritten.",
};

export const REVISED_FIX_FELL: Ending = {
  outcome: 'unresolved',
  reason: 'The revised fix does not hold on the new base. A new fix would undo the revisions, so none was sought.',
  remedy: 'Merge the base into the pull request yourself, or close it to start afresh.',
};
