import type { Conversation } from '../agent/conversation.js';
import { prompt } from '../agent/prompts.js';
import { threadOf } from '../agent/thread.js';
import { PatchPilotError } from '../core/errors.js';
import type { EventOf, RunEvent } from '../core/events.js';
import type { Budget } from '../core/ports/budget.js';
import type { Message, Model } from '../core/ports/model.js';
import { spentUsd } from '../core/usage.js';
import type { Run } from './run.js';

type ConversationName = EventOf<'message_added'>['conversation'];

/** These say how a step goes about its work, or that it was interrupted. Any other event is a result, and ends the part that led to it. */
const WORK_IN_PROGRESS: ReadonlySet<RunEvent['type']> = new Set([
  'step_started',
  'command_ran',
  'message_added',
  'run_ended',
  'run_resumed',
]);

/** In logs of version 1, a part that was cut short began anew with these words, and without its edits. */
const BEGUN_ANEW = 'The run was interrupted and the workspace was rebuilt';

/** One of the run's conversations with the model, kept in its log and paid from its budget. */
export function conversationOf(run: Run, conversation: ConversationName): Conversation {
  const { store, budget, onError } = run.setup;
  const model = modelFor(run, conversation);
  // A provider takes back only its own turns, so a run that resumes with another model starts afresh.
  const names = [model.name, model.fallback?.name];
  const messagesAfter = (seq: number) =>
    run.state.messages.flatMap((event) =>
      event.conversation === conversation && names.includes(event.model) && event.seq > seq ? event.message : [],
    );
  const { images = [] } = run.state.started.task.issue;
  return {
    model,
    system: prompt(conversation),
    images: conversation === 'setup' ? [] : images,
    signal: run.signal,
    budget: budget && settlingQuietly(budget, onError),
    messages: () => messagesAfter(0),
    async unfinishedPart() {
      if (messagesAfter(0).length === 0) return [];
      const lastResult = (await store.read()).findLast(({ type }) => !WORK_IN_PROGRESS.has(type));
      return sinceLastOpening(messagesAfter(lastResult?.seq ?? 0));
    },
    add(message) {
      const { name } = threadOf(model, [...messagesAfter(0), message]).model;
      return run.record({ type: 'message_added', conversation, model: name, message });
    },
    remaining() {
      const { started, stepsUsed, usage } = run.state;
      const { steps, tokens, usd = Number.POSITIVE_INFINITY } = started.limits;
      return {
        steps: steps - stepsUsed,
        tokens: tokens - usage.inputTokens - usage.outputTokens,
        usd: usd - spentUsd(run.state),
      };
    },
  };
}

/** Once the fallback has taken over, a conversation that begins later does not wait for the first model again. */
function modelFor({ setup: { model }, state }: Run, conversation: ConversationName): Model {
  if (!model) {
    throw new PatchPilotError(
      'model_failed',
      'The run began with a model, and none is set now.',
      'Set its key again, and retry.',
    );
  }
  const { fallback } = model;
  const hasBegun = state.messages.some((event) => event.conversation === conversation && event.model === model.name);
  return fallback && !hasBegun && state.messages.some((event) => event.model === fallback.name) ? fallback : model;
}

function sinceLastOpening(part: readonly Message[]): readonly Message[] {
  const anew = part.findLastIndex((message) => message.role === 'user' && message.text.startsWith(BEGUN_ANEW));
  return part.slice(Math.max(anew, 0));
}

/** A call that cannot be settled stays counted at its worst case, which is no reason to end the run. */
function settlingQuietly(budget: Budget, onError: (error: unknown) => void): Budget {
  return {
    async reserve(worstCase) {
      const answer = await budget.reserve(worstCase);
      return answer.kind === 'short' ? answer : { ...answer, settle: (used) => answer.settle(used).catch(onError) };
    },
  };
}
