import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { issueUserToken } from './auth.js';
import { loadDescription } from './description.js';
import type { Fault, RandomFaults } from './faults.js';
import { Repository, type RepositoryOptions } from './repository.js';
import { type LoggedRequest, Server } from './server.js';
import { type App, type Permissions, type Token, World } from './state.js';
import type { Delivery } from './webhooks.js';

export type { Issue } from './issue.js';
export type { Files } from './people-commits.js';
export type { PullRequest } from './pull-request.js';
export type { Repository, RepositoryOptions } from './repository.js';
export type { Delivery } from './webhooks.js';

export interface GitHubOptions {
  /** What installations have granted the App. By default, what app.yml asks for. */
  readonly permissions?: Permissions;
  /** GitHub's wall clock in milliseconds. Set it apart from `Date.now` to give the host a wrong clock. */
  readonly now?: () => number;
  /** Serve as an Enterprise Server: REST below `/api/v3`, GraphQL at `/api/graphql`, and no API elsewhere. */
  readonly enterprise?: boolean;
}

export interface GitHub {
  /** The base of the REST API: what GITHUB_API_URL is set to. */
  readonly url: string;
  /** The base of clone and web URLs. */
  readonly webUrl: string;
  readonly app: App;
  readonly requests: readonly LoggedRequest[];
  /** Those that have ended, in that order. */
  readonly deliveries: readonly Delivery[];
  readonly issuedTokens: readonly string[];
  /** What an installation token may do, and whether it was revoked. */
  scopeOf(token: string): Readonly<Token> | undefined;
  /** A token of this person's own, as the command line uses. */
  tokenOf(login: string): string;
  createRepository(options?: RepositoryOptions): Promise<Repository>;
  /** Uploads a file as a person does by dropping it into a comment. Returns the URL to put in the text. */
  attach(bytes: Buffer): string;
  deliverTo(webhookUrl: string): void;
  /** Signs and sends any payload. */
  deliver(event: string, payload: unknown, options?: { guid?: string }): Promise<Delivery>;
  /** Waits for the webhooks that are under way, such as those about the App's own comments. */
  deliveriesSettled(): Promise<void>;
  /** Returns a function that lifts the fault. */
  fail(fault: Fault): () => void;
  /** Answers a share of all API calls with a 5xx, half of them after acting, or a 429. Returns what ends that. */
  failAtRandom(faults: RandomFaults): () => void;
  /**
   * Lets time pass: tokens age and timestamps move on. The App's own clock cannot follow, so its JWTs are still
   * judged by `now`.
   */
  advanceClock(ms: number): void;
  /** Throws if, with GITHUB_OPENAPI set, any request or reply departed from GitHub's description. */
  stop(): Promise<void>;
}

/** Starts a stand-in for GitHub on a free loopback port. */
export async function startGitHub(options: GitHubOptions = {}): Promise<GitHub> {
  const { permissions, now = () => Date.now(), enterprise = false } = options;
  const { GITHUB_OPENAPI } = process.env;
  const app = registerApp();
  const world = new World(app, permissions ?? (await manifestPermissions()), now, enterprise);
  const { webhooks } = world;
  const server = new Server(world, GITHUB_OPENAPI ? loadDescription(GITHUB_OPENAPI) : undefined);
  const folder = await mkdtemp(join(tmpdir(), 'github-stand-in-'));
  world.url = await server.listen();

  return {
    url: world.apiUrl,
    webUrl: world.url,
    app,
    requests: server.requests,
    deliveries: webhooks.finished,
    get issuedTokens() {
      return [...world.tokens.keys()];
    },
    scopeOf: (token) => world.tokens.get(token),
    tokenOf: (login) => issueUserToken(world, login),
    createRepository: async (repository = {}) => new Repository(world, folder, repository),
    attach: (bytes) => world.downloads.attach(bytes),
    deliverTo(webhookUrl) {
      webhooks.url = webhookUrl;
    },
    deliver: (event, payload, { guid } = {}) => webhooks.deliver(event, payload, guid),
    deliveriesSettled: () => webhooks.settled(),
    fail: (fault) => server.faults.add(fault),
    failAtRandom: (faults) => server.faults.addRandom(faults),
    advanceClock(ms) {
      world.skippedMs += ms;
    },
    async stop() {
      await webhooks.settled();
      await server.close();
      await rm(folder, { recursive: true, force: true });
      const violations = [...new Set(server.violations.splice(0))];
      if (violations.length > 0) throw new Error(`This is not how GitHub's API works:\n${violations.join('\n')}`);
    },
  };
}

/** Making a key is the slowest part of starting, so stand-ins share one. */
let privateKey: string | undefined;

function registerApp(): App {
  privateKey ??= String(
    generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' }),
  );
  return {
    id: 4242,
    slug: 'patchpilot',
    botLogin: 'patchpilot[bot]',
    privateKey,
    webhookSecret: randomBytes(20).toString('hex'),
  };
}

async function manifestPermissions(): Promise<Permissions> {
  const Manifest = z.object({ default_permissions: z.record(z.string(), z.enum(['read', 'write'])) });
  const text = await readFile(new URL('../../../app.yml', import.meta.url), 'utf8');
  return Manifest.parse(parse(text)).default_permissions;
}
