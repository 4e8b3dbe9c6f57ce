import { PatchPilotError } from './errors.js';
import type { Ending, EventOf, RunEvent, Step } from './events.js';
import type { Message } from './ports/model.js';
import type { Publication } from './ports/publisher.js';
import type { Candidate } from './task.js';
import type { Confidence, Verdict } from './verdict.js';

export interface TriedCandidate extends Candidate {
  number: number;
  verdict: Verdict | null;
  confidence: Confidence | null;
}

/** All that is known about a run, as a pure function of its events. */
export interface RunState {
  started: EventOf<'run_started'>;
  step: Step | null;
  /** The step was interrupted, and has begun again. */
  isStepRepeated: boolean;
  understood: EventOf<'understood'> | null;
  prepared: EventOf<'prepared'> | null;
  overview: string | null;
  /** The frozen test. */
  reproduction: EventOf<'reproduced'> | null;
  /** No attempt has yet ended on this reproduction. */
  isReproductionNew: boolean;
  attempts: number;
  /** An attempt has started and has not yet given a candidate. */
  isAttempting: boolean;
  /** Why attempts ended without a candidate. */
  setbacks: readonly string[];
  candidates: readonly TriedCandidate[];
  /** How many of them had been tried when the model last replied. */
  candidatesSeen: number;
  conversations: Readonly<Record<string, readonly Message[]>>;
  usage: { calls: number; inputTokens: number; outputTokens: number };
  /** Model calls since the current attempt, or the run, began. */
  stepsUsed: number;
  publication: Publication | null;
  ending: Ending | null;
}

export type EndedRun = RunState & { ending: Ending };

function initialState(started: EventOf<'run_started'>): RunState {
  return {
    started,
    step: null,
    isStepRepeated: false,
    understood: null,
    prepared: null,
    overview: null,
    reproduction: null,
    isReproductionNew: false,
    attempts: 0,
    isAttempting: false,
    setbacks: [],
    candidates: [],
    candidatesSeen: 0,
    conversations: {},
    usage: { calls: 0, inputTokens: 0, outputTokens: 0 },
    stepsUsed: 0,
    publication: null,
    ending: null,
  };
}

export function applyEvent(state: RunState, event: RunEvent): RunState {
  return { ...state, ...changesBy(event, state) };
}

export function replay(events: readonly RunEvent[]): RunState {
  const [first] = events;
  if (first?.type !== 'run_started') {
    throw new PatchPilotError(
      'store_failed',
      'The log of a run has lost its first event.',
      'Restore it from a backup.',
    );
  }
  return events.reduce(applyEvent, initialState(first));
}

function changesBy(event: RunEvent, state: RunState): Partial<RunState> {
  switch (event.type) {
    case 'run_started':
    case 'command_ran':
      return {};
    case 'step_started':
      return { step: event.step, isStepRepeated: event.step === state.step };
    case 'understood':
      return { understood: event };
    case 'prepared':
      return { prepared: event };
    case 'explored':
      return { overview: event.overview };
    case 'message_added':
      return withMessage(state, event);
    case 'reproduced':
      return { reproduction: event, isReproductionNew: true };
    case 'test_withdrawn':
      return { reproduction: null, isAttempting: false, setbacks: [...state.setbacks, event.reason] };
    case 'attempt_started':
      return { attempts: event.attempt, isAttempting: true, stepsUsed: 0 };
    case 'attempt_abandoned':
      return { isAttempting: false, isReproductionNew: false, setbacks: [...state.setbacks, event.reason] };
    case 'candidate_proposed': {
      const proposed = { ...event.candidate, number: event.number, verdict: null, confidence: null };
      const isReproductionNew = state.isReproductionNew && !state.isAttempting;
      return { isAttempting: false, isReproductionNew, candidates: [...state.candidates, proposed] };
    }
    case 'candidate_judged': {
      const { number, verdict, confidence } = event;
      return { candidates: state.candidates.map((c) => (c.number === number ? { ...c, verdict, confidence } : c)) };
    }
    case 'published':
      return { publication: event.publication };
    case 'run_ended':
      return { ending: event };
  }
}

function withMessage(state: RunState, { conversation, message }: EventOf<'message_added'>): Partial<RunState> {
  const messages = [...(state.conversations[conversation] ?? []), message];
  const conversations = { ...state.conversations, [conversation]: messages };
  if (message.role !== 'assistant') return { conversations };
  const usage = {
    calls: state.usage.calls + 1,
    inputTokens: state.usage.inputTokens + message.reply.usage.inputTokens,
    outputTokens: state.usage.outputTokens + message.reply.usage.outputTokens,
  };
  return { conversations, usage, stepsUsed: state.stepsUsed + 1, candidatesSeen: state.candidates.length };
}
