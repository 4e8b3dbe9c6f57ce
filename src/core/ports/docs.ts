import type { PassedOver } from '../research.js';

/** A search result. It says where to look, and is never evidence. */
export interface Lead {
  url: string;
  /** Its title and snippet. */
  summary: string;
}

export type SearchResult =
  { kind: 'leads'; leads: Lead[] } | { kind: 'search_failed' | 'quota_spent'; message: string; remedy: string };

export type FetchResult =
  { kind: 'page'; url: string; title: string; text: string } | ({ kind: 'refused' } & Omit<PassedOver, 'address'>);

/** The way to vendors' documentation. Failures are values; only the signal's reason, or a bad setting, is thrown. */
export interface Docs {
  /** The operator's additions to the official sites, as URLs whose host may begin with `*.`. */
  readonly sites: readonly { vendor: string; site: string }[];
  /** `null` without a key. */
  readonly search: ((query: string, signal: AbortSignal) => Promise<SearchResult>) | null;
  /** The text that a reader sees of a page. A redirect is followed only if `mayFollow` allows it. */
  fetch(url: URL, mayFollow: (url: URL) => boolean, signal: AbortSignal): Promise<FetchResult>;
}
