// All that the library promises. It is published as it stands, so it imports nothing, and the code is checked against it.
// A later version may add options, fields, and kinds of events.

/**
 * Looks for a fix to an issue, on a copy of a folder, and proves it. Every outcome is a result, `cancelled` too.
 * Before the run starts, it rejects with a {@link PatchPilotError} or with the signal's reason.
 */
export function run(options: RunOptions): Promise<RunResult>;

/**
 * Proves anyone's change: a test must fail before it and pass after it. Every verdict is a result.
 * It rejects with a {@link PatchPilotError} if the proof cannot start, and with the signal's reason if that fires.
 */
export function verify(options: VerifyOptions): Promise<VerifyResult>;

export interface CommonOptions {
  /** The project's folder. By default, the working directory. */
  repo?: string;
  /** By default, what the settings say, or `docker`. `local` isolates nothing. */
  sandbox?: 'docker' | 'bubblewrap' | 'local';
  /** The Docker image, in place of the language's official one. */
  image?: string;
  /** All the settings. By default they are the command line's: `process.env`, `.env` and the user's own file. */
  env?: Readonly<Record<string, string | undefined>>;
  signal?: AbortSignal;
  /** Gets each event as it happens. If it throws, the work stops, and the call rejects with that error. */
  onEvent?: (event: RunEvent) => void;
}

export interface RunOptions extends CommonOptions {
  /** The issue's text, whose first line is its title; or the address of an issue on GitHub. */
  issue: string;
  /** A check that fails because of the bug, and must pass afterwards. */
  testCommand?: string;
  /** A word of advice for the model. */
  hint?: string;
  /** With `false`, only the candidates that need no model are tried. */
  llmRepair?: boolean;
  /** With `true`, a verified fix is written to the folder. */
  write?: boolean;
}

export type VerifyOptions = CommonOptions & {
  /** How to run the tests. */
  testCommand?: string;
} & (
    | {
        /** A unified diff. */
        patch: string | Uint8Array;
        /** The revision that it applies to. By default, the folder as it is. */
        base?: string;
        head?: never;
      }
    | { base: string; head: string; patch?: never }
  );

export interface Finding {
  /** Such as `still_failing` or `untested_hunk`. */
  code: string;
  message: string;
}

export interface Confidence {
  /** From 0 to 1, computed from the evidence. */
  score: number;
  reasons: string[];
}

export type Verdict = 'verified' | 'rejected' | 'inconclusive';

/** The object that `patchpilot run --json` prints. */
export interface RunResult {
  outcome:
    | 'verified'
    | 'reproduced'
    | 'no_change'
    | 'not_reproduced'
    | 'unverified'
    | 'unresolved'
    | 'setup_failed'
    | 'cancelled'
    | 'error';
  reason: string;
  remedy: string | null;
  /** What would help to reproduce the issue. */
  questions: string[];
  /** A unified diff. It is proved only if the outcome is `verified`. */
  patch: string | null;
  written: boolean;
  /** The ideas that failed, and why. */
  hypotheses: { summary: string; source: string; reason: string }[];
  warnings: Finding[];
  confidence: Confidence | null;
  usage: { calls: number; inputTokens: number; outputTokens: number };
  /** `null` if the model's price is not known. */
  costUsd: number | null;
  /** The path of the proof's receipt. */
  receipt: string | null;
  /** The folder that holds the whole record of the run. */
  trace: string;
}

/** The object that `patchpilot verify --json` prints. */
export interface VerifyResult {
  verdict: Verdict;
  reasons: Finding[];
  warnings: Finding[];
  failToPass: string[];
  passToFail: string[];
  confidence: Confidence | null;
  receipt: string | null;
  trace: string;
}

export type RunEvent =
  /** A step began. Its name and description are for people, and may change. */
  | { type: 'step'; step: string; description: string }
  /** A command ended in the sandbox. `exitCode` is `null` if it ran out of time. */
  | { type: 'command'; command: string; exitCode: number | null; durationMs: number }
  /** The proof judged a candidate. They are numbered from 1. */
  | { type: 'verdict'; candidate: number; verdict: Verdict; reasons: Finding[] }
  /** What the command line would tell its user, such as a warning. */
  | { type: 'notice'; message: string };

/** Tell it from other errors by its `name`. */
export interface PatchPilotError extends Error {
  name: 'PatchPilotError';
  /** Such as `usage`, `config_invalid` or `sandbox_unavailable`. */
  code: string;
  /** What to do about it. */
  remedy: string;
}
