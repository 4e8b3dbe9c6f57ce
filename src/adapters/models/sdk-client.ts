import { runInThisContext } from 'node:vm';
import type { Endpoint } from './protocol.js';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Builds either SDK's client from the endpoint alone. Their constructors read keys, URLs, organisations and extra
 * headers from the environment, and no option turns the headers off, so the environment is hidden meanwhile.
 */
export function sdkClient<Client>(
  Sdk: new (options: ReturnType<typeof clientOptions>) => Client,
  endpoint: Endpoint,
  apiKey: string | undefined,
): Client {
  const { env } = process;
  process.env = {};
  try {
    return new Sdk(clientOptions(endpoint, apiKey));
  } finally {
    process.env = env;
  }
}

function clientOptions({ baseUrl, provider: { keyHeader } }: Endpoint, apiKey: string | undefined) {
  return {
    baseURL: baseUrl,
    // Given no key, one SDK refuses to start and the other looks for credentials on disk. This one is never sent.
    apiKey: apiKey ?? 'none',
    defaultHeaders: apiKey ? { ...(keyHeader && { [keyHeader]: apiKey }) } : { authorization: null },
    // Their own retries would repeat a call that has no credit, miss an error inside a 200, and sleep through an abort.
    maxRetries: 0,
    // The deadline is ours, and the operator may set it later than theirs.
    timeout: LONGEST_TIMER_MS,
    fetch: patientFetch,
    logLevel: 'off' as const,
  };
}

interface Dispatcher {
  dispatch(options: object, handler: unknown): boolean;
}

/** Node's fetch gives up on a server that is quiet for five minutes. Only its dispatcher can be told not to. */
const patientFetch: typeof fetch = (input, init) => {
  const dispatcher: Dispatcher = {
    dispatch(options, handler) {
      // The usual one knows the proxy, if there is one. It lives in Node's own realm, which need not be this module's.
      const usual: Dispatcher = runInThisContext('globalThis')[Symbol.for('undici.globalDispatcher.1')];
      return usual.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
    },
  };
  return fetch(input, { ...init, dispatcher } as RequestInit);
};
