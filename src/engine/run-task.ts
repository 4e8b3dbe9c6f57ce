import type { Ending, Step } from '../core/events.js';
import type { EndedRun } from '../core/run-state.js';
import { Lab } from '../verify/lab.js';
import { decide, fallsBackOnSuspect } from './decide.js';
import { failed, outOfTime } from './endings.js';
import { openJournal } from './journal.js';
import { type Run, type RunSetup, type StepFunction, Suspension } from './run.js';
import { execute, explore, reproduce } from './steps/agent-steps.js';
import { plan, prepare, submit, verify } from './steps/harness-steps.js';
import { understand } from './steps/understand.js';

const STEPS: Record<Step, StepFunction> = { understand, prepare, explore, reproduce, plan, execute, verify, submit };

/** A timer set for longer fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Runs a task to its end, from wherever its log stands. Throws only a `Suspension`, or when the store fails. */
export async function runTask(setup: RunSetup): Promise<EndedRun> {
  const journal = await openJournal(setup);
  if (journal.state.ending) return { ...journal.state, ending: journal.state.ending };

  const { task, limits } = journal.state.started;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), Math.min(limits.runTimeoutMs, MAX_TIMER_MS));
  const signal = AbortSignal.any([setup.signal, deadline.signal]);
  const lab = new Lab({
    tree: setup.tree,
    sandboxes: setup.sandboxes,
    settings: setup.settings,
    isGivenCheck: task.givenCheck !== null,
    limits,
    signal,
    onCommand: (purpose, command, { exitCode, output, durationMs }) =>
      journal.record({ type: 'command_ran', purpose, command, exitCode, output, durationMs }),
  });
  const run: Run = Object.assign(journal, { setup, lab, signal });

  try {
    const finish = (first?: Step) => takeSteps(run, first).catch((error) => endingAfter(error, run));
    let ending = await finish();
    if (fallsBackOnSuspect(run.state, ending)) ending = await finish('submit');
    await run.record({ type: 'run_ended', ...ending });
    return { ...run.state, ending: run.state.ending ?? ending };
  } finally {
    clearTimeout(timer);
    await lab.dispose();
  }
}

async function takeSteps(run: Run, first: Step | undefined): Promise<Ending> {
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
  if (setup.signal.reason instanceof Suspension) throw setup.signal.reason;
  if (setup.signal.aborted) return { outcome: 'cancelled', reason: 'The run was interrupted.' };
  if (signal.aborted && state.step !== 'submit') return outOfTime(state.started.limits);
  setup.onError(error);
  return failed(error);
}
