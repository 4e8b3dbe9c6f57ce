import { execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { siteOf } from '../../adapters/github/site.js';
import type { GitHubUser } from '../../adapters/github/user-client.js';
import { readApiUrl } from '../settings/app-settings.js';
import type { Environment } from '../settings/environment.js';

/** A keychain may ask its owner first. */
const GH_TIMEOUT_MS = 30_000;

/** The person at the terminal, by the token that they have set, or else the one that `gh` holds for this very host. */
export async function githubUser(env: Environment, signal: AbortSignal): Promise<GitHubUser> {
  const apiUrl = readApiUrl(env);
  return { apiUrl, token: env.GITHUB_TOKEN ?? env.GH_TOKEN ?? (await tokenOfGh(siteOf(apiUrl).web.host, env, signal)) };
}

async function tokenOfGh(host: string, env: Environment, signal: AbortSignal): Promise<string | undefined> {
  // `gh` would give these out for any host that it is asked about.
  const ownEnv = { ...env, GH_ENTERPRISE_TOKEN: undefined, GITHUB_ENTERPRISE_TOKEN: undefined };
  // Windows looks for a program in the working directory first, where a repository could have put its own.
  const options = { cwd: dirname(process.execPath), env: ownEnv, signal, timeout: GH_TIMEOUT_MS, windowsHide: true };
  const reply = await promisify(execFile)('gh', ['auth', 'token', '--hostname', host], options).catch(() => null);
  signal.throwIfAborted();
  return /^\S+$/.exec(reply?.stdout.trim() ?? '')?.[0];
}
