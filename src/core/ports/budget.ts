import type { Usage } from './model.js';

/** What a run shares with other runs: its repository's allowance for the day, and the service's for the month. */
export interface Budget {
  /** Counts a call at its worst case before it is made, so that runs which spend at once cannot overdraw together. */
  reserve(worstCase: Usage): Promise<Reservation | Shortfall>;
}

/** One that is never settled stays counted in full. */
export interface Reservation {
  kind: 'reserved';
  settle(used: Usage): Promise<void>;
}

/** The budget that the call could have passed. */
export interface Shortfall {
  kind: 'short';
  period: 'day' | 'month';
  unit: 'tokens' | 'usd';
  limit: number;
  /** Where the operator sets it. */
  setting: string;
  renewsAt: Date;
}
