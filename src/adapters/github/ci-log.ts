import { lastLines, printable } from '../../core/text.js';
import type { RepositoryClient } from './client.js';
import { withDeadline } from './deadline.js';
import { isRefusal } from './retries.js';

const MAX_DOWNLOAD_BYTES = 200 * 2 ** 20;
/** The steps that follow a failure print far less than this. */
const KEPT_BYTES = 2 ** 20;
const MAX_EXCERPT_LENGTH = 8000;
const TIMEOUT_MS = 60_000;

/** The part of an Actions job's log that shows why it failed; `null` if the log cannot be had. */
export async function downloadLog(client: RepositoryClient, job: number): Promise<string | null> {
  // The link is signed, good for a minute, and on a host that must not see our token.
  const request = { ...client.at, job_id: job, request: { redirect: 'manual' } } as const;
  const redirect = await client
    .call('find the log of a job', ({ rest }) => rest.actions.downloadJobLogsForWorkflowRun(request))
    .catch((error) => (isRefusal(error) ? null : Promise.reject(error)));
  const link = redirect?.headers.location;
  if (!link) return null;
  return withDeadline(client.signal, TIMEOUT_MS, async (signal) => {
    const { ok, body } = await fetch(link, { signal });
    return ok && body ? excerptOf((await tailOf(body)).toString()) : null;
  }).catch(() => {
    client.signal.throwIfAborted();
    return null;
  });
}

async function tailOf(body: AsyncIterable<Uint8Array>): Promise<Buffer> {
  let [tail, read] = [Buffer.alloc(0), 0];
  for await (const chunk of body) {
    tail = Buffer.concat([tail, chunk]).subarray(-KEPT_BYTES);
    read += chunk.length;
    if (read > MAX_DOWNLOAD_BYTES) break;
  }
  return tail;
}

/** Up to the last error, without timestamps or colours. */
function excerptOf(log: string): string {
  const lines = printable(log)
    .split('\n')
    .map((line) => line.replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/, ''))
    .filter((line) => line !== '##[endgroup]');
  const end = lines.findLastIndex((line) => line.startsWith('##[error]'));
  return lastLines(lines.slice(0, end < 0 ? undefined : end + 1).join('\n'), MAX_EXCERPT_LENGTH);
}
