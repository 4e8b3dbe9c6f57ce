import { z } from 'zod';
import { announce } from '../changes.js';
import { checkRunCompleted, newCheckRun } from '../ci.js';
import { created, notAccessible, notFound, ok, paginate, parseBody, Refusal, type Reply } from '../http.js';
import { appJson } from '../json/accounts.js';
import { checkRunJson, statusJson } from '../json/ci.js';
import { apiUrl, repositoryJson } from '../json/repositories.js';
import type { CheckRun, Repo, Status } from '../state.js';
import { type RepoCall, type Route, repoRoute } from './route.js';

const LongText = z.string().refine((text) => Buffer.byteLength(text) <= 65_535, 'only 65535 bytes are allowed');
const CheckRunUpdate = z
  .object({
    name: z.string(),
    status: z.enum(['queued', 'in_progress', 'completed']),
    conclusion: z.enum(['action_required', 'cancelled', 'failure', 'neutral', 'success', 'skipped', 'timed_out']),
    external_id: z.string(),
    details_url: z.string(),
    output: z.object({
      title: z.string(),
      summary: LongText,
      text: LongText.optional(),
      annotations: z.array(z.unknown()).max(50).default([]),
    }),
  })
  .partial();
const NewCheckRun = CheckRunUpdate.extend({ name: z.string(), head_sha: z.string() });

function createCheckRun({ world, repo, request }: RepoCall): Reply {
  const { head_sha: headSha, ...fields } = parseBody(request, NewCheckRun);
  if (repo.git.typeOf(headSha) !== 'commit') throw new Refusal(422, `No commit found for SHA: ${headSha}`);
  const run = newCheckRun(repo, { app: world.app.slug, headSha, name: fields.name });
  apply(repo, run, fields);
  repo.checkRuns.push(run);
  return created(checkRunJson(repo, run));
}

function checkRunOf({ repo, params }: RepoCall): CheckRun {
  const run = repo.checkRuns.find(({ id }) => id === Number(params.check_run_id));
  if (!run) throw notFound();
  return run;
}

function updateCheckRun(call: RepoCall): Reply {
  const { world, repo, request } = call;
  const run = checkRunOf(call);
  if (run.app !== world.app.slug) throw notAccessible();
  apply(repo, run, parseBody(request, CheckRunUpdate));
  return ok(checkRunJson(repo, run));
}

function apply(repo: Repo, run: CheckRun, { output, ...update }: z.infer<typeof CheckRunUpdate>): void {
  if (update.status === 'completed' && !update.conclusion) {
    throw new Refusal(422, 'Invalid request.\n\n"conclusion" wasn\'t supplied.');
  }
  run.name = update.name ?? run.name;
  run.externalId = update.external_id ?? run.externalId;
  run.detailsUrl = update.details_url ?? run.detailsUrl;
  run.status = update.conclusion ? 'completed' : (update.status ?? run.status);
  if (update.conclusion) Object.assign(run, { conclusion: update.conclusion, completedAt: repo.world.timestamp() });
  if (output) Object.assign(run, { title: output.title, summary: output.summary, text: output.text ?? run.text });
  run.annotations.push(...(output?.annotations ?? []));
  if (update.conclusion) announce(checkRunCompleted(repo, run));
}

function listCheckRuns({ world, repo, request, params }: RepoCall): Reply {
  const sha = repo.git.resolve(`${params.ref}^{commit}`);
  if (!sha) throw notFound();
  const { check_name, status, app_id, filter = 'latest' } = Object.fromEntries(request.url.searchParams);
  const runs = repo.checkRuns
    .filter((run) => run.headSha === sha && (!app_id || Number(app_id) === appJson(world, run.app).id))
    .toReversed()
    .filter(
      (run, _, newestFirst) =>
        filter === 'all' || run === newestFirst.find(({ name, app }) => name === run.name && app === run.app),
    )
    .filter((run) => (!check_name || run.name === check_name) && (!status || run.status === status));
  return paginate(request, runs, (page) => ({
    total_count: runs.length,
    check_runs: page.map((run) => checkRunJson(repo, run)),
  }));
}

/** Only the latest status of each context counts. */
function getCombinedStatus({ repo, request, params }: RepoCall): Reply {
  const sha = repo.git.resolve(`${params.ref}^{commit}`);
  if (!sha) throw notFound();
  const all = repo.statuses.filter((status) => status.sha === sha);
  const latest = [...new Map(all.map((status) => [status.context, status])).values()];
  return paginate(request, latest, (page) => ({
    state: combinedState(latest),
    sha,
    total_count: latest.length,
    statuses: page.map((status) => statusJson(repo, status)),
    repository: repositoryJson(repo),
    commit_url: `${apiUrl(repo)}/commits/${sha}`,
    url: `${apiUrl(repo)}/commits/${sha}/status`,
  }));
}

/** A commit with no status at all is pending. */
function combinedState(statuses: readonly Status[]): string {
  if (statuses.some(({ state }) => state === 'error' || state === 'failure')) return 'failure';
  return statuses.length > 0 && statuses.every(({ state }) => state === 'success') ? 'success' : 'pending';
}

export const CHECK_ROUTES: readonly Route[] = [
  repoRoute('POST', '/check-runs', ['checks', 'write'], createCheckRun),
  repoRoute('PATCH', '/check-runs/{check_run_id}', ['checks', 'write'], updateCheckRun),
  repoRoute('GET', '/commits/{ref}/check-runs', ['checks', 'read'], listCheckRuns),
  repoRoute('GET', '/check-runs/{check_run_id}', ['checks', 'read'], (call) =>
    ok(checkRunJson(call.repo, checkRunOf(call))),
  ),
  repoRoute('GET', '/commits/{ref}/status', ['statuses', 'read'], getCombinedStatus),
];
