import { PatchPilotError } from '../../core/errors.js';

/** A flood of addresses must not fill the memory. The keys that were used longest ago go first. */
const MAX_KEYS = 20_000;

/** Nothing is wrong with the request, and it may succeed later. */
export class LimitReached extends PatchPilotError {
  constructor(
    message: string,
    readonly waitSeconds: number,
  ) {
    super(
      'usage',
      message,
      `Try again in ${waitSeconds < 120 ? `${waitSeconds} seconds` : `${Math.ceil(waitSeconds / 60)} minutes`}.`,
    );
  }
}

/** At most so many uses for each key, in any window of that length. */
export class RateLimit {
  readonly #uses = new Map<string, { at: number; mark: string | undefined }[]>();

  constructor(
    private readonly most: number,
    private readonly windowMs: number,
    private readonly message: string,
    private readonly now: () => number = Date.now,
  ) {}

  /** Throws `LimitReached` if the key has no use left. */
  check(key: string): void {
    const uses = this.#recent(key);
    const oldest = uses[0]?.at;
    if (uses.length >= this.most && oldest !== undefined)
      throw new LimitReached(this.message, Math.ceil((oldest + this.windowMs - this.now()) / 1000));
  }

  /** Checks, and counts a use. Uses with the same `mark` count as one. */
  use(key: string, mark?: string): void {
    this.check(key);
    const uses = this.#recent(key);
    if (mark !== undefined && uses.some((use) => use.mark === mark)) return;
    this.#uses.delete(key);
    this.#uses.set(key, [...uses, { at: this.now(), mark }]);
    const [stalest = key] = this.#uses.keys();
    if (this.#uses.size > MAX_KEYS) this.#uses.delete(stalest);
  }

  #recent(key: string) {
    const since = this.now() - this.windowMs;
    return this.#uses.get(key)?.filter(({ at }) => at > since) ?? [];
  }
}
