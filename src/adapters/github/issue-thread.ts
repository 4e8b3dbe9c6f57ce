import type { ProbotOctokit } from 'probot';
import type { RepositoryClient } from './client.js';
import { nullOn } from './retries.js';

export interface IssueThread {
  /** Whether someone has write access now. A fault of GitHub's throws: it is neither a yes nor a no. */
  mayWrite(login: string): Promise<boolean>;
  /** `null` if the issue is closed, deleted or moved. */
  currentLabels(): Promise<string[] | null>;
  /** Repeating a key edits the earlier comment, so a resumed job does not post twice. */
  upsertComment(key: string, text: string): Promise<void>;
}

/** Starts each of the App's comments, so that it can be found again. */
export const markerFor = (key: string) => `<!-- patchpilot:${key} -->`;

/** The conversation of an issue or a pull request. */
export function githubIssueThread(client: RepositoryClient, number: number): IssueThread {
  const { at, call } = client;
  const issue = { ...at, issue_number: number };
  const listComments = (octokit: ProbotOctokit) =>
    octokit.paginate(octokit.rest.issues.listComments, { ...issue, per_page: 100 });
  const posted = new Map<string, { id: number; body?: string }>();

  return {
    async mayWrite(username) {
      const reply = await call('check a permission', ({ rest }) =>
        rest.repos.getCollaboratorPermissionLevel({ ...at, username }).catch(nullOn(404)),
      );
      return ['admin', 'write'].includes(reply?.data.permission ?? 'none');
    },

    async currentLabels() {
      const reply = await call('read the issue', ({ rest }) => rest.issues.get(issue).catch(nullOn(404, 410)));
      if (reply?.data.state !== 'open') return null;
      return reply.data.labels.map((label) => (typeof label === 'string' ? label : (label.name ?? '')));
    },

    async upsertComment(key, text) {
      const marker = markerFor(key);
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
