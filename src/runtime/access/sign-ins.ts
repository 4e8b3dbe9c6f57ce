import { createHash, createHmac, randomBytes } from 'node:crypto';
import type { Database } from '../../adapters/store/database.js';
import { addSignIn, deleteSignIn, hasSignIn } from '../../adapters/store/sign-ins.js';
import { RateLimit } from './rate-limit.js';
import { isWebToken } from './web-token.js';

export const SIGN_IN_SECONDS = 7 * 86_400;
const GUESSES_A_MINUTE = 20;
/** Nobody guesses a token of this length, so it always works, and a stranger cannot lock the operator out. */
const UNGUESSABLE_LENGTH = 32;

export const newSecret = () => randomBytes(32).toString('base64url');

/** The operator's token, and the browsers that have shown it. */
export class SignIns {
  readonly #guesses = new RateLimit(GUESSES_A_MINUTE, 60_000, 'Too many wrong tokens have come from this address.');

  constructor(
    private readonly database: Database,
    private readonly token: string,
  ) {}

  /** Throws `LimitReached` at an address that is guessing. One stale token, sent again and again, is one guess. */
  isToken(given: string, address: string): boolean {
    if (this.token.length < UNGUESSABLE_LENGTH) this.#guesses.check(address);
    if (isWebToken(given, this.token)) return true;
    this.#guesses.use(address, createHash('sha256').update(given).digest('base64'));
    return false;
  }

  /** Returns the secret that the browser keeps. */
  async add(): Promise<string> {
    const secret = newSecret();
    await addSignIn(this.database, this.#digest(secret), SIGN_IN_SECONDS);
    return secret;
  }

  has(secret: string): Promise<boolean> {
    return hasSignIn(this.database, this.#digest(secret));
  }

  delete(secret: string): Promise<void> {
    return deleteSignIn(this.database, this.#digest(secret));
  }

  /** Keyed by the token, so that a new token ends every sign-in. */
  #digest(secret: string): string {
    return createHmac('sha256', this.token).update(secret).digest('hex');
  }
}
