import type { ProbotOctokit } from 'probot';
import type { FailedCheck } from '../../core/revision.js';
import { CHECK_NAME } from './check-run.js';
import { downloadLog } from './ci-log.js';
import type { RepositoryClient } from './client.js';
import { isRefusal } from './retries.js';

export interface Failure {
  name: string;
  read(): Promise<FailedCheck>;
}

const hasFailed = (result: string | null) => ['failure', 'timed_out', 'error'].includes(result ?? '');
const known = (name: string, ...texts: (string | null | undefined)[]): Failure => ({
  name,
  read: async () => ({ name, log: texts.filter(Boolean).join('\n\n') }),
});

/** What the repository's own CI has failed on a commit: Actions, other apps' checks, and commit statuses. */
export async function failuresOn(client: RepositoryClient, commit: string): Promise<Failure[]> {
  const found = [
    ...(await failedJobs(client, commit)),
    ...(await failedCheckRuns(client, commit)),
    ...(await failedStatuses(client, commit)),
  ];
  // A job is a check run too, but one without its log.
  return found.filter(({ name }, index) => found.findIndex((other) => other.name === name) === index);
}

async function failedJobs(client: RepositoryClient, commit: string): Promise<Failure[]> {
  const { at } = client;
  const jobs = await listIfAllowed(client, 'read the workflow runs', async (octokit) => {
    const { actions } = octokit.rest;
    const runs = await octokit.paginate(actions.listWorkflowRunsForRepo, { ...at, head_sha: commit, per_page: 100 });
    const suspects = runs.filter(({ status, conclusion }) => status !== 'completed' || hasFailed(conclusion));
    const list = ({ id }: { id: number }) =>
      octokit.paginate(actions.listJobsForWorkflowRun, { ...at, run_id: id, per_page: 100 });
    return (await Promise.all(suspects.map(list))).flat();
  });
  return jobs
    .filter(({ conclusion }) => hasFailed(conclusion))
    .map(({ id, name, steps = [] }) => ({
      name,
      async read() {
        const step = steps.find(({ conclusion }) => hasFailed(conclusion));
        const log = (await downloadLog(client, id)) ?? 'Its log could not be read.';
        return { name, log: step ? `The step "${step.name}" failed.\n${log}` : log };
      },
    }));
}

async function failedCheckRuns(client: RepositoryClient, ref: string): Promise<Failure[]> {
  const runs = await listIfAllowed(client, 'read the checks', (octokit) =>
    octokit.paginate(octokit.rest.checks.listForRef, { ...client.at, ref, per_page: 100 }),
  );
  return runs
    .filter(({ name, conclusion }) => name !== CHECK_NAME && hasFailed(conclusion))
    .map(({ name, output }) => known(name, output.title, output.summary, output.text));
}

async function failedStatuses(client: RepositoryClient, ref: string): Promise<Failure[]> {
  const statuses = await listIfAllowed(client, 'read the commit statuses', async ({ rest }) => {
    return (await rest.repos.getCombinedStatusForRef({ ...client.at, ref, per_page: 100 })).data.statuses;
  });
  return statuses
    .filter(({ state }) => hasFailed(state))
    .map(({ context, description }) => known(context, description));
}

/** An installation may not have granted what was added to `app.yml` after it was made. */
function listIfAllowed<T>(client: RepositoryClient, action: string, list: (octokit: ProbotOctokit) => Promise<T[]>) {
  return client.call(action, list).catch((error): T[] => {
    if (isRefusal(error)) return [];
    throw error;
  });
}
