export type ErrorCode =
  | 'usage'
  | 'config_invalid'
  | 'patch_invalid'
  | 'repository_empty'
  | 'source_failed'
  | 'sandbox_unavailable'
  | 'image_unusable'
  | 'install_failed'
  | 'service_failed'
  | 'sandbox_lost'
  | 'model_failed'
  | 'github_failed'
  | 'research_failed'
  | 'store_failed'
  | 'files_changed';

/**
 * Thrown when work cannot go on. Callers branch on `code`; people read the message and the remedy, which may be
 * posted on an issue. `cause` goes only to the log.
 */
export class PatchPilotError extends Error {
  override readonly name = 'PatchPilotError';
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly remedy: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is PatchPilotError {
  return error instanceof PatchPilotError && codes.includes(error.code);
}

/** Reads the message by shape: errors from Node's own modules are not always `instanceof Error`. */
export function messageOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'message' in error ? String(error.message) : String(error);
}

/** Thrown, or the reason of an abort: stop without ending the run, so that it can go on from its log. */
export class Suspension extends Error {}

/** A suspension for which the job is not to blame, and whose end is known: a rate limit. */
export class Postponement extends Suspension {
  constructor(
    message: string,
    readonly until: Date,
  ) {
    super(message);
  }
}

/** The reason of an abort that a person asked for. Its message is the run's last word. */
export class Cancellation extends Error {}
