import type { BaseTree } from '../../core/ports/source.js';
import type { Work } from '../../engine/run.js';
import { githubSource, withTree } from '../runs/changes.js';
import { readConfig } from '../settings/repository-config.js';
import { settingsFor } from '../settings/repository-settings.js';
import type { RunContext } from './job-context.js';

interface WantedBase {
  /** Unset: the configured one, or else the default branch. */
  branch?: string | null;
  /** Unset: the branch's tip. */
  commit?: string | null;
  /** A run began when this commit was the tip, and goes on with the configuration that it had then. */
  wasTip?: boolean;
}

export async function openRepository({ client }: RunContext) {
  const { data } = await client.call('read the repository', ({ rest }) => rest.repos.get(client.at));
  return {
    defaultBranch: data.default_branch,
    sourceOf: (branch: string, commit?: string | null) =>
      githubSource(client, data.clone_url, `refs/heads/${branch}`, commit ?? undefined),
  };
}

/** Lends a base. Whichever branch it is on, only the default branch has a say in the configuration. */
export async function withBase(
  context: RunContext,
  wanted: WantedBase,
  use: (tree: BaseTree, configured: Pick<Work, 'settings' | 'limits'>) => Promise<void>,
): Promise<void> {
  const { settings, signal } = context;
  const { defaultBranch, sourceOf } = await openRepository(context);
  const configuredAt = wanted.wasTip && wanted.branch === defaultBranch ? wanted.commit : null;
  await withTree(sourceOf(defaultBranch, configuredAt), signal, async (main) => {
    const configured = await settingsFor(main, settings);
    const branch = wanted.branch ?? (await readConfig(main)).base ?? defaultBranch;
    const isSame = branch === defaultBranch && (wanted.commit ?? main.base.commit) === main.base.commit;
    if (isSame) return use(main, configured);
    return withTree(sourceOf(branch, wanted.commit), signal, (tree) => use(tree, configured));
  });
}
