import type { Fault } from './diagnose.js';
import type { Endpoint } from './protocol.js';

/** Far more than a process has under way. */
const REMEMBERED_CONVERSATIONS = 1000;

export interface Key {
  /** `undefined` for a server that needs none. */
  readonly value: string | undefined;
  cooling?: { until: number; fault: Fault };
}

/**
 * The keys for one model. Conversations take them in turn, and each stays with its key for as long as that works:
 * a provider's cache belongs to the account.
 */
class KeyRing {
  readonly keys: readonly Key[];
  private readonly places = new Map<string, number>();
  private opened = 0;

  constructor(values: readonly string[]) {
    this.keys = values.length > 0 ? values.map((value) => ({ value })) : [{ value: undefined }];
  }

  /** The key that can be used soonest, and the wait until then. */
  take(conversation: string, now: number, except: ReadonlySet<Key>): { key: Key; waitMs: number } {
    const start = this.places.get(conversation) ?? this.opened++ % this.keys.length;
    const inTurn = [...this.keys.slice(start), ...this.keys.slice(0, start)].filter((key) => !except.has(key));
    const waitFor = ({ cooling }: Key) => Math.max((cooling?.until ?? now) - now, 0);
    const key =
      inTurn.find((some) => waitFor(some) === 0) ??
      // Waiting brings no credit, and someone may have paid since.
      inTurn.find(({ cooling }) => cooling?.fault.kind === 'no_credit') ??
      inTurn.sort((a, b) => waitFor(a) - waitFor(b))[0];
    if (!key) throw new Error('Every key is ruled out.');
    this.remember(conversation, this.keys.indexOf(key));
    return { key, waitMs: key.cooling?.fault.kind === 'no_credit' ? 0 : waitFor(key) };
  }

  private remember(conversation: string, place: number): void {
    this.places.delete(conversation);
    this.places.set(conversation, place);
    const [oldest = ''] = this.places.keys();
    if (this.places.size > REMEMBERED_CONVERSATIONS) this.places.delete(oldest);
  }
}

const rings = new Map<string, KeyRing>();

/** One for the whole process, so that no run spends a call on a key that another has found used up. */
export function keyRingOf({ baseUrl, model, apiKeys }: Endpoint): KeyRing {
  // Providers set their limits model by model.
  const id = JSON.stringify([baseUrl, model, apiKeys]);
  const ring = rings.get(id) ?? new KeyRing(apiKeys);
  rings.set(id, ring);
  return ring;
}
