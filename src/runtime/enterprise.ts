import { siteOf } from '../adapters/github/site.js';
import { readApiUrl } from './app-settings.js';
import type { Environment } from './environment.js';

/** Probot's own names for another GitHub than github.com. */
export function enterpriseSettings(env: Environment): NodeJS.ProcessEnv {
  const apiUrl = readApiUrl(env);
  // An API of any other form may be a proxy for github.com, and has no pages.
  if (!/(\/api\/v3|\.ghe\.com)$/i.test(apiUrl)) return {};
  const { host, protocol } = siteOf(apiUrl).web;
  return { GHE_HOST: host, GHE_PROTOCOL: protocol.replace(':', '') };
}
