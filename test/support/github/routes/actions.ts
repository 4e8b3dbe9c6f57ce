import { notFound, ok, paginate, type Reply } from '../http.js';
import { jobJson, workflowRunJson } from '../json/ci.js';
import type { WorkflowRun } from '../state.js';
import { type RepoCall, type Route, repoRoute } from './route.js';

const LOG_LINK_LIFE_MS = 60_000;

function listRuns({ repo, request }: RepoCall): Reply {
  const { head_sha, branch, status, check_suite_id } = Object.fromEntries(request.url.searchParams);
  const runs = repo.workflowRuns
    .filter((run) => (!head_sha || run.job.headSha === head_sha) && (!branch || run.branch === branch))
    .filter(({ job }) => !status || [job.status, job.conclusion].includes(status))
    .filter(({ job }) => !check_suite_id || job.suiteId === Number(check_suite_id))
    .toReversed();
  return paginate(request, runs, (page) => ({
    total_count: runs.length,
    workflow_runs: page.map((run) => workflowRunJson(repo, run)),
  }));
}

function runOf({ repo, params }: RepoCall): WorkflowRun {
  const run = repo.workflowRuns.find(({ id, job }) => id === Number(params.run_id) || job.id === Number(params.job_id));
  if (!run) throw notFound();
  return run;
}

/** The log opens with a byte order mark, and each line with its time. */
function redirectToLog(call: RepoCall): Reply {
  const { job, log } = runOf(call);
  const time = job.startedAt.replace('Z', '.0000000Z');
  const lines = log
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => `${time} ${line}\n`);
  const location = call.world.downloads.sign(`job-${job.id}.txt`, `\ufeff${lines.join('')}`, LOG_LINK_LIFE_MS);
  return { status: 302, headers: { location } };
}

const actionsRoute = (path: string, handle: (call: RepoCall) => Reply) =>
  repoRoute('GET', `/actions${path}`, ['actions', 'read'], handle);

export const ACTIONS_ROUTES: readonly Route[] = [
  actionsRoute('/runs', listRuns),
  actionsRoute('/runs/{run_id}/jobs', (call) => ok({ total_count: 1, jobs: [jobJson(call.repo, runOf(call))] })),
  actionsRoute('/jobs/{job_id}', (call) => ok(jobJson(call.repo, runOf(call)))),
  actionsRoute('/jobs/{job_id}/logs', redirectToLog),
];
