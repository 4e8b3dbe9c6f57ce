import type { ProbotOctokit } from 'probot';
import type { RepositoryRef } from '../../core/trigger.js';
import { connect, type Manners } from './connection.js';
import { isRequestError, withRetries } from './retries.js';

const TOKEN_MARGIN_MS = 5 * 60_000;

export interface AppCredentials {
  appId: number;
  privateKey: string;
  apiUrl: string;
}

/** One repository, as anyone who may read it. */
export interface RepositoryAccess {
  /** Spread into a request's parameters. */
  at: { owner: string; repo: string };
  /**
   * Runs an operation that is safe to repeat, with a token that is valid at that moment. Throws `GitHubError`.
   * GraphQL's errors bear the status that REST would give, so `nullOn(404)` serves for both.
   */
  call<T>(action: string, operation: (octokit: ProbotOctokit) => Promise<T>): Promise<T>;
  /** Lends a token with which git can read this repository, if one is needed. */
  withReadToken<T>(use: (token: string | undefined) => Promise<T>): Promise<T>;
}

/** One repository, as one who writes. The token that the App lends can only read, and is revoked afterwards. */
export interface RepositoryClient extends RepositoryAccess {
  apiUrl: string;
  /** Ends its calls, and whatever is fetched on their behalf. */
  signal: AbortSignal;
  /** The login under which it writes. */
  botLogin(): Promise<string>;
  /** It writes under a person's login, and can post no check. */
  isUser?: boolean;
  /** Where pull requests go, if the repository is a fork. */
  upstream?: RepositoryAccess['at'];
}

/** Asked once in the life of a process. */
const botLogins = new WeakMap<AppCredentials, string>();

export function connectAsApp({ apiUrl, appId, privateKey }: AppCredentials, signal: AbortSignal): ProbotOctokit {
  return connect(apiUrl, { appId, privateKey }, signal);
}

export function repositoryClient(
  app: AppCredentials,
  repository: RepositoryRef,
  signal: AbortSignal,
  manners: Manners = {},
): RepositoryClient {
  const { apiUrl } = app;
  const asApp = connectAsApp(app, signal);
  // `octokit.auth({ type: 'installation' })` would ignore the base URL under Probot, and ask api.github.com.
  const mintToken = async (narrowing?: { permissions: { contents: 'read' } }) => {
    const parameters = { installation_id: repository.installationId, repository_ids: [repository.id], ...narrowing };
    return (await asApp.rest.apps.createInstallationAccessToken(parameters)).data;
  };

  let session: { octokit: ProbotOctokit; expiresAt: number } | undefined;
  async function asInstallation<T>(operation: (octokit: ProbotOctokit) => Promise<T>): Promise<T> {
    const current = session && session.expiresAt - Date.now() > TOKEN_MARGIN_MS ? session.octokit : undefined;
    try {
      if (current) return await operation(current);
    } catch (error) {
      if (!isRequestError(error, 401)) throw error;
    }
    const { token, expires_at } = await mintToken();
    session = { octokit: connect(apiUrl, { token }, signal, manners), expiresAt: Date.parse(expires_at) };
    return operation(session.octokit);
  }

  async function askBotLogin(): Promise<string> {
    const { data } = await withRetries('identify the App', () => asApp.rest.apps.getAuthenticated(), signal);
    const login = `${data?.slug}[bot]`;
    botLogins.set(app, login);
    return login;
  }

  return {
    apiUrl,
    signal,
    at: { owner: repository.owner, repo: repository.name },
    call: (action, operation) => withRetries(action, () => asInstallation(operation), signal, manners.maxWaitMs),
    botLogin: async () => botLogins.get(app) ?? askBotLogin(),
    async withReadToken(use) {
      const { token } = await withRetries(
        'issue a token',
        () => mintToken({ permissions: { contents: 'read' } }),
        signal,
      );
      try {
        return await use(token);
      } finally {
        // A token that cannot be revoked expires within the hour, and was never written down.
        await connect(apiUrl, { token }, signal)
          .rest.apps.revokeInstallationAccessToken()
          .catch(() => {});
      }
    },
  };
}
