import { ProbotOctokit } from 'probot';
import type { RepositoryRef } from '../../core/trigger.js';
import { isRequestError, withRetries } from './retries.js';

const REQUEST_TIMEOUT_MS = 60_000;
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
  /** Runs an operation that is safe to repeat, with a token that is valid at that moment. Throws `GitHubError`. */
  call<T>(action: string, operation: (octokit: ProbotOctokit) => Promise<T>): Promise<T>;
  /** Lends a token with which git can read this repository, if one is needed. */
  withReadToken<T>(use: (token: string | undefined) => Promise<T>): Promise<T>;
}

/** One repository, as the App. The token that it lends can do nothing but read, and is revoked afterwards. */
export interface RepositoryClient extends RepositoryAccess {
  /** The login under which the App writes. */
  botLogin(): Promise<string>;
}

export function userAccess(
  user: { apiUrl: string; token: string | undefined },
  at: RepositoryAccess['at'],
  signal: AbortSignal,
): RepositoryAccess {
  const octokit = newOctokit(user.apiUrl, user.token ? { token: user.token } : {}, signal);
  return {
    at,
    call: (action, operation) => withRetries(action, () => operation(octokit), signal),
    withReadToken: (use) => use(user.token),
  };
}

export function repositoryClient(
  app: AppCredentials,
  repository: RepositoryRef,
  signal: AbortSignal,
): RepositoryClient {
  const connect = (auth: object) => newOctokit(app.apiUrl, auth, signal);
  const asApp = connect({ appId: app.appId, privateKey: app.privateKey });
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
    session = { octokit: connect({ token }), expiresAt: Date.parse(expires_at) };
    return operation(session.octokit);
  }

  let botLogin: string | undefined;
  return {
    at: { owner: repository.owner, repo: repository.name },
    call: (action, operation) => withRetries(action, () => asInstallation(operation), signal),
    async botLogin() {
      botLogin ??= `${(await withRetries('identify the App', () => asApp.rest.apps.getAuthenticated(), signal)).data?.slug}[bot]`;
      return botLogin;
    },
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
        await connect({ token })
          .rest.apps.revokeInstallationAccessToken()
          .catch(() => {});
      }
    },
  };
}

function newOctokit(baseUrl: string, auth: object, signal: AbortSignal): ProbotOctokit {
  const fetchInTime: typeof fetch = async (url, init) => {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(new Error('GitHub did not answer in time.')), REQUEST_TIMEOUT_MS);
    try {
      const response = await fetch(url, { ...init, signal: AbortSignal.any([signal, timeout.signal]) });
      // Octokit takes a body that breaks off for an empty one, which would read as "no access" or "issue closed".
      await response.clone().arrayBuffer();
      return response;
    } finally {
      clearTimeout(timer);
    }
  };
  // Octokit's log would hold request bodies, and so file contents.
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  return new ProbotOctokit({
    baseUrl,
    auth,
    log,
    request: { fetch: fetchInTime },
    retry: { enabled: false },
    throttle: { enabled: false },
  });
}
