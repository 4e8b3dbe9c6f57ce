import { userAccess } from '../adapters/github/client.js';
import { GitHubError } from '../adapters/github/retries.js';
import { PatchPilotError } from '../core/errors.js';
import { readApiUrl } from './app-settings.js';
import { type Change, pullRequestChange } from './changes.js';
import type { Environment } from './environment.js';

/** The token goes only to the GitHub that is configured, never to a host that a URL names. */
export async function changeAtUrl(text: string, env: Environment, signal: AbortSignal): Promise<Change> {
  const [, host, owner, repo, number] =
    /^https?:\/\/([^/]+)\/([\w.-]+)\/([\w.-]+)\/pull\/(\d+)(?:[/?#]|$)/i.exec(text) ?? [];
  if (!host || !owner || !repo) {
    throw new PatchPilotError(
      'usage',
      `${text} is not the address of a pull request.`,
      'It should end like /OWNER/REPO/pull/12. For a file, use --patch.',
    );
  }
  const apiUrl = readApiUrl(env);
  const site = (name: string) => name.toLowerCase().replace(/^(www|api)\./, '');
  const api = new URL(apiUrl);
  // An API on this machine may be a proxy for github.com. Any other has its own repositories of the same names.
  const sites = /^(localhost|127\.0\.0\.1)$/.test(api.hostname) ? [api.host, 'github.com'] : [site(api.host)];
  if (!sites.includes(site(host))) {
    throw new PatchPilotError(
      'usage',
      `${host} is not the GitHub that PatchPilot is set to use.`,
      site(host) === 'github.com'
        ? 'Unset GITHUB_API_URL.'
        : `Set GITHUB_API_URL, for example to https://${host}/api/v3.`,
    );
  }
  const access = userAccess({ apiUrl, token: env.GITHUB_TOKEN ?? env.GH_TOKEN }, { owner, repo }, signal);
  return pullRequestChange(access, Number(number)).catch((cause) => {
    if (!(cause instanceof GitHubError)) throw cause;
    const remedy =
      'Check the address. For a private repository, or past the rate limit, set GITHUB_TOKEN to a current token.';
    throw new PatchPilotError('github_failed', cause.message, remedy, { cause });
  });
}
