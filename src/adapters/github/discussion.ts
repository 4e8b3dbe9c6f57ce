import type { Issue } from '../../core/task.js';
import type { Trigger } from '../../core/trigger.js';
import { visibleText, withoutHiddenText } from '../../core/visible-text.js';
import type { RepositoryClient } from './client.js';
import { GitHubError } from './retries.js';
import { fetchScreenshots } from './screenshots.js';

/** Adds `body_html`, which alone has links to a private repository's images that work without a login. */
const WITH_HTML = { mediaType: { format: 'full' } };

/** The issue and what people had written under it, as they showed when the run was asked for. */
export async function readDiscussion(
  client: RepositoryClient,
  trigger: Trigger,
  { withImages = false }: { withImages?: boolean } = {},
): Promise<Issue> {
  const target = { ...client.at, issue_number: trigger.issue.number, ...(withImages && WITH_HTML) };
  const all = await client.call('read the comments', (octokit) =>
    octokit.paginate(octokit.rest.issues.listComments, { ...target, per_page: 100 }),
  );
  const comments = all
    .filter(({ id, user }) => user?.type !== 'Bot' && id !== trigger.commentId)
    .filter(({ updated_at }) => Date.parse(updated_at) <= Date.parse(trigger.at))
    .map(({ user, body }) => ({ author: user?.login ?? 'an unknown user', body: body ?? '' }));
  const issue = withoutHiddenText({ ...trigger.issue, comments });
  if (!withImages) return issue;

  async function readHtml(): Promise<string[]> {
    const reply = await client
      .call('read the issue', ({ rest }) => rest.issues.get(target))
      .catch((error) => {
        if (!(error instanceof GitHubError)) throw error;
      });
    return [reply?.data, ...all].flatMap((text) => text?.body_html ?? []);
  }
  const approved = [issue.body, ...issue.comments.map(({ body }) => body), visibleText(trigger.hint ?? '')];
  return { ...issue, ...(await fetchScreenshots(client, approved, readHtml)) };
}
