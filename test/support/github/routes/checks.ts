import { z } from 'zod';
import { created, notFound, ok, paginate, parseBody, Refusal, type Reply } from '../http.js';
import { appJson, nodeId } from '../json/accounts.js';
import { apiUrl, htmlUrl } from '../json/repositories.js';
import type { CheckRun, Repo } from '../state.js';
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
  const run: CheckRun = {
    id: world.nextId(),
    headSha,
    name: fields.name,
    status: 'queued',
    conclusion: null,
    externalId: null,
    detailsUrl: null,
    title: null,
    summary: null,
    text: null,
    annotations: [],
    startedAt: world.timestamp(),
    completedAt: null,
  };
  apply(repo, run, fields);
  repo.checkRuns.push(run);
  return created(checkRunJson(repo, run));
}

function updateCheckRun({ repo, request, params }: RepoCall): Reply {
  const run = repo.checkRuns.find(({ id }) => id === Number(params.check_run_id));
  if (!run) throw notFound();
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
}

function listCheckRuns({ world, repo, request, params }: RepoCall): Reply {
  const sha = repo.git.resolve(`${params.ref}^{commit}`);
  if (!sha) throw notFound();
  const { check_name, status, app_id, filter = 'latest' } = Object.fromEntries(request.url.searchParams);
  const runs = repo.checkRuns
    .filter((run) => run.headSha === sha && (!app_id || Number(app_id) === world.app.id))
    .toReversed()
    .filter((run, _, newestFirst) => filter === 'all' || run === newestFirst.find(({ name }) => name === run.name))
    .filter((run) => (!check_name || run.name === check_name) && (!status || run.status === status));
  return paginate(request, runs, (page) => ({
    total_count: runs.length,
    check_runs: page.map((run) => checkRunJson(repo, run)),
  }));
}

function checkRunJson(repo: Repo, run: CheckRun) {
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
    check_suite: { id: repo.world.idOf('check-suite', run.headSha) },
    app: appJson(repo.world),
    pull_requests: [],
  };
}

export const CHECK_ROUTES: readonly Route[] = [
  repoRoute('POST', '/check-runs', ['checks', 'write'], createCheckRun),
  repoRoute('PATCH', '/check-runs/{check_run_id}', ['checks', 'write'], updateCheckRun),
  repoRoute('GET', '/commits/{ref}/check-runs', ['checks', 'read'], listCheckRuns),
];
