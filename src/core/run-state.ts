import type { BugClass } from './bug-class.js';
import type { Neighbourhood, RankedFile } from './code-map.js';
import { PatchPilotError } from './errors.js';
import type { Ending, EventOf, RunEvent, Step } from './events.js';
import type { Upgrade } from './migration.js';
import type { Patch } from './patch.js';
import type { Publication } from './ports/publisher.js';
import type { Research, Subject } from './research.js';
import type { Candidate } from './task.js';
import type { Confidence, Verdict } from './verdict.js';

export interface TriedCandidate extends Candidate {
  number: number;
  /** Stray changes that were taken out of `patch`. */
  dropped: readonly string[];
  verdict: Verdict | null;
  confidence: Confidence | null;
  bugClass?: BugClass;
  /** Its verdict is from before the run was resumed, so it is proved again before it is handed over. */
  isProofStale?: boolean;
}

/** All that is known about a run, as a pure function of its events. */
export interface RunState {
  started: EventOf<'run_started'>;
  step: Step | null;
  understood: EventOf<'understood'> | null;
  prepared: EventOf<'prepared'> | null;
  /** What the code is migrated to: the task says so, or the agent found it. */
  subject: Subject | null;
  upgrade: Upgrade | null;
  research: Research | null;
  audited: EventOf<'audited'> | null;
  /** The files that the issue points at, the likeliest first. */
  ranking: readonly RankedFile[] | null;
  /** Of those files, and of the ones that candidates change. */
  neighbourhoods: readonly Neighbourhood[];
  overview: string | null;
  /** No test that needs no model is left to try. */
  areFreeTestsSought: boolean;
  /** The frozen test. */
  reproduction: EventOf<'reproduced'> | null;
  /** No attempt has yet ended on this reproduction. */
  isReproductionNew: boolean;
  /** The search against the frozen test, and the model's choice among its finds. */
  search: EventOf<'searched'> | null;
  editChoice: EventOf<'edit_chosen'> | null;
  attempts: number;
  /** An attempt has started and has not yet given a candidate. */
  isAttempting: boolean;
  /** Why attempts ended without a candidate. */
  setbacks: readonly string[];
  candidates: readonly TriedCandidate[];
  /** How many of them had been tried when the model last replied. */
  candidatesSeen: number;
  /** How many of them had been tried when a test was last withdrawn. */
  candidatesOutdated: number;
  /** The verified candidate that is handed over. */
  chosen: number | null;
  /** Tests by a conversation that saw no fix. */
  secondOpinion: Patch | null;
  messages: readonly EventOf<'message_added'>[];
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
    understood: null,
    prepared: null,
    subject: started.task.migration?.subject ?? null,
    upgrade: started.task.migration?.upgrade ?? null,
    research: null,
    audited: null,
    ranking: null,
    neighbourhoods: [],
    overview: null,
    areFreeTestsSought: false,
    reproduction: null,
    isReproductionNew: false,
    search: null,
    editChoice: null,
    attempts: 0,
    isAttempting: false,
    setbacks: [],
    candidates: [],
    candidatesSeen: 0,
    candidatesOutdated: 0,
    chosen: null,
    secondOpinion: null,
    messages: [],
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
      return { step: event.step };
    case 'understood':
      return { understood: event };
    case 'prepared':
      return { prepared: event };
    case 'upgraded':
      return { upgrade: event.upgrade };
    case 'migration_found':
      return { subject: event.subject, stepsUsed: 0 };
    case 'researched':
      return { research: event.research };
    case 'audited':
      return { audited: event };
    case 'ranked':
      return { ranking: event.files };
    case 'mapped':
      return { neighbourhoods: [...state.neighbourhoods, ...event.neighbourhoods] };
    case 'explored':
      return { overview: event.overview };
    case 'message_added':
      return withMessage(state, event);
    case 'reproduced':
      return { reproduction: event, isReproductionNew: true };
    case 'free_tests_sought':
      return { areFreeTestsSought: true };
    case 'searched':
      return { search: event };
    case 'edit_chosen':
      return { editChoice: event };
    case 'test_withdrawn':
      return {
        // The test may have been one of them, and must not come back.
        areFreeTestsSought: true,
        reproduction: null,
        search: null,
        editChoice: null,
        candidatesOutdated: state.candidates.length,
        isAttempting: false,
        setbacks: [...state.setbacks, event.reason],
      };
    case 'attempt_started':
      return { attempts: event.attempt, isAttempting: true, stepsUsed: 0 };
    case 'attempt_abandoned':
      return { isAttempting: false, isReproductionNew: false, setbacks: [...state.setbacks, event.reason] };
    case 'candidate_proposed': {
      const proposed = { ...event.candidate, number: event.number, dropped: [], verdict: null, confidence: null };
      const isReproductionNew = state.isReproductionNew && !state.isAttempting;
      return { isAttempting: false, isReproductionNew, candidates: [...state.candidates, proposed] };
    }
    case 'second_opinion_written':
      return { secondOpinion: event.tests };
    case 'candidate_trimmed':
      return withCandidate(state, event.number, { patch: event.patch, dropped: event.dropped });
    case 'candidate_judged':
      return withVerdict(state, event);
    case 'candidate_chosen':
      return { chosen: event.number };
    case 'published':
      return { publication: event.publication };
    case 'run_ended':
      return { ending: event };
    case 'run_resumed': {
      const candidates = state.candidates.map((candidate) => ({ ...candidate, isProofStale: true }));
      return { ending: null, publication: null, candidates };
    }
  }
}

function withVerdict(state: RunState, event: EventOf<'candidate_judged'>): Partial<RunState> {
  const { number, verdict, confidence, bugClass } = event;
  const hasFallen = state.chosen === number && verdict.verdict !== 'verified';
  return {
    ...withCandidate(state, number, { verdict, confidence, bugClass, isProofStale: undefined }),
    chosen: hasFallen ? null : state.chosen,
  };
}

function withCandidate({ candidates }: RunState, number: number, changes: Partial<TriedCandidate>): Partial<RunState> {
  return {
    candidates: candidates.map((candidate) => (candidate.number === number ? { ...candidate, ...changes } : candidate)),
  };
}

function withMessage(state: RunState, event: EventOf<'message_added'>): Partial<RunState> {
  const { conversation, message } = event;
  const messages = [...state.messages, event];
  if (message.role !== 'assistant') return { messages };
  const usage = {
    calls: state.usage.calls + 1,
    inputTokens: state.usage.inputTokens + message.reply.usage.inputTokens,
    outputTokens: state.usage.outputTokens + message.reply.usage.outputTokens,
  };
  if (['auditor', 'setup', 'chooser'].includes(conversation)) return { messages, usage };
  return { messages, usage, stepsUsed: state.stepsUsed + 1, candidatesSeen: state.candidates.length };
}
