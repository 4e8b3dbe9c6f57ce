import { ProbotOctokit } from 'probot';
import { z } from 'zod';
import { withDeadline } from './deadline.js';
import { persist, type RequestError } from './retries.js';

const REQUEST_TIMEOUT_MS = 60_000;

const graphqlFailureSchema = z.object({
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).min(1),
});
const STATUS_OF_GRAPHQL_TYPE: Partial<Record<string, number>> = {
  RATE_LIMIT: 429,
  RATE_LIMITED: 429,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  INTERNAL: 500,
  SERVICE_UNAVAILABLE: 503,
};

export interface Manners {
  /** Awaited before each request that changes something; if it throws, that request is not sent. */
  beforeWrite?(): Promise<void>;
  /** A rate limit that lasts longer is not waited out, but throws a `Postponement`. Unset: a minute. */
  maxWaitMs?: number;
}

/** An Octokit for use inside `withRetries`. It repeats a failed read by itself, and never a write. */
export function connect(
  baseUrl: string,
  auth: object,
  signal: AbortSignal,
  { beforeWrite, maxWaitMs }: Manners = {},
): ProbotOctokit {
  const octokit = new ProbotOctokit({
    baseUrl,
    auth,
    // Octokit's log would hold request bodies, and so file contents.
    log: { debug() {}, info() {}, warn() {}, error() {} },
    request: { fetch: fetchInTime(signal) },
    retry: { enabled: false },
    throttle: { enabled: false },
  });
  octokit.hook.wrap('request', async (request, options) => {
    const isGraphql = options.method === 'POST' && /^(\/|.*\/api\/)graphql$/.test(options.url);
    const send = async () => {
      const response = await request(options);
      if (isGraphql) throwGraphqlErrors(response);
      return response;
    };
    const isWrite = isGraphql ? /\bmutation\b/.test(String(options.query)) : !['GET', 'HEAD'].includes(options.method);
    if (!isWrite) return persist(send, signal, maxWaitMs);
    await beforeWrite?.();
    return send();
  });
  return octokit;
}

function fetchInTime(signal: AbortSignal): typeof fetch {
  return (url, init) =>
    withDeadline(signal, REQUEST_TIMEOUT_MS, async (inTime) => {
      const response = await fetch(url, { ...init, signal: inTime });
      // Octokit takes a body that breaks off for an empty one, which would read as "no access" or "issue closed".
      await response.clone().arrayBuffer();
      return response;
    });
}

/** GraphQL reports its errors inside a 200. Each gets the status that REST would give, so one set of rules serves. */
function throwGraphqlErrors(response: NonNullable<RequestError['response']> & { data: unknown }): void {
  const [first] = graphqlFailureSchema.safeParse(response.data).data?.errors ?? [];
  if (!first) return;
  const untyped = /^Something went wrong/.test(first.message) ? 500 : 422;
  const status = STATUS_OF_GRAPHQL_TYPE[first.type ?? ''] ?? untyped;
  throw Object.assign(new Error(first.message), { status, response });
}
