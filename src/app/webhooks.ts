import type { Context, Probot } from 'probot';
import { findCommand } from '../core/commands.js';
import { issueOfBranch, TRIGGER_VERSION, type Trigger } from '../core/trigger.js';
import type { Scope } from '../runtime/settings/scope.js';

type Webhook = Context<
  'issues' | 'issue_comment' | 'pull_request' | 'pull_request_review' | 'workflow_run' | 'check_run' | 'status'
>;
type Request = Pick<Trigger, 'kind' | 'at' | 'issue'> & Partial<Trigger>;

/** These need nobody's permission, so they count from bots too. */
const IMPERSONAL: readonly Trigger['kind'][] = ['unlabelled', 'closed', 'ci_failed'];
const FAILURES: readonly unknown[] = ['failure', 'timed_out', 'error'];

/** Turns webhooks into stored jobs. It asks GitHub nothing, so it works while GitHub's API is down. */
export function listenForTriggers(
  probot: Probot,
  store: (delivery: string, trigger: Trigger) => Promise<boolean>,
  scope: Scope,
): void {
  async function accept({ id, payload, log }: Webhook, request: Request | null): Promise<void> {
    const { sender, repository, installation } = payload;
    if (!request || !installation || !repository.owner) return;
    if (sender?.type !== 'User' && !IMPERSONAL.includes(request.kind)) return;
    const at = { id: repository.id, owner: repository.owner.login, name: repository.name };
    const about = { issue: `${repository.full_name}#${request.issue.number}`, kind: request.kind };
    if (!scope.serves(at)) return log.info(about, 'Ignored: PATCHPILOT_REPOSITORIES does not list the repository.');
    const isNew = await store(id, {
      version: TRIGGER_VERSION,
      hint: null,
      commentId: null,
      sender: sender?.login ?? 'ghost',
      repository: { ...at, installationId: installation.id },
      ...request,
    });
    log.info(about, isNew ? 'Stored a job.' : 'This delivery is stored already.');
  }

  // An issue that is opened with the label sends `labeled` too, so `issues.opened` is not needed.
  probot.on(['issues.labeled', 'issues.unlabeled'], async (context) => {
    const { action, label, issue } = context.payload;
    if (!label || !scope.isOurLabel(label.name) || issue.pull_request) return;
    const kind = action === 'labeled' ? 'label' : 'unlabelled';
    await accept(context, { kind, at: issue.updated_at, issue: textOf(issue) });
  });

  probot.on('issues.closed', (context) => accept(context, closing(context.payload.issue)));
  probot.on('pull_request.closed', (context) =>
    accept(context, { ...closing(context.payload.pull_request), isOnPullRequest: true }),
  );

  probot.on('issue_comment.created', async (context) => {
    const { comment, issue } = context.payload;
    const command = findCommand(comment.body);
    if (!command) return;
    await accept(context, {
      kind: command.name,
      hint: command.words,
      at: comment.created_at,
      commentId: comment.id,
      issue: textOf(issue),
      isOnPullRequest: Boolean(issue.pull_request),
    });
  });

  probot.on('pull_request_review.submitted', (context) => accept(context, reviewing(context)));

  probot.on('workflow_run.completed', (context) => {
    const { conclusion, head_branch, head_sha, updated_at } = context.payload.workflow_run;
    return accept(context, failing(conclusion, [head_branch], head_sha, updated_at));
  });
  probot.on('check_run.completed', (context) => {
    const { conclusion, check_suite, head_sha, completed_at, started_at } = context.payload.check_run;
    return accept(context, failing(conclusion, [check_suite.head_branch], head_sha, completed_at ?? started_at));
  });
  probot.on('status', (context) => {
    const { state, branches, sha, updated_at } = context.payload;
    const names = branches.flatMap(({ name, commit }) => (commit.sha === sha ? name : []));
    return accept(context, failing(state, names, sha, updated_at));
  });
}

function textOf({ number, title, body }: { number: number; title: string; body?: string | null }): Trigger['issue'] {
  return { number, title, body: body ?? '' };
}

const bare = (number: number) => ({ number, title: '', body: '' });

function closing({ number, updated_at }: { number: number; updated_at: string }): Request {
  return { kind: 'closed', at: updated_at, issue: bare(number) };
}

function reviewing({ payload }: Context<'pull_request_review.submitted'>): Request | null {
  const { review, pull_request: pull } = payload;
  if (issueOfBranch(pull.head.ref) === null) return null;
  const requestsChanges = review.state.toLowerCase() === 'changes_requested';
  const command = findCommand(review.body ?? '');
  const isOtherCommand = command && command.name !== 'revise' && !requestsChanges;
  return {
    ...(isOtherCommand ? { kind: command.name, hint: command.words } : { kind: 'review', hint: review.body || null }),
    at: review.submitted_at ?? pull.updated_at,
    issue: textOf(pull),
    isOnPullRequest: true,
    review: { id: review.id, nodeId: review.node_id, isRequest: requestsChanges || command !== null },
  };
}

function failing(result: unknown, branches: (string | null | undefined)[], commit: string, at: string): Request | null {
  if (!FAILURES.includes(result)) return null;
  for (const branch of branches) {
    const number = branch && issueOfBranch(branch);
    if (number) return { kind: 'ci_failed', at, issue: bare(number), ci: { branch, commit } };
  }
  return null;
}
