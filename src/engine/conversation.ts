import { isDeepStrictEqual } from 'node:util';
import type { Conversation } from '../agent/conversation.js';
import { prompt } from '../agent/prompts.js';
import { restartOf, termsOf, threadOf } from '../agent/thread.js';
import { PatchPilotError } from '../core/errors.js';
import { EVENT_VERSION, type EventOf, type RunEvent } from '../core/events.js';
import type { Budget } from '../core/ports/budget.js';
import type { Message, Model, Restart } from '../core/ports/model.js';
import { spentUsd } from '../core/usage.js';
import type { Run } from './run.js';

type Said = EventOf<'message_added'>;
type ConversationName = Said['conversation'];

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
  const model = modelOf(run);
  const said = () => saidIn(run, conversation);
  const messagesAfter = (seq: number) => said().flatMap((event) => (event.seq > seq ? event.message : []));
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
    dueRestart: () => dueRestart(run, model, said()),
    add(message) {
      // Until a summary is added, the thread stays that of the model which began it.
      const name = (!restartOf(message) && said().at(-1)?.model) || threadOf(model, [message]).model.name;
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

function modelOf({ setup: { model } }: Run): Model {
  if (!model) {
    throw new PatchPilotError(
      'model_failed',
      'The run began with a model, and none is set now.',
      'Set its key again, and retry.',
    );
  }
  return model;
}

/** In logs of versions 1 and 2, another model began afresh with no summary, and was sent only its own turns. */
function saidIn({ state }: Run, conversation: ConversationName): Said[] {
  const all = state.messages.filter((event) => event.conversation === conversation);
  const afresh = all.findLast(({ model, message }, index) => model !== all[index - 1]?.model && !restartOf(message));
  return all.filter(({ seq, model }) => !afresh || seq >= afresh.seq || model === afresh.model);
}

/**
 * Once the fallback has taken over, a conversation that begins later does not wait for the first model again. A thread
 * cannot go on with another model, nor under another release's prompt and tools: providers refuse its turns. And what
 * faults had taught a run that ended in an error no longer holds, since someone has seen to them.
 */
async function dueRestart({ state, setup }: Run, model: Model, said: readonly Said[]): Promise<Restart | undefined> {
  const restarts = state.messages.filter(({ message }) => restartOf(message));
  const events = restarts.length > 0 ? await setup.store.read() : [];
  const failedAt = events.findLast((event) => event.type === 'run_ended' && event.outcome === 'error')?.seq ?? 0;
  const { fallback } = model;
  const last = said.at(-1);
  if (!last) {
    const tookOver = ({ seq, model, message }: Said) =>
      seq > failedAt && model === fallback?.name && restartOf(message)?.isFallback;
    return fallback && restarts.some(tookOver) ? { cause: 'unavailable', ...termsOf(fallback, true) } : undefined;
  }

  const thread = threadOf(
    model,
    said.map(({ message }) => message),
  );
  const asSet = termsOf(model, false);
  const { isFallback, lacksTools, contextTokens } = thread;
  const isOutdated =
    !said.some(({ seq, message }) => seq > failedAt && restartOf(message)) &&
    !isDeepStrictEqual({ isFallback, lacksTools, contextTokens }, asSet);
  const isForeign = thread.model.name !== last.model || said.at(-thread.messages.length)?.version !== EVENT_VERSION;
  return isOutdated || isForeign ? { cause: 'resumed', ...asSet } : undefined;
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
