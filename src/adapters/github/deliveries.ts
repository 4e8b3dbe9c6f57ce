import { type AppCredentials, connectAsApp } from './client.js';
import { withRetries } from './retries.js';

/** One try of GitHub's to deliver a webhook. */
export interface Attempt {
  /** An int64, which a number cannot hold. */
  id: bigint;
  /** The same for all attempts at one webhook. */
  guid: string;
  succeeded: boolean;
}

/** The App's webhooks of the last three days; of seven on an Enterprise Server. */
export interface DeliveryHistory {
  /** Newest first. Both times are by GitHub's clock. */
  since(timeMs: number): Promise<{ attempts: Attempt[]; readAtMs: number }>;
  /** GitHub accepts at once, and delivers later. */
  redeliver(attempt: Attempt): Promise<void>;
}

export function deliveryHistory(app: AppCredentials, signal: AbortSignal): DeliveryHistory {
  const { paginate, request, rest } = connectAsApp(app, signal);

  async function readSince(timeMs: number) {
    const attempts: Attempt[] = [];
    let readAtMs: number | undefined;
    // GitHub's own filter for failures knows only status codes, and would miss an App that was down.
    for await (const { data, headers } of paginate.iterator(rest.apps.listWebhookDeliveries, { per_page: 100 })) {
      readAtMs ??= Date.parse(headers.date ?? '') || Date.now();
      const recent = data.filter(({ delivered_at }) => Date.parse(delivered_at) >= timeMs);
      for (const { id, guid, status_code } of recent) {
        attempts.push({ id: BigInt(id), guid, succeeded: status_code >= 200 && status_code < 300 });
      }
      if (recent.length < data.length) break;
    }
    return { attempts, readAtMs: readAtMs ?? timeMs };
  }

  return {
    since: (timeMs) => withRetries('list its webhooks', () => readSince(timeMs), signal),
    async redeliver({ id }) {
      await withRetries('send a webhook again', () => request(`POST /app/hook/deliveries/${id}/attempts`), signal);
    },
  };
}
