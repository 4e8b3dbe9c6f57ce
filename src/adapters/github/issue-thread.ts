import type { ProbotOctokit } from 'probot';
import type { Issue } from '../../core/task.js';
import type { Trigger } from '../../core/trigger.js';
import type { RepositoryClient } from './client.js';
import { nullOn } from './retries.js';

export interface IssueThread {
  /** Whether the sender has write access now. A fault of GitHub's throws: it is neither a yes nor a no. */
  mayTrigger(): Promise<boolean>;
  /** `null` if the issue is closed, deleted or moved. */
  currentLabels(): Promise<string[] | null>;
  /** The issue and what people had written under it, as they stood when the run was asked for. */
  asTriggered(): Promise<Issue>;
  /** Repeating a key edits the earlier comment, so a resumed job does not post twice. */
  upsertComment(key: string, text: string): Promise<void>;
}

export function githubIssueThread(client: RepositoryClient, trigger: Trigger): IssueThread {
  const { at, call } = client;
  const issue = { ...at, issue_number: trigger.issue.number };
  const listComments = (octokit: ProbotOctokit) =>
    octokit.paginate(octokit.rest.issues.listComments, { ...issue, per_page: 100 });
  const posted = new Map<string, { id: number; body?: string }>();

  return {
    async mayTrigger() {
      const reply = await call('check a permission', ({ rest }) =>
        rest.repos.getCollaboratorPermissionLevel({ ...at, username: trigger.sender }).catch(nullOn(404)),
      );
      return ['admin', 'write'].includes(reply?.data.permission ?? 'none');
    },

    async currentLabels() {
      const reply = await call('read the issue', ({ rest }) => rest.issues.get(issue).catch(nullOn(404, 410)));
      if (reply?.data.state !== 'open') return null;
      return reply.data.labels.map((label) => (typeof label === 'string' ? label : (label.name ?? '')));
    },

    async asTriggered() {
      const all = await call('read the comments', listComments);
      const approved = all.filter(
        ({ id, user, updated_at }) =>
          user?.type !== 'Bot' && id !== trigger.commentId && Date.parse(updated_at) <= Date.parse(trigger.at),
      );
      const comments = approved.map(({ user, body }) => ({
        author: user?.login ?? 'an unknown user',
        body: body ?? '',
      }));
      return { ...trigger.issue, comments };
    },

    async upsertComment(key, text) {
      const marker = `<!-- patchpilot:${key} -->`;
      const body = `${marker}\n${text}`;
      const botLogin = await client.botLogin();
      await call('post a comment', async (octokit) => {
        const { issues } = octokit.rest;
        // Anyone can paste our marker into a comment, so the author must match too.
        const ours =
          posted.get(key) ??
          (await listComments(octokit)).find((c) => c.user?.login === botLogin && c.body?.startsWith(marker));
        if (ours?.body === body) return;
        posted.delete(key);
        const edited = ours && (await issues.updateComment({ ...at, comment_id: ours.id, body }).catch(nullOn(404)));
        const { data } = edited ?? (await issues.createComment({ ...issue, body }));
        posted.set(key, { id: data.id, body });
      });
    },
  };
}
