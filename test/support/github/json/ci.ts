import { type CheckRun, pullsOf, type Repo, type Status, type WorkflowRun } from '../state.js';
import { appJson, nodeId, urlsBelow } from './accounts.js';
import { gitCommitJson } from './commits.js';
import { apiUrl, htmlUrl, repositoryJson } from './repositories.js';

/** The open pull requests whose head this is. Those from forks are never listed. */
function pullsAt(repo: Repo, sha: string) {
  const home = { id: repo.id, url: apiUrl(repo), name: repo.name };
  return pullsOf(repo)
    .filter(({ pull, closedAt }) => !closedAt && pull.headSha === sha && pull.headOwner === repo.owner)
    .map(({ id, number, pull }) => ({
      id: repo.world.idOf('pull', String(id)),
      number,
      url: `${apiUrl(repo)}/pulls/${number}`,
      head: { ref: pull.head, sha, repo: home },
      base: { ref: pull.base, sha: pull.baseSha, repo: home },
    }));
}

export function checkRunJson(repo: Repo, run: CheckRun) {
  const { id, name, status, conclusion, title, summary, text } = run;
  const url = `${apiUrl(repo)}/check-runs/${id}`;
  return {
    id,
    node_id: nodeId('CR', id),
    name,
    status,
    conclusion,
    head_sha: run.headSha,
    external_id: run.externalId,
    url,
    html_url: `${htmlUrl(repo)}/runs/${id}`,
    details_url: run.detailsUrl,
    started_at: run.startedAt,
    completed_at: run.completedAt,
    output: { title, summary, text, annotations_count: run.annotations.length, annotations_url: `${url}/annotations` },
    check_suite: { id: run.suiteId },
    app: appJson(repo.world, run.app),
    pull_requests: pullsAt(repo, run.headSha),
  };
}

export function workflowRunJson(repo: Repo, run: WorkflowRun) {
  const { id, name, job } = run;
  const url = `${apiUrl(repo)}/actions/runs/${id}`;
  const workflow_id = repo.world.idOf('workflow', `${repo.id}/${name}`);
  const { tree, message, author, committer } = gitCommitJson(repo, repo.git.readCommit(job.headSha));
  const pull_requests = pullsAt(repo, job.headSha);
  return {
    id,
    node_id: nodeId('WFR', id),
    name,
    display_title: name,
    path: `.github/workflows/${name.toLowerCase().replace(/\W+/g, '-')}.yml`,
    event: pull_requests.length > 0 ? 'pull_request' : 'push',
    status: job.status,
    conclusion: job.conclusion,
    run_number: repo.workflowRuns.indexOf(run) + 1,
    run_attempt: 1,
    head_branch: run.branch,
    head_sha: job.headSha,
    head_commit: { id: job.headSha, tree_id: tree.sha, message, timestamp: committer.date, author, committer },
    pull_requests,
    repository: repositoryJson(repo),
    head_repository: repositoryJson(repo),
    created_at: job.startedAt,
    updated_at: job.startedAt,
    workflow_id,
    workflow_url: `${apiUrl(repo)}/actions/workflows/${workflow_id}`,
    check_suite_id: job.suiteId,
    check_suite_url: `${apiUrl(repo)}/check-suites/${job.suiteId}`,
    url,
    html_url: `${htmlUrl(repo)}/actions/runs/${id}`,
    ...urlsBelow(url, ['jobs', 'logs', 'cancel', 'rerun', 'artifacts']),
  };
}

export function jobJson(repo: Repo, run: WorkflowRun) {
  const { id, name, status, conclusion, headSha, startedAt, completedAt } = run.job;
  const times = { started_at: startedAt, completed_at: completedAt };
  const steps = [
    { name: 'Set up job', conclusion: 'success' },
    { name: run.step, conclusion },
    { name: 'Complete job', conclusion: 'success' },
  ];
  return {
    id,
    node_id: nodeId('CR', id),
    name,
    status,
    conclusion,
    run_id: run.id,
    run_attempt: 1,
    workflow_name: run.name,
    head_branch: run.branch,
    head_sha: headSha,
    steps: steps.map((step, index) => ({ ...step, ...times, number: index + 1, status })),
    created_at: startedAt,
    ...times,
    url: `${apiUrl(repo)}/actions/jobs/${id}`,
    html_url: `${htmlUrl(repo)}/actions/runs/${run.id}/job/${id}`,
    run_url: `${apiUrl(repo)}/actions/runs/${run.id}`,
    check_run_url: `${apiUrl(repo)}/check-runs/${id}`,
    labels: ['ubuntu-latest'],
    runner_id: null,
    runner_name: null,
    runner_group_id: null,
    runner_group_name: null,
  };
}

export function statusJson(repo: Repo, { id, sha, context, state, description, targetUrl, createdAt }: Status) {
  return {
    id,
    node_id: nodeId('SC', id),
    context,
    state,
    description,
    target_url: targetUrl,
    avatar_url: null,
    url: `${apiUrl(repo)}/statuses/${sha}`,
    created_at: createdAt,
    updated_at: createdAt,
  };
}
