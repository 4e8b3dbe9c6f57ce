import { afterEach, expect, it } from '@jest/globals';
import { pino } from 'pino';
import { Probot, ProbotOctokit } from 'probot';
import { describeNeeding } from '../needs.js';
import { findViolations } from './contract.js';
import { loadDescription } from './description.js';
import { matchPath } from './http.js';
import type { GitHub } from './index.js';
import { ROUTES } from './routes/index.js';
import { cleanUp, startTrial } from './trial.js';

afterEach(cleanUp);

function probotFor({ app, url }: GitHub): Probot {
  return new Probot({
    appId: app.id,
    privateKey: app.privateKey,
    baseUrl: url,
    log: pino({ level: 'silent' }),
    // Given as a function, because Probot's own throttle settings win over an object.
    Octokit: ProbotOctokit.defaults((options: object) => ({ ...options, throttle: { enabled: false } })),
  });
}

describeNeeding('openapi', "GitHub's description", () => {
  it("fits every route, as Probot's own client calls it", async () => {
    const base = 'sürüm/#4+rc';
    const { github, repo } = await startTrial({ defaultBranch: base });
    await repo.openIssue({ title: 'Bug', labels: ['bug'] });
    const fork = await repo.openPullRequest({ title: 'Mine', files: { x: '1' }, by: 'ada', fromFork: true });
    await fork.addLabel('needs review');
    await fork.comment('Gone', { by: null });
    const probot = probotFor(github);
    const { apps } = (await probot.auth()).rest;
    const octokit = await probot.auth(repo.installationId);
    const { repos, issues, git, pulls, checks, reactions, actions } = octokit.rest;
    const at = { owner: repo.owner, repo: repo.name };

    await apps.getAuthenticated();
    await apps.createInstallationAccessToken({ installation_id: repo.installationId, repository_ids: [repo.id] });
    await repos.get(at);
    await repos.getCollaboratorPermissionLevel({ ...at, username: 'maintainer' });
    for (const issue_number of [1, fork.number]) {
      await issues.get({ ...at, issue_number });
      const comment = await issues.createComment({ ...at, issue_number, body: 'Working' });
      await issues.updateComment({ ...at, comment_id: comment.data.id, body: 'Done' });
      await issues.getComment({ ...at, comment_id: comment.data.id, mediaType: { format: 'full' } });
      await reactions.createForIssue({ ...at, issue_number, content: 'eyes' });
      await reactions.createForIssueComment({ ...at, comment_id: comment.data.id, content: 'eyes' });
    }
    expect(await octokit.paginate(issues.listComments, { ...at, issue_number: fork.number, per_page: 1 })).toHaveLength(
      2,
    );

    const parent = (await git.getRef({ ...at, ref: `heads/${base}` })).data.object.sha;
    const base_tree = (await git.getCommit({ ...at, commit_sha: parent })).data.tree.sha;
    const blob = (await git.createBlob({ ...at, content: 'fixed' })).data;
    const entry = { mode: '100644', type: 'blob' } as const;
    const entries = [
      { ...entry, path: 'c.txt', sha: blob.sha },
      { ...entry, path: 'a.txt', sha: null },
    ];
    const tree = (await git.createTree({ ...at, base_tree, tree: entries })).data.sha;
    const { sha } = (await git.createCommit({ ...at, message: 'Fix', tree, parents: [parent] })).data;
    await git.createRef({ ...at, ref: 'refs/heads/fix/1', sha: parent });
    await git.updateRef({ ...at, ref: 'heads/fix/1', sha });
    await git.listMatchingRefs({ ...at, ref: 'heads/' });
    await repos.compareCommitsWithBasehead({ ...at, basehead: `${base}...fix/1` });
    await repos.compareCommits({ ...at, base, head: 'fix/1' });

    const pull = { ...at, title: 'Fix', head: 'fix/1', base };
    const pull_number = (await pulls.create(pull)).data.number;
    await expect(pulls.create(pull)).rejects.toThrow('already exists');
    await pulls.update({ ...at, pull_number, body: 'Fixes #1' });
    await pulls.get({ ...at, pull_number: fork.number });
    await pulls.list({ ...at, state: 'all' });
    const check = await checks.create({ ...at, name: 'proof', head_sha: sha });
    await checks.update({ ...at, check_run_id: check.data.id, conclusion: 'success' });
    await checks.listForRef({ ...at, ref: 'heads/fix/1' });

    const ours = repo.pullRequest(pull_number);
    const review = await ours.review({ state: 'approved', comments: [{ path: 'c.txt', line: 1, body: 'Why?' }] });
    const comment_id = ours.threads()[0]?.comments[0]?.id ?? 0;
    await pulls.createReplyForReviewComment({ ...at, pull_number, comment_id, body: 'Because.' });
    await reactions.createForPullRequestReviewComment({ ...at, comment_id, content: 'eyes' });
    await pulls.listReviews({ ...at, pull_number });
    await pulls.getReview({ ...at, pull_number, review_id: review.id });
    await pulls.listCommentsForReview({ ...at, pull_number, review_id: review.id });
    await ours.push({ 'c.txt': 'outdated' });
    await pulls.listReviewComments({ ...at, pull_number });
    await pulls.listCommits({ ...at, pull_number });
    await repos.listCommits({ ...at, sha: base });
    await repos.getCommit({ ...at, ref: sha });

    await repo.finishWorkflow({ branch: 'fix/1', conclusion: 'failure' });
    await repo.setStatus({ sha, state: 'failure' });
    await repos.getCombinedStatusForRef({ ...at, ref: sha });
    const run_id = (await actions.listWorkflowRunsForRepo(at)).data.workflow_runs[0]?.id ?? 0;
    const job_id = (await actions.listJobsForWorkflowRun({ ...at, run_id })).data.jobs[0]?.id ?? 0;
    await actions.getJobForWorkflowRun({ ...at, job_id });
    await actions.downloadJobLogsForWorkflowRun({ ...at, job_id, request: { redirect: 'manual' } });
    await checks.get({ ...at, check_run_id: job_id });
    await ours.merge();
    await pulls.get({ ...at, pull_number });

    const { rest: asPerson } = new ProbotOctokit({
      baseUrl: github.url,
      auth: { token: github.tokenOf('reporter') },
      throttle: { enabled: false },
    });
    await asPerson.users.getAuthenticated();
    await asPerson.repos.get(at);
    await asPerson.repos.createFork(at);

    const [attempt] = (await apps.listWebhookDeliveries()).data;
    await apps.redeliverWebhookDelivery({ delivery_id: attempt?.id ?? 0 });
    await octokit.rest.apps.revokeInstallationAccessToken();

    const served = github.requests.filter(({ status }) => status < 400);
    const uncalled = ROUTES.filter(
      (route) => !served.some(({ method, path }) => method === route.method && matchPath(route.path, path)),
    );
    expect(uncalled).toEqual([]);
    await expect(github.stop()).resolves.toBeUndefined();
  });

  it.each([
    ['GET issues/1/remarks', undefined, 404, 'GitHub has no such route'],
    ['GET issues/undefined', undefined, 404, 'path/issue_number must be integer'],
    ['GET pulls?state=merged', undefined, 200, 'query/state must be equal to one of the allowed values'],
    ['GET pulls?branch=fix', undefined, 200, 'query/branch is unknown'],
    ['POST git/refs', { ref: 'refs/heads/x' }, 422, "body must have required property 'sha'"],
    ['POST git/blobs', { content: 'x', encodng: 'base64' }, 201, 'body/encodng is unknown'],
    ['POST git/blobs', undefined, 422, 'body is missing'],
    ['POST check-runs', { name: 'proof', head_sha: 'main' }, 422, 'status 422 is not documented'],
  ])('exposes the wrong request %s %j when the stand-in stops', async (route, body, status, violation) => {
    const { github, call } = await startTrial();
    expect((await call(route, body)).status).toBe(status);
    await expect(github.stop()).rejects.toThrow(violation);
  });

  it('still applies to a request that meets a fault, but not to its reply', async () => {
    const { github, call } = await startTrial();
    github.fail({ path: /blobs$/, status: 429 });
    await call('POST git/blobs', { content: 1 });
    await expect(github.stop()).rejects.toThrow(/works:\n.*body\/content must be string$/);
  });

  it.each([
    [{ status: 201, body: { sha: 'abc', url: 'here' } }, []],
    [{ status: 201, body: { sha: 'abc' } }, [expect.stringContaining("reply must have required property 'url'")]],
    [{ status: 201, body: { sha: null, url: 'here' } }, [expect.stringContaining('reply/sha must be string')]],
    [{ status: 200, body: { sha: 'abc', url: 'here' } }, [expect.stringContaining('status 200 is not documented')]],
  ])('judges the reply %j', (reply, violations) => {
    const url = new URL('http://127.0.0.1/repos/acme/widgets/git/blobs');
    const request = { method: 'POST', url, headers: {}, body: Buffer.from('{"content":"x"}') };
    expect(findViolations(loadDescription(process.env.GITHUB_OPENAPI ?? ''), request, reply)).toEqual(violations);
  });
});
