import { converse } from '../../agent/conversation.js';
import { paragraphs, sections } from '../../agent/prompts.js';
import { REVISER_TOOLS } from '../../agent/reviser.js';
import { revisionPrompt } from '../../agent/revision-prompts.js';
import { describeWorkspace } from '../../agent/summary.js';
import type { Ending } from '../../core/events.js';
import { sentBackCandidate } from '../../core/findings.js';
import type { Revision } from '../../core/revision.js';
import { count } from '../../core/text.js';
import { conversationOf } from '../conversation.js';
import { answered, leftUnanswered } from '../revision-endings.js';
import type { Run } from '../run.js';
import { stopped } from '../stops.js';
import { withWorkspace } from '../workspace.js';

/** One attempt by the model at what the reviewers ask, from the pull request as it stands. */
export async function revise(run: Run, revision: Revision): Promise<Ending | undefined> {
  const { state, record } = run;
  const conversation = conversationOf(run, 'reviser');
  const opening = paragraphs(...revisionPrompt(state, revision, conversation.messages().length === 0));
  const conclusion = await withWorkspace(run, sentBackCandidate(state)?.patch ?? revision.patch, (workspace) =>
    converse(
      conversation,
      opening,
      REVISER_TOOLS,
      { workspace, state, revision },
      {
        recap: async () => sections(...revisionPrompt(state, revision, true), await describeWorkspace(workspace)),
      },
    ),
  );

  if (conclusion.kind === 'answered') return answered(conclusion.response);
  if (conclusion.kind === 'revised') {
    await record({ type: 'candidate_proposed', number: state.candidates.length + 1, candidate: conclusion.candidate });
    return undefined;
  }
  if (conclusion.by === 'idleness') return leftUnanswered(conclusion.words);
  if (conclusion.by !== 'steps') return stopped(state, conclusion);
  const reason = `An attempt used its ${count(state.started.limits.steps, 'step')} without an answer.`;
  await record({ type: 'attempt_abandoned', reason });
  return undefined;
}
