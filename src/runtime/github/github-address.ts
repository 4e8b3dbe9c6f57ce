import { PatchPilotError } from '../../core/errors.js';
import { readApiUrl } from '../settings/app-settings.js';
import type { Environment } from '../settings/environment.js';

export interface RepositoryName {
  owner: string;
  repo: string;
}

/** An issue or a pull request, on the GitHub that is configured. */
export interface ThreadAddress extends RepositoryName {
  number: number;
}

const SHORT_FORM = /^([\w.-]+)\/([\w.-]+)#(\d+)$/;
const THREAD_URL =
  /^(?:https?:\/\/|(?=(?:www\.)?github\.com\/))([^/\s]+)\/([\w.-]+)\/([\w.-]+)\/(issues|pull)\/(\d+)(?:[/?#]\S*)?$/i;
const REMOTE_URL =
  /^(?:https?:\/\/(?:[^/]*@)?([^/]+)\/|(?:ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|[\w.-]+@([^/:]+):\/?)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/i;

export const isUrl = (text: string) => /^(\w+:\/\/|git@)\S+$/.test(text);

/**
 * Reads `owner/repo#N`, or the URL of a thread of this kind; `null` if the text is neither. The token goes only to the
 * GitHub that is configured, so a URL that names another host is refused.
 */
export function threadAddress(text: string, kind: 'issues' | 'pull', env: Environment): ThreadAddress | null {
  const short = SHORT_FORM.exec(text);
  if (short) return { owner: short[1] ?? '', repo: short[2] ?? '', number: Number(short[3]) };
  const [, host = '', owner = '', repo = '', named, number] = THREAD_URL.exec(text) ?? [];
  if (named?.toLowerCase() !== kind) return null;
  if (isOurHost(host, env)) return { owner, repo, number: Number(number) };
  const name = host.replace(/.*@/, '');
  throw new PatchPilotError(
    'usage',
    `${name} is not the GitHub that PatchPilot is set to use.`,
    siteName(name) === 'github.com'
      ? 'Unset GITHUB_API_URL.'
      : `Set GITHUB_API_URL, for example to https://${name}/api/v3.`,
  );
}

/** The repository that a git URL names, if it is on the GitHub that is configured. */
export function repositoryAt(url: string, env: Environment): RepositoryName | null {
  const [, web, ssh, scp, owner, repo] = REMOTE_URL.exec(url) ?? [];
  return owner && repo && isOurHost(web ?? ssh ?? scp ?? '', env) ? { owner, repo } : null;
}

export const fullName = ({ owner, repo }: RepositoryName) => `${owner}/${repo}`;

export function isUrlOf(repository: RepositoryName, url: string, env: Environment): boolean {
  const named = repositoryAt(url, env);
  return named !== null && fullName(named).toLowerCase() === fullName(repository).toLowerCase();
}

const siteName = (host: string) => host.toLowerCase().replace(/^(www|api|ssh)\./, '');

function isOurHost(host: string, env: Environment): boolean {
  const api = new URL(readApiUrl(env));
  // An API on this machine may be a proxy for github.com. Any other has its own repositories of the same names.
  const sites = /^(localhost|127\.0\.0\.1)$/.test(api.hostname) ? [api.host, 'github.com'] : [siteName(api.host)];
  return sites.includes(siteName(host));
}
