import { nearest } from '../../core/nearest.js';

const PREFIX = 'PATCHPILOT_';

/** What follows the prefix in each setting of `.env.example`. A test keeps the two equal. */
export const SETTING_NAMES = `
  ALLOW_BUILDS API_KEY BASE_URL BEHIND_PROXY CACHE_MB COMMAND_TIMEOUT CONCURRENCY DEFAULT_IMAGE DEMO_BASE_URLS
  DEMO_CONCURRENCY DEMO_RUNS_PER_HOUR DEMO_TIMEOUT FALLBACK_MODEL FETCH_TIMEOUT HOME IMAGE INSTALLATION_CONCURRENCY
  INSTALL_HOSTS LABEL LOG_LEVEL MAX_ATTEMPTS MAX_CPUS MAX_MEMORY_MB MAX_PROCESSES MAX_STEPS MAX_TOKENS MAX_USD MODEL
  MODEL_CONTEXT MODEL_IMAGES MODEL_PRICE MODEL_TIMEOUT MODEL_TOOLS MONTHLY_TOKENS MONTHLY_USD MUTATION_BUDGET
  PRIVATE_DOCS_HOSTS PRIVATE_HOSTS PROVIDER REGISTRY_TOKENS RELAY_IMAGE REPOSITORIES REPOSITORY_DAILY_TOKENS
  REPOSITORY_DAILY_USD RETENTION_DAYS RUN_TIMEOUT SANDBOX SEARCH_BUDGET SEARCH_BUDGET_WITH_MODEL SERPAPI_URL
  SUITE_BUDGET TOTAL_CONCURRENCY VENDOR_DOMAINS WEB_HOSTS WEB_TOKEN WORKER_TIMEOUT
`
  .trim()
  .split(/\s+/);

/** `null` unless the name has our prefix and is no setting. A misspelt limit would otherwise not hold, in silence. */
export function objectionToName(name: string): string | null {
  if (!name.startsWith(PREFIX)) return null;
  const rest = name.slice(PREFIX.length).replace(/^API_KEY(S|_\d+)$/, 'API_KEY');
  if (SETTING_NAMES.includes(rest)) return null;
  const meant = nearest(rest, SETTING_NAMES) ?? SETTING_NAMES.find((known) => known.endsWith(`_${rest}`));
  return `${name} is not a setting, so it has no effect.${meant ? ` Did you mean ${PREFIX}${meant}?` : ''}`;
}
