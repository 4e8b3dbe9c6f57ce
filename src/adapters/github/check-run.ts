import type { CheckReport } from '../../core/ports/publisher.js';
import type { RepositoryClient } from './client.js';

export const CHECK_NAME = 'PatchPilot proof';

/** A commit has one such check: a later proof replaces an earlier one. */
export async function postCheck(client: RepositoryClient, commit: string, report: CheckReport): Promise<void> {
  const { at, call } = client;
  const { conclusion, title, summary, details } = report;
  const result = { ...at, status: 'completed', conclusion, output: { title, summary, text: details } } as const;
  const bot = await client.botLogin();
  await call('post the check', async ({ rest: { checks } }) => {
    const { data } = await checks.listForRef({ ...at, ref: commit, check_name: CHECK_NAME });
    const ours = data.check_runs.find(({ app }) => `${app?.slug}[bot]` === bot);
    if (ours) await checks.update({ ...result, check_run_id: ours.id });
    else await checks.create({ ...result, name: CHECK_NAME, head_sha: commit });
  });
}
