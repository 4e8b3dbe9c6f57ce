import type { SetupCommands } from '../agent/setup-helper.js';
import type { CodeMap } from '../codemap/map.js';
import type { Ending, NewEvent, RunEvent } from '../core/events.js';
import type { Budget } from '../core/ports/budget.js';
import type { Docs } from '../core/ports/docs.js';
import type { MapCache } from '../core/ports/map-cache.js';
import type { Model } from '../core/ports/model.js';
import type { EditApprover, Publisher } from '../core/ports/publisher.js';
import type { SandboxProvider } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';
import type { Store } from '../core/ports/store.js';
import type { Redact } from '../core/redact.js';
import type { RunState } from '../core/run-state.js';
import type { Limits, Task } from '../core/task.js';
import type { RepositorySettings } from '../setup/settings.js';
import type { Audit } from '../verify/audit.js';
import type { Lab } from '../verify/lab.js';

export interface RunSetup {
  id: string;
  task: Task;
  tree: BaseTree;
  settings: RepositorySettings;
  limits: Limits;
  audit?: Audit;
  model: Model | null;
  /** Without one, only `limits` hold. */
  budget?: Budget;
  sandboxes: SandboxProvider;
  store: Store;
  mapCache?: MapCache;
  /** Without them, the agent cannot turn an issue into a migration. */
  docs?: Docs;
  /** A `verify` task publishes nothing. */
  publisher?: Publisher;
  /** Without one, the agent edits its copy unasked. */
  approveEdit?: EditApprover;
  /** Takes the place of every step, where no code may run. */
  onlyStep?: (run: Run) => Promise<Ending>;
  redact: Redact;
  /** Cancels the run, unless its reason is a `Suspension`. */
  signal: AbortSignal;
  onEvent(event: RunEvent, state: RunState): void | Promise<void>;
  /** Gets the error behind an `error` outcome, with its cause. */
  onError(error: unknown): void;
}

/** The part of a run's set-up that says what is to be done, rather than where. */
export type Work = Pick<
  RunSetup,
  'task' | 'tree' | 'settings' | 'limits' | 'model' | 'audit' | 'publisher' | 'approveEdit' | 'docs'
>;

/** What a step works with. Steps keep nothing between them: all they know is in `state`. */
export interface Run {
  readonly setup: RunSetup;
  readonly state: RunState;
  /** Set up as the log says: by the settings, or by the commands that a model found, and with any upgrade. */
  readonly lab: Lab;
  /** A lab with other commands, which its caller disposes of. */
  labWith(commands: SetupCommands): Lab;
  /** The time that this takes does not count against the run's. */
  offTheClock<T>(work: () => Promise<T>): Promise<T>;
  /** The base's map. It is made at the first call. */
  codeMap(): Promise<CodeMap>;
  /** Also fires when the run's time is up. */
  readonly signal: AbortSignal;
  record(event: NewEvent): Promise<void>;
}

/** Records what it did, and returns an ending if the run cannot go on. */
export type StepFunction = (run: Run) => Promise<Ending | undefined>;
