import { Postponement } from '../../core/errors.js';
import { type AppCredentials, connectAsApp } from './client.js';
import { connect } from './connection.js';
import { GitHubError, isRequestError, withRetries } from './retries.js';
import type { GitHubUser } from './user-client.js';

/** `null` if GitHub refuses the token. A workflow's has no login, and only a classic token has scopes. */
export function identifyUser(
  { apiUrl, token }: GitHubUser,
  signal: AbortSignal,
): Promise<{ login: string | null; scopes: string[] | null } | null> {
  const { rest } = connect(apiUrl, { token }, signal);
  const ask = async () => {
    try {
      const { data, headers } = await rest.users.getAuthenticated();
      return { login: data.login, scopes: headers['x-oauth-scopes']?.split(/,\s*/) ?? null };
    } catch (error) {
      if (!isRequestError(error, 401, 403)) throw error;
      return error.status === 401 ? null : { login: null, scopes: null };
    }
  };
  return withRetries('say whose token this is', ask, signal).catch(withRemedy(apiUrl));
}

export async function identifyApp(app: AppCredentials, signal: AbortSignal) {
  const { rest } = connectAsApp(app, signal);
  const { data } = await withRetries('identify the App', () => rest.apps.getAuthenticated(), signal).catch(
    withRemedy(app.apiUrl),
  );
  return { slug: data?.slug, permissions: data?.permissions ?? {}, installations: data?.installations_count };
}

/** The usual remedies are for a run, which knows that it has reached GitHub before. */
const withRemedy =
  (apiUrl: string) =>
  (error: unknown): never => {
    if (error instanceof Postponement) throw new GitHubError(error.message, 'Try again then.', true);
    if (!(error instanceof GitHubError) || isRequestError(error.cause, 401)) throw error;
    const remedy = `Check the credentials, the network, and that GitHub's API is at ${new URL(apiUrl).origin} (GITHUB_API_URL).`;
    throw new GitHubError(error.message, remedy, error.isTransient, { cause: error.cause });
  };
