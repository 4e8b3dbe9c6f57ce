import { PatchPilotError } from '../../core/errors.js';
import type { Issue } from '../../core/task.js';
import type { Trigger } from '../../core/trigger.js';
import { visibleText, withoutHiddenText } from '../../core/visible-text.js';
import type { RepositoryClient } from './client.js';
import { GitHubError } from './retries.js';
import { fetchScreenshots } from './screenshots.js';

/** Adds `body_html`, which alone has links to a private repository's images that work without a login. */
const WITH_HTML = { mediaType: { format: 'full' } };

/** Later than any comment, whatever this machine's clock says. */
const END_OF_TIME = '9999-12-31T00:00:00Z';

/** The issue and its comments, as they stand. */
export async function readIssue(
  client: RepositoryClient,
  number: number,
  options: { withImages: boolean },
): Promise<Issue> {
  const name = `${client.at.owner}/${client.at.repo}#${number}`;
  const { data } = await client.call(`read ${name}`, ({ rest }) =>
    rest.issues.get({ ...client.at, issue_number: number }),
  );
  if (data.pull_request) {
    throw new PatchPilotError(
      'usage',
      `${name} is a pull request, not an issue.`,
      `Use \`patchpilot pr ${data.html_url}\`.`,
    );
  }
  return readDiscussion(
    client,
    { issue: { number, title: data.title, body: data.body ?? '' }, at: END_OF_TIME },
    options,
  );
}

/** The issue and what people had written under it, as they showed when the run was asked for. */
export async function readDiscussion(
  client: RepositoryClient,
  trigger: Pick<Trigger, 'issue' | 'at'> & Partial<Pick<Trigger, 'commentId' | 'hint'>>,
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
