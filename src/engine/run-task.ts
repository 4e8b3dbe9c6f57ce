import type { CodeMap } from '../codemap/map.js';
import { Cancellation, Suspension } from '../core/errors.js';
import { type Ending, EVENT_VERSION, type Step } from '../core/events.js';
import type { Store } from '../core/ports/store.js';
import type { EndedRun } from '../core/run-state.js';
import { startDeadline } from './deadline.js';
import { decide, fallsBackOnSuspect } from './decide.js';
import { failed, outOfTime } from './endings.js';
import { openJournal } from './journal.js';
import { openLabs } from './labs.js';
import type { Run, RunSetup, StepFunction } from './run.js';
import { execute, explore, reproduce } from './steps/agent-steps.js';
import { plan, proposeBundled, submit, verify } from './steps/harness-steps.js';
import { mapBase } from './steps/mapping.js';
import { auditBase, reproduceBreakage } from './steps/migration-checks.js';
import { prepare } from './steps/prepare.js';
import { research } from './steps/research.js';
import { revise } from './steps/revise.js';
import { search } from './steps/search.js';
import { understand } from './steps/understand.js';

const attempt: StepFunction = (run) => {
  const { revision, migration } = run.state.started.task;
  if (migration?.example) return proposeBundled(run, migration.example.proposals);
  return revision ? revise(run, revision) : execute(run);
};

const STEPS: Record<Step, StepFunction> = {
  understand,
  prepare,
  explore,
  reproduce: (run) => (run.state.started.task.goal === 'migrate' ? reproduceBreakage(run) : reproduce(run)),
  research,
  search,
  plan,
  execute: attempt,
  verify: (run) => (run.state.started.task.migration?.isAuditOnly ? auditBase(run) : verify(run)),
  submit,
};

/** Runs a task to its end, from wherever its log stands. Throws only a `Suspension`, or when the store fails. */
export async function runTask(setup: RunSetup): Promise<EndedRun> {
  const journal = await openJournal(setup);
  if (journal.state.ending) return { ...journal.state, ending: journal.state.ending };

  const deadline = startDeadline(journal.state.started.limits.runTimeoutMs);
  const signal = AbortSignal.any([setup.signal, deadline.signal]);
  const labs = openLabs(setup, journal, signal);
  let map: Promise<CodeMap> | undefined;
  const { approveEdit: ask } = setup;
  const run: Run = {
    setup: { ...setup, approveEdit: ask && ((edit, stop) => deadline.pausedFor(() => ask(edit, stop))) },
    signal,
    labWith: labs.labWith,
    offTheClock: deadline.pausedFor,
    record: journal.record,
    codeMap() {
      map ??= mapBase(setup, signal);
      return map;
    },
    get state() {
      return journal.state;
    },
    get lab() {
      return labs.current();
    },
  };

  try {
    const finish = (first?: Step) => takeSteps(run, first).catch((error) => endingAfter(error, run));
    let ending = await finish();
    if (fallsBackOnSuspect(run.state, ending)) ending = await finish('submit');
    await run.record({ type: 'run_ended', ...ending });
    return { ...run.state, ending: run.state.ending ?? ending };
  } finally {
    deadline.clear();
    await labs.dispose();
  }
}

/** Ends a run that nobody will take further, unless it has ended. False if it never began. */
export async function endRun(store: Store, ending: Ending): Promise<boolean> {
  const last = (await store.read()).at(-1);
  if (last && last.type !== 'run_ended') {
    const at = new Date().toISOString();
    await store.append({ version: EVENT_VERSION, seq: last.seq + 1, at, type: 'run_ended', ...ending });
  }
  return last !== undefined;
}

async function takeSteps(run: Run, first: Step | undefined): Promise<Ending> {
  if (run.setup.onlyStep) return run.setup.onlyStep(run);
  for (let step = first ?? decide(run.state); ; step = decide(run.state)) {
    if (typeof step !== 'string') return step;
    // A fix that is proved is handed over, however long the proof took.
    (step === 'submit' ? run.setup : run).signal.throwIfAborted();
    await run.record({ type: 'step_started', step });
    const ending = await STEPS[step](run);
    if (ending) return ending;
  }
}

function endingAfter(error: unknown, { setup, signal, state }: Run): Ending {
  const { aborted, reason } = setup.signal;
  if (reason instanceof Suspension) throw reason;
  if (reason instanceof Cancellation) return { outcome: 'cancelled', reason: reason.message };
  if (aborted) return { outcome: 'cancelled', reason: 'The run was interrupted.' };
  if (error instanceof Suspension) throw error;
  if (signal.aborted && state.step !== 'submit') return outOfTime(state.started.limits);
  setup.onError(error);
  return failed(error);
}
