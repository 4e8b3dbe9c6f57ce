import { patchBetween } from '../../adapters/git/patch-between.js';
import { type PullRequest, readPullRequest } from '../../adapters/github/any-pull-request.js';
import { type Failure, failuresOn } from '../../adapters/github/ci.js';
import type { RepositoryClient } from '../../adapters/github/client.js';
import type { GitHubUser } from '../../adapters/github/user-client.js';
import { type FileImpact, impactOf } from '../../codemap/impact.js';
import { mapCode } from '../../codemap/map.js';
import { hasCode } from '../../core/errors.js';
import type { Patch } from '../../core/patch.js';
import type { BaseTree, Source } from '../../core/ports/source.js';
import { mapCacheFor } from '../code-map.js';
import { type Change, githubSource, pullRequestChange, withTree } from '../runs/changes.js';
import type { Settings } from '../settings/settings.js';
import { pullRequestAt } from './pull-request-url.js';

/** A pull request as it stood at one head, with its code at hand. */
export interface Review {
  user: GitHubUser;
  client: RepositoryClient;
  pull: PullRequest;
  /** For its proof. */
  change: Change;
  head: BaseTree;
  /** The default branch, whose `.github/patchpilot.yml` holds. */
  configuration: BaseTree;
  /** Empty if it is too large to be a patch; the proof says so. */
  patch: Patch;
  files: FileImpact[];
  failures: Failure[];
}

/** Whoever borrows the tree may dispose of it, and it stays. */
const lent =
  (tree: BaseTree): Source =>
  async () => ({ ...tree, dispose: async () => {} });

/** Fetches each tree once, and keeps it for as long as `use` runs. */
export async function withReview<T>(
  address: string,
  settings: Settings,
  signal: AbortSignal,
  use: (review: Review) => Promise<T>,
): Promise<T> {
  const { user, client, number } = await pullRequestAt(address, settings.env, signal);
  const pull = await readPullRequest(client, number);
  const [fetched, failures] = await Promise.all([
    pullRequestChange(client, number, pull.head),
    failuresOn(client, pull.head),
  ]);
  const headSource = githubSource(client, pull.cloneUrl, `refs/pull/${number}/head`, pull.head);

  async function review(base: BaseTree, head: BaseTree, configuration: BaseTree): Promise<Review> {
    const patching = patchBetween(base, head);
    const patch = await patching.catch((error) => (hasCode(error, 'patch_invalid') ? [] : Promise.reject(error)));
    const files = impactOf(patch, await mapCode(head, signal, mapCacheFor(settings)));
    const change = { ...fetched, base: lent(base), configuration: lent(configuration), patchOn: () => patching };
    return { user, client, pull, change, head, configuration, patch, files, failures };
  }
  return withTree(fetched.base, signal, (base) =>
    withTree(headSource, signal, (head) =>
      withTree(fetched.configuration ?? lent(base), signal, async (configuration) =>
        use(await review(base, head, configuration)),
      ),
    ),
  );
}
