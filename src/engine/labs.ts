import type { SetupCommands } from '../agent/setup-helper.js';
import type { RunState } from '../core/run-state.js';
import { Lab } from '../verify/lab.js';
import type { Journal } from './journal.js';
import { mustPassWhole, termsOf } from './migration-terms.js';
import type { RunSetup } from './run.js';

/** The labs of one run. What a lab holds follows from the log, so a resumed run gets the same one. */
export function openLabs(setup: RunSetup, journal: Journal, signal: AbortSignal) {
  const labs = new Map<string, Lab>();

  function labWith(found?: SetupCommands): Lab {
    const { state } = journal;
    return new Lab({
      ...setup,
      settings: { ...setup.settings, ...(found && { setupCommands: found.setup, testCommand: found.test }) },
      isGivenCheck: mustPassWhole(state),
      migration: termsOf(state),
      limits: state.started.limits,
      signal,
      onCommand: (purpose, command, { exitCode, output, durationMs }) =>
        journal.record({ type: 'command_ran', purpose, command, exitCode, output, durationMs }),
    });
  }

  return {
    labWith,
    current(): Lab {
      const found = foundCommands(journal.state);
      const key = JSON.stringify([found, journal.state.upgrade?.to]);
      const lab = labs.get(key) ?? labWith(found);
      labs.set(key, lab);
      return lab;
    },
    dispose: () => Promise.all([...labs.values()].map((lab) => lab.dispose())),
  };
}

function foundCommands({ prepared }: RunState): SetupCommands | undefined {
  if (!prepared?.setup?.isFound || !prepared.baseline) return undefined;
  return { setup: prepared.setup.commands ?? [], test: prepared.baseline.command };
}
