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
