import { resolve } from 'node:path';
import { findRepository, remoteUrls, requireFolder } from '../../adapters/git/user-repository.js';
import { siteOf } from '../../adapters/github/site.js';
import { PatchPilotError } from '../../core/errors.js';
import type { Issue } from '../../core/task.js';
import { fullName, isUrl, isUrlOf, type ThreadAddress } from '../github/github-address.js';
import { readApiUrl } from '../settings/app-settings.js';
import type { Environment } from '../settings/environment.js';

export { requireFolder };

/** Where a run's code is. */
export interface Place {
  /** The project's folder; for a clone, only the folder that takes the trace. */
  folder: string;
  cloneUrl: string | null;
}

export const isOnGitHub = (issue: Issue | ThreadAddress): issue is ThreadAddress => 'owner' in issue;

/**
 * @param repo a folder or a git URL. Without one, the current folder serves, unless the issue is on GitHub and the
 * folder is no clone of its repository.
 */
export async function findPlace(
  { repo, issue, cwd }: { repo?: string; issue: Issue | ThreadAddress; cwd: string },
  env: Environment,
): Promise<Place> {
  if (repo !== undefined && isUrl(repo)) return { folder: cwd, cloneUrl: withoutCredentials(repo) };
  if (repo !== undefined || !isOnGitHub(issue)) {
    return { folder: await requireFolder(resolve(cwd, repo ?? '.')), cloneUrl: null };
  }
  const repository = await findRepository(cwd);
  if (repository && !repository.isBare && (await remoteUrls(repository)).some((url) => isUrlOf(issue, url, env))) {
    return { folder: resolve(cwd, repository.prefix.replace(/[^/]+/g, '..')), cloneUrl: null };
  }
  return { folder: cwd, cloneUrl: `${siteOf(readApiUrl(env)).web.origin}/${fullName(issue)}` };
}

/** The address is shown, and stored with the run. */
function withoutCredentials(url: string): string {
  if (!/^(https?:\/\/[^/]*|\w+:\/\/[^/]*:[^/]*)@/i.test(url)) return url;
  throw new PatchPilotError(
    'usage',
    "The repository's URL holds a login or a token, which would be stored with the run.",
    'Leave it out and set GITHUB_TOKEN; or clone the repository yourself, and pass its folder.',
  );
}
