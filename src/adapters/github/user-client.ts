import { Postponement } from '../../core/errors.js';
import type { RepositoryClient } from './client.js';
import { connect } from './connection.js';
import { GitHubError, isRequestError, nullOn, withRetries } from './retries.js';

export interface GitHubUser {
  apiUrl: string;
  token: string | undefined;
}

/** The token of a workflow belongs to no user, and may not ask who it is. */
export const WORKFLOW_LOGIN = 'github-actions[bot]';

/** One repository, as the person at the terminal. */
export function userClient(
  { apiUrl, token }: GitHubUser,
  { owner, repo }: RepositoryClient['at'],
  signal: AbortSignal,
): RepositoryClient {
  const octokit = connect(apiUrl, token ? { token } : {}, signal);
  const call: RepositoryClient['call'] = (action, operation) =>
    withRetries(action, () => operation(octokit), signal).catch((error) =>
      Promise.reject(inUsersTerms(error, action, token)),
    );
  let login: Promise<string> | undefined;
  return {
    apiUrl,
    signal,
    at: { owner, repo },
    isUser: true,
    call,
    withReadToken: (use) => use(token),
    botLogin() {
      login ??= call('say whose token this is', ({ rest }) => rest.users.getAuthenticated().catch(nullOn(403))).then(
        (reply) => reply?.data.login ?? WORKFLOW_LOGIN,
      );
      return login;
    },
  };
}

/** A person has no queue to come back from, and no App whose settings could be wrong. */
function inUsersTerms(error: unknown, action: string, token: string | undefined): unknown {
  if (error instanceof Postponement) {
    return new GitHubError(error.message, 'Try again then. With GITHUB_TOKEN set, the limit is far higher.', true);
  }
  if (!(error instanceof GitHubError) || !isRequestError(error.cause, 401, 403, 404)) return error;
  const { status } = error.cause;
  // Without a token, Octokit replaces GitHub's words with advice on its own options.
  const message = token ? error.message : `GitHub failed to ${action} (${status}), and there is no token.`;
  const remedy =
    token && status === 403
      ? "Check the repository's rules, and that the token may write contents and pull requests."
      : 'Check the address. For a private repository, set GITHUB_TOKEN to a current token, or run `gh auth login`.';
  return new GitHubError(message, remedy, false, { cause: error.cause });
}
