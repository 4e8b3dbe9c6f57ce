import type { Context, Probot } from 'probot';
import { isOurLabel, type Trigger } from '../core/trigger.js';
import { findCommand } from './commands.js';

type IssueEvent = Context<'issues.labeled' | 'issue_comment.created'>;
type Request = Pick<Trigger, 'kind' | 'hint' | 'at' | 'commentId'>;

/** Turns webhooks into stored jobs. It asks GitHub nothing, so it works while GitHub's API is down. */
export function listenForTriggers(
  probot: Probot,
  store: (delivery: string, trigger: Trigger) => Promise<boolean>,
): void {
  async function accept({ id, payload, log }: IssueEvent, request: Request): Promise<void> {
    const { sender, issue, repository, installation } = payload;
    if (!installation || sender?.type !== 'User' || !repository.owner) return;
    // A pull request can be verified, and only an issue can be fixed.
    if (Boolean(issue.pull_request) !== (request.kind === 'verify')) return;
    const isNew = await store(id, {
      version: 1,
      ...request,
      sender: sender.login,
      repository: {
        id: repository.id,
        owner: repository.owner.login,
        name: repository.name,
        installationId: installation.id,
      },
      issue: { number: issue.number, title: issue.title, body: issue.body ?? '' },
    });
    log.info(
      { issue: `${repository.full_name}#${issue.number}` },
      isNew ? 'Stored a job.' : 'This delivery is stored already.',
    );
  }

  // An issue that is opened with the label sends this event too, so `issues.opened` is not needed.
  probot.on('issues.labeled', async (context) => {
    const { label, issue } = context.payload;
    if (label && isOurLabel(label.name))
      await accept(context, { kind: 'label', hint: null, at: issue.updated_at, commentId: null });
  });

  probot.on('issue_comment.created', async (context) => {
    const { body, created_at, id } = context.payload.comment;
    const command = findCommand(body);
    if (command) await accept(context, { kind: command.name, hint: command.words, at: created_at, commentId: id });
  });
}
