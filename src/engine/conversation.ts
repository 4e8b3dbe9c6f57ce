import type { Conversation } from '../agent/conversation.js';
import { prompt } from '../agent/prompts.js';
import { PatchPilotError } from '../core/errors.js';
import type { Run } from './run.js';

/** One of the run's conversations with the model, kept in its log and paid from its budget. */
export function conversationOf(run: Run, purpose: 'triage' | 'fixer'): Conversation {
  const { model } = run.setup;
  if (!model) {
    throw new PatchPilotError(
      'model_failed',
      'The run began with a model, and none is set now.',
      'Set its key again, and retry.',
    );
  }
  // A provider takes back only its own turns, so a run that resumes with another model starts afresh.
  const conversation = `${purpose} with ${model.name}`;
  return {
    model,
    system: prompt(purpose),
    signal: run.signal,
    messages: () => run.state.conversations[conversation] ?? [],
    add: (message) => run.record({ type: 'message_added', conversation, message }),
    remaining() {
      const { started, stepsUsed, usage } = run.state;
      return {
        steps: started.limits.steps - stepsUsed,
        tokens: started.limits.tokens - usage.inputTokens - usage.outputTokens,
      };
    },
  };
}
