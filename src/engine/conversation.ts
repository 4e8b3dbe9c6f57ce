import type { Conversation } from '../agent/conversation.js';
import { prompt } from '../agent/prompts.js';
import { PatchPilotError } from '../core/errors.js';
import type { EventOf } from '../core/events.js';
import type { Run } from './run.js';

/** One of the run's conversations with the model, kept in its log and paid from its budget. */
export function conversationOf(run: Run, conversation: EventOf<'message_added'>['conversation']): Conversation {
  const { model } = run.setup;
  if (!model) {
    throw new PatchPilotError(
      'model_failed',
      'The run began with a model, and none is set now.',
      'Set its key again, and retry.',
    );
  }
  return {
    model,
    system: prompt(conversation),
    signal: run.signal,
    // A provider takes back only its own turns, so a run that resumes with another model starts afresh.
    messages: () =>
      run.state.messages.flatMap((event) =>
        event.conversation === conversation && event.model === model.name ? event.message : [],
      ),
    add: (message) => run.record({ type: 'message_added', conversation, model: model.name, message }),
    remaining() {
      const { started, stepsUsed, usage } = run.state;
      return {
        steps: started.limits.steps - stepsUsed,
        tokens: started.limits.tokens - usage.inputTokens - usage.outputTokens,
      };
    },
  };
}
