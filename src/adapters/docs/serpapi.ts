import { z } from 'zod';
import type { SearchResult } from '../../core/ports/docs.js';
import { redactSecrets } from '../../core/redact.js';
import { bodyOf, type Route, Unavailable, visit } from './download.js';

const MAX_RESULTS = 10;
const LINK_INSTEAD = "or link to the vendor's page about the change.";

const words = z.string().catch('');
const replySchema = z.object({
  search_metadata: z.object({ status: words }).optional(),
  error: z.string().optional(),
  organic_results: z.array(z.object({ link: words, title: words, snippet: words }).nullable().catch(null)).optional(),
});

function failed(reason: string, remedy = 'Try again later'): SearchResult {
  return {
    kind: 'search_failed',
    message: `The search with SerpApi failed: ${reason}.`,
    remedy: `${remedy}, ${LINK_INSTEAD}`,
  };
}

/** SerpApi's own words are not passed on: they could repeat the key. */
function refusal(status: number | undefined): SearchResult {
  if (status === 429) {
    const message = "SerpApi's quota is spent, for this hour or for the plan.";
    return { kind: 'quota_spent', message, remedy: `Wait until it is renewed, ${LINK_INSTEAD}` };
  }
  if (status === 401 || status === 403) return failed(`it refused the key (${status})`, 'Check SERPAPI_API_KEY');
  return failed(`it answered ${status}`);
}

function leadsIn(body: string): SearchResult {
  let reply: z.infer<typeof replySchema>;
  try {
    reply = replySchema.parse(JSON.parse(body));
  } catch {
    return failed('its answer is not a list of results', 'Check PATCHPILOT_SERPAPI_URL');
  }
  // A search that finds nothing has an `error` too, but its status is `Success`.
  if (reply.search_metadata?.status !== 'Success' && !reply.organic_results) return failed('it reported an error');
  const leads = (reply.organic_results ?? []).flatMap((result) =>
    result?.link ? [{ url: result.link, summary: `${result.title} ${result.snippet}` }] : [],
  );
  return { kind: 'leads', leads: leads.slice(0, MAX_RESULTS) };
}

/** The key is part of the URL, so no redirect is followed. */
export async function searchSerpApi(
  route: Route,
  { endpoint, key }: { endpoint: URL; key: string },
  query: string,
  signal: AbortSignal,
): Promise<SearchResult> {
  const url = new URL(`?${new URLSearchParams({ engine: 'google', q: query, api_key: key })}`, endpoint);
  const result = await visit(route, signal, async (get) => {
    const response = await get(url);
    if (response.statusCode !== 200) return refusal(response.statusCode);
    return leadsIn(redactSecrets([key])((await bodyOf(response)).toString()));
  });
  return result instanceof Unavailable ? failed(result.message) : result;
}
