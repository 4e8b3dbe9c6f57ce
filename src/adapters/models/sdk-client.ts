import type { Endpoint } from './protocol.js';

/**
 * Builds either SDK's client from the endpoint alone. Their constructors read keys, URLs, organisations and extra
 * headers from the environment, and no option turns the headers off, so the environment is hidden meanwhile.
 */
export function sdkClient<Client>(
  Sdk: new (options: ReturnType<typeof clientOptions>) => Client,
  endpoint: Endpoint,
): Client {
  const { env } = process;
  process.env = {};
  try {
    return new Sdk(clientOptions(endpoint));
  } finally {
    process.env = env;
  }
}

function clientOptions({ baseUrl, apiKey }: Endpoint) {
  return {
    baseURL: baseUrl,
    // Given no key, one SDK refuses to start and the other looks for credentials on disk. This one is never sent.
    apiKey: apiKey ?? 'none',
    defaultHeaders: apiKey ? {} : { authorization: null },
    // Their own retries would repeat a call that has no credit, miss an error inside a 200, and sleep through an abort.
    maxRetries: 0,
    logLevel: 'off' as const,
  };
}
